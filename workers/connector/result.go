package connector

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"maps"
	"slices"

	"docket/domain/run"
	"docket/domain/secret"
	"docket/domain/tool"
)

func readResult(raw []byte, clean cleaner) (tool.Result, error) {
	var answer struct {
		Type       string         `json:"resultType"`
		Content    []part         `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
		IsError    bool           `json:"isError"`
	}
	if err := json.Unmarshal(raw, &answer, lenient); err != nil {
		return tool.Result{}, err
	}
	if answer.Type == "input_required" {
		return tool.Result{Text: "The tool stopped to ask for more input, which Docket cannot give it.", Failed: true}, nil
	}
	lines := make([]string, len(answer.Content))
	for i, p := range answer.Content {
		lines[i] = p.text()
	}
	structured, err := clean.json(answer.Structured)
	return tool.Result{Text: clean(strings.Join(lines, "\n")), Structured: structured, Failed: answer.IsError}, err
}

// A part is one item of a result's content.
type part struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	MIMEType string `json:"mimeType"`

	// A link's.
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`

	Resource resource `json:"resource"`
}

// A resource is embedded in a result, as text or in Base64.
type resource struct {
	URI      string  `json:"uri"`
	MIMEType string  `json:"mimeType"`
	Text     *string `json:"text"`
	Blob     string  `json:"blob"`
}

// text returns the part as a model can read it. What is not text is only named.
func (p part) text() string {
	switch p.Type {
	case "text":
		return p.Text
	case "resource_link":
		return strings.TrimSpace(label("link", p.MIMEType, p.URI) + " " + cmp.Or(p.Title, p.Name) + "\n" + p.Description)
	case "resource":
		if text, isText := p.Resource.text(); isText {
			return label("resource", p.Resource.MIMEType, p.Resource.URI) + "\n" + text
		}
	}
	return label("not shown", p.Type, cmp.Or(p.MIMEType, p.Resource.MIMEType), cmp.Or(p.URI, p.Resource.URI))
}

// text also reads a blob that holds text, which is how some servers send every file.
func (r resource) text() (_ string, isText bool) {
	if r.Text != nil {
		return *r.Text, true
	}
	data, err := base64.StdEncoding.DecodeString(r.Blob)
	return string(data), err == nil && len(data) > 0 && utf8.Valid(data) && !bytes.ContainsRune(data, 0)
}

func label(kind string, facts ...string) string {
	return fmt.Sprintf("[%s: %.2000s]", kind, strings.Join(strings.Fields(strings.Join(facts, " ")), " "))
}

// lenient reads what a server sent; a cleaner then makes it safe to store.
var lenient = jsontext.AllowInvalidUTF8(true)

// A cleaner makes a server's text fit to store, and to show to a model.
type cleaner func(string) string

// cleaner also knows the session's own secrets, which may have been replaced since the striker was read.
func (s *session) cleaner(striker secret.Striker) cleaner {
	striker = striker.With(slices.Collect(maps.Values(s.secrets))...)
	return func(text string) string { return run.Storable(striker.Strike(text)) }
}

// json cleans every string in a value, and leaves its numbers as they were written, unless they hold a secret. It returns nil for null.
func (clean cleaner) json(v jsontext.Value) (jsontext.Value, error) {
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
		if kind := token.Kind(); kind == '"' || kind == '0' && clean(token.String()) != token.String() {
			token = jsontext.String(clean(token.String()))
		}
		if err := enc.WriteToken(token); err != nil {
			return nil, err
		}
	}
}
