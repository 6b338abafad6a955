package connector

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"
)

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
