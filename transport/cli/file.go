package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"docket/domain/folio"
	"docket/domain/input"
	"docket/transport/client"
)

// maxFileSize is the most that any route takes, but for a Word file.
const maxFileSize = folio.MaxDocumentSize

var fileArg = arg{name: "FILE", complete: files}

// readFile returns a file's bytes, or stdin's for "-".
func (c *call) readFile(path string) ([]byte, error) { return c.readUpTo(path, maxFileSize) }

func (c *call) readUpTo(path string, most int) ([]byte, error) {
	from := c.cmd.InOrStdin()
	switch {
	case path != "-":
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	case c.stdinUsed:
		return nil, errors.New("stdin can be read only once; give - for one file only")
	default:
		c.stdinUsed = true
	}

	// A read from a terminal cannot be cancelled, so Ctrl-C leaves it to end with the process.
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(from, int64(most)+1))
		done <- err
	}()
	select {
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	case err := <-done:
		if len(data) > most {
			return nil, errFileTooLarge(path, most)
		}
		return data, err
	}
}

func errFileTooLarge(path string, most int) error {
	return fmt.Errorf("%s is larger than %d MiB, the most that Docket takes; divide it", path, most>>20)
}

func (c *call) readText(path string) (string, error) {
	data, err := c.readFile(path)
	if err != nil {
		return "", err
	}
	return input.Text(data)
}

// upload makes a file the body of a request.
func (c *call) upload(r *client.Request, mediaType, path string) error {
	content, err := c.readFile(path)
	r.Body = client.File{MediaType: mediaType, Content: content}
	return err
}

// decode reads the JSON that a flag holds, if it was given.
func (c *call) decode(f flag, into any) error {
	if text, given := c.given[f.name]; given {
		if err := input.JSON([]byte(text), into); err != nil {
			return fmt.Errorf("--%s: %w", f.name, err)
		}
	}
	return nil
}
