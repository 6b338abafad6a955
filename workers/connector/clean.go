package connector

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
)

// lenient reads what a server sent; run.Storable and cleanJSON then make it safe to store.
var lenient = jsontext.AllowInvalidUTF8(true)

// cleanJSON cleans every string in a value, and leaves its numbers as they were written. It returns nil for null.
func cleanJSON(v jsontext.Value) (jsontext.Value, error) {
	if len(v) == 0 || v.Kind() == 'n' {
		return nil, nil
	}
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(bytes.NewReader(v), lenient), jsontext.NewEncoder(&out)
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes()), nil
		}
		if err != nil {
			return nil, err
		}
		if token.Kind() == '"' {
			token = jsontext.String(run.Storable(token.String()))
		}
		if err := enc.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
