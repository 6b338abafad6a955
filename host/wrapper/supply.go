package wrapper

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"docket/domain/file"
	"docket/domain/lane"
)

const chunkSize = 256 << 10

// A Want is what a wrapper needs from its host: one of the job's bundles, or else the history of the job's base.
type Want struct {
	Bundle file.Ref `json:"bundle,omitzero"`
	// Has are commits whose history need not be sent.
	Has []lane.Commit `json:"has,omitempty"`
}

// A chunk is part of the answer to a want. The last has no data.
type chunk struct {
	Data  []byte `json:"data,omitempty"`
	Error string `json:"error,omitempty"`
}

type chunkWriter struct{ wire *wire }

func (w chunkWriter) Write(data []byte) (n int, err error) {
	for err == nil && n < len(data) {
		part := data[n:min(len(data), n+chunkSize)]
		n, err = n+len(part), w.wire.send(frame{Chunk: &chunk{Data: part}})
	}
	return n, err
}

func (r *Run) supply(want Want) {
	out, last := bufio.NewWriterSize(chunkWriter{r.wire}, chunkSize), chunk{}
	err := errors.New("this order comes with no files")
	if r.driver.Supply != nil {
		err = errors.Join(r.driver.Supply(r.ctx, want, out), out.Flush())
	}
	if err != nil {
		last.Error = err.Error()
	}
	_ = r.wire.send(frame{Chunk: &last}) // a failure shows in Outcome
}

// supplies gets what a wrapper wants, one thing at a time.
type supplies struct {
	wire   *wire
	chunks chan chunk
}

func (s *supplies) get(ctx context.Context, want Want, to io.Writer) error {
	if err := s.wire.send(frame{Want: &want}); err != nil {
		return err
	}
	var unwritten error
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c := <-s.chunks:
			switch {
			case c.Error != "":
				return errors.New(c.Error)
			case len(c.Data) == 0:
				return unwritten
			case unwritten == nil: // the rest is taken all the same, so that it is not read as the next answer
				_, unwritten = to.Write(c.Data)
			}
		}
	}
}

func (s *supplies) bundle(ctx context.Context, ref file.Ref) ([]byte, error) {
	var content bytes.Buffer
	err := s.get(ctx, Want{Bundle: ref}, &content)
	return content.Bytes(), err
}
