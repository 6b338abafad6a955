// Package wire is what the providers share: bounded HTTP, retries, the limit on silence, and the piecing together of a reply.
package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"docket/platform/retryafter"
	"docket/workers/model"
)

const (
	// maxStream allows for a longest reply sent a token at a time, each in its own envelope.
	maxStream    = 64 << 20
	maxErrorBody = 16 << 10
)

// A Client bounds what is read of a response, and turns any status but success into a *ServerError.
type Client struct {
	HTTP *http.Client
	// Query is added to every request.
	Query url.Values
}

// NewClient returns a client for a configured address, and that address without its query. The SDKs would drop the query,
// so the client adds it. It follows no redirect, so that a key goes only where it was meant to.
func NewClient(settings model.Settings) (Client, *url.URL) {
	base, err := url.Parse(settings.URL)
	if err != nil {
		base = &url.URL{Path: settings.URL} // every call then fails, and says why
	}
	query := base.Query()
	base.RawQuery = ""
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return Client{&http.Client{Transport: settings.Transport, CheckRedirect: stay}, query}, base
}

// Do sends a request.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	if len(c.Query) > 0 {
		request = request.Clone(request.Context())
		query := request.URL.Query()
		maps.Copy(query, c.Query)
		request.URL.RawQuery = query.Encode()
	}
	response, err := c.HTTP.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		failed.URL = (&url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path}).String() // a query may hold a key
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		response.Body = stream{http.MaxBytesReader(nil, response.Body, maxStream)}
		if w, watched := request.Context().Value(watchKey{}).(*watch); watched {
			response.Body = watchedBody{response.Body, w}
		}
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status says enough without it
	refusal := ReadError(response.StatusCode, body)
	refusal.RetryAfter, _ = retryafter.Parse(response.Header)
	return nil, refusal
}

// Post sends JSON, and returns the body of the response.
func (c Client) Post(ctx context.Context, address string, header http.Header, v any) (io.ReadCloser, error) {
	body, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	response, err := c.Do(request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// A stream gives one name to the many ways in which a connection is lost, HTTP/2's among them.
type stream struct{ io.ReadCloser }

func (s stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return n, model.ErrTooLong
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, fmt.Errorf("%w: %w", model.ErrUnfinished, err)
	}
	return n, err
}
