// Package wire is what the providers share: bounded HTTP, retries, and the piecing together of a reply.
package wire

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// maxStream allows for a longest reply sent a token at a time, each in its own envelope.
	maxStream    = 64 << 20
	maxErrorBody = 16 << 10
)

// A Client bounds what is read of a response, and turns any status but success into a *StatusError.
type Client struct{ HTTP *http.Client }

// NewClient returns a client that follows no redirect, so that a key goes only where it was meant to.
func NewClient() Client {
	return Client{&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// Do sends a request.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		response.Body = http.MaxBytesReader(nil, response.Body, maxStream)
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status says enough without it
	return nil, &StatusError{response.StatusCode, explanation(body), retryAfter(response.Header.Get("Retry-After"))}
}

// A StatusError is a server's refusal.
type StatusError struct {
	Status     int
	Message    string
	RetryAfter time.Duration
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", e.Status, e.Message), ": ")
}

func explanation(body []byte) string {
	var problem struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if Unmarshal(body, &problem) == nil && problem.Error.Message != "" {
		return problem.Error.Message
	}
	return strings.TrimSpace(string(body))
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}
