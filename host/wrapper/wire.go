// Package wrapper runs one attempt at a lane beside its agent, whether that is in a plain process, in a tmux pane or
// on another box. The host drives it over a link, and the agent lives only as long as the link does.
package wrapper

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
)

const maxFrame = 256 << 20 // an outcome carries the files of its delivery

// A Verdict answers a question. Its zero value denies.
type Verdict struct {
	Allow  bool   `json:"allow"`
	Reason string `json:"reason,omitempty"`
}

// A frame is one line on a link. An empty one says only that the host is still there.
type frame struct {
	Order   *Order           `json:"order,omitzero"`
	Outcome *Outcome         `json:"outcome,omitzero"`
	Repair  *lane.Assignment `json:"repair,omitzero"` // has the agent run again, on the files as it left them

	Want  *Want  `json:"want,omitzero"`
	Chunk *chunk `json:"chunk,omitzero"`

	Ask      int            `json:"ask,omitzero"` // pairs a verdict with its question
	Question *lane.Question `json:"question,omitzero"`
	Verdict  *Verdict       `json:"verdict,omitzero"`

	Title string `json:"title,omitempty"`
	Text  []byte `json:"text,omitempty"` // bytes, as output may be cut inside a character
}

// A wire sends frames from any goroutine, and receives them on one.
type wire struct {
	lines *bufio.Scanner
	mu    sync.Mutex
	out   io.Writer
}

func newWire(in io.Reader, out io.Writer) *wire {
	w := &wire{lines: bufio.NewScanner(in), out: out}
	w.lines.Buffer(nil, maxFrame)
	return w
}

func (w *wire) send(f frame) error {
	line, err := json.Marshal(f, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = w.out.Write(append(line, '\n'))
	return err
}

func (w *wire) receive() (f frame, err error) {
	for w.lines.Scan() {
		// A login shell may greet before the wrapper starts.
		if bytes.HasPrefix(w.lines.Bytes(), []byte("{")) {
			// What another version of Docket added might be a restriction, so it is not passed over.
			return f, json.Unmarshal(w.lines.Bytes(), &f, json.RejectUnknownMembers(true))
		}
	}
	return f, cmp.Or(w.lines.Err(), io.EOF)
}

// Write sends text to be shown at the other end.
func (w *wire) Write(text []byte) (int, error) { return len(text), w.send(frame{Text: text}) }
