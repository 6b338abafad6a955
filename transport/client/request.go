package client

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/transport/protocol"
)

// A Request is one call of the API.
type Request struct {
	Method string   // by default, GET
	Route  string   // under the API's prefix, with {} for each id: "/bots/{}/grants"
	IDs    []string // in the route's order; any left over are ignored
	Query  url.Values
	Body   any // a File, or a value to send as JSON

	Key     string // a command's Idempotency-Key; by default a random one, which makes retries safe
	IfMatch string // the version that a command expects
}

// A File is a body that is sent as it is.
type File struct {
	MediaType string
	Content   []byte
}

func (r Request) method() string { return cmp.Or(r.Method, http.MethodGet) }

func (r Request) target() (string, error) {
	parts := strings.Split(r.Route, "{}")
	for i := range len(parts) - 1 {
		// Servers and proxies unescape and tidy paths, so these would reach another route however they were written.
		id := r.IDs[i]
		if id == "" || id == "." || id == ".." || strings.Contains(id, "/") {
			return "", fmt.Errorf("%q is not an id", id)
		}
		parts[i] += url.PathEscape(id)
	}
	target := protocol.Prefix + strings.Join(parts, "")
	if len(r.Query) > 0 {
		target += "?" + r.Query.Encode()
	}
	return target, nil
}

func (r Request) encode() (header http.Header, body []byte, err error) {
	header = http.Header{}
	if r.method() != http.MethodGet {
		header.Set("Idempotency-Key", cmp.Or(r.Key, rand.Text()))
	}
	if r.IfMatch != "" {
		header.Set("If-Match", `"`+r.IfMatch+`"`)
	}
	switch b := r.Body.(type) {
	case nil:
	case File:
		header.Set("Content-Type", b.MediaType)
		body = b.Content
	default:
		header.Set("Content-Type", "application/json")
		body, err = json.Marshal(b)
	}
	return header, body, err
}
