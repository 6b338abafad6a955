package eventformat

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"docket/eventstore"
)

// maxCell is under the 32,767 characters that a spreadsheet's cell holds. A longer one spills into new rows.
const maxCell = 32_000

type csvEncoder struct{ out *csv.Writer }

func newCSVEncoder(w io.Writer) Encoder {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	// Without the byte-order mark, Excel does not read the file as UTF-8. An error here is kept for Close.
	_ = out.Write([]string{
		"\ufeffid", "type", "stream", "version", "position", "time", "schema", "workspace_id",
		"actor_id", "actor_kind", "on_behalf_of", "via", "correlation_id", "causation_id", "data", "data_truncated",
	})
	return csvEncoder{out}
}

func (c csvEncoder) Encode(e *eventstore.Event) error {
	data := defuse.Replace(string(e.Data))
	row := []string{
		e.ID, e.Type, e.Stream, strconv.FormatInt(e.Version, 10), string(e.Position), e.Time.Format(time.RFC3339Nano), strconv.Itoa(e.Schema),
		e.WorkspaceID, e.Actor.ID, e.Actor.Kind, e.Actor.OnBehalfOf, e.Actor.Via, e.CorrelationID, e.CausationID,
		strings.ToValidUTF8(data[:min(len(data), maxCell)], ""), strconv.FormatBool(len(data) > maxCell),
	}
	for i, cell := range row {
		if cell != "" && strings.ContainsAny(cell[:1], "=+-@\t\r\n") {
			row[i] = "'" + cell // a spreadsheet would run it as a formula
		}
	}
	return c.out.Write(row)
}

func (c csvEncoder) Close() error {
	c.out.Flush()
	return c.out.Error()
}

// Where lists are separated by semicolons, a spreadsheet splits the line at those and ignores the quotes
// round the payload, so that what follows one begins a cell. In JSON its escape means the same.
var defuse = strings.NewReplacer(";", `\u003b`)
