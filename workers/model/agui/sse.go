package agui

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"docket/workers/model"
)

// maxEvent allows for snapshots of a whole conversation.
const maxEvent = 4 << 20

// frames yields the data of each server-sent event. It is valid until the next.
func frames(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, maxEvent)
		var data []byte
		for len(data) <= maxEvent && lines.Scan() {
			if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
				data = append(append(data, value...), '\n')
			} else if len(lines.Bytes()) == 0 {
				if len(bytes.TrimSpace(data)) > 0 && !yield(data, nil) {
					return
				}
				data = data[:0]
			}
		}
		switch err := lines.Err(); {
		case len(data) > maxEvent || errors.Is(err, bufio.ErrTooLong):
			yield(nil, model.ErrTooLong)
		case err != nil:
			yield(nil, err)
		}
	}
}
