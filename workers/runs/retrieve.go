package runs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/fault"
	"docket/domain/run"
)

const maxChunkSize = 8 << 10

func (w *worker) retrieve(ctx context.Context, s snapshot, a run.Retrieve) error {
	reader := s.actor()
	if a.AsPerson {
		reader = s.facts.Person
	}
	chunks, err := w.Views.Retrieve(ctx, reader, a.Document, a.Query, a.Limit)
	if errors.Is(err, fault.NotFound("")) {
		err = run.Refusal(run.NotGranted, "The coworker has not been granted the source %s. A builder can grant it the folio %s.", a.Source, a.Document.Folio(0))
	}
	if f, refused := errors.AsType[*fault.Error](err); refused && f.Kind != fault.Unavailable {
		return w.record(ctx, s.FailStep(a.Step, f.Detail))
	} else if err != nil {
		return err
	}
	var text []string
	for i, chunk := range chunks {
		chunks[i].Text = run.Shorten(chunk.Text, maxChunkSize)
		text = append(text, fmt.Sprintf("%s [%s@%d]", chunks[i].Text, chunk.Folio, chunk.Revision))
	}
	found, _ := json.Marshal(chunks) // they came from the database
	return w.record(ctx, s.Finish(a.Step, run.Value{Text: strings.Join(text, "\n\n"), Chunks: found}))
}
