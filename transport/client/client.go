// Package client calls a Docket server: it sends requests, pages through lists and follows the live feed.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"docket/transport/protocol"
)

// requestTime matches the longest that the server takes over a response.
const requestTime = 5 * time.Minute

// A Client calls one server with one token.
type Client struct {
	// Retries is how often a request is sent again after a 429 or a 503. By default, 4.
	Retries int

	base  string
	token string
	http  *http.Client
}

// Address returns the server's.
func (c *Client) Address() string { return c.base }

// HTTP returns a plain client that sends the token, for what is served beside the API.
func (c *Client) HTTP() *http.Client {
	token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: c.token})
	return &http.Client{CheckRedirect: c.http.CheckRedirect, Transport: &oauth2.Transport{Source: token}}
}

// New returns a client of the server at an http:// or https:// address.
func New(address, token string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return nil, errors.New("the server's address must look like http://127.0.0.1:8470")
	}
	return &Client{
		Retries: 4,
		base:    strings.TrimSuffix(strings.TrimRight(u.String(), "/"), protocol.Prefix),
		token:   token,
		http: &http.Client{
			Timeout: requestTime,
			// Following a redirect would turn a command into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Send makes a request and returns the body of its answer. Any status but 2xx is a *Refusal.
func (c *Client) Send(ctx context.Context, r Request) (answer []byte, err error) {
	err = c.exchange(ctx, c.http, r, func(response *http.Response) (err error) {
		answer, err = io.ReadAll(response.Body)
		return err
	})
	return answer, err
}

func (c *Client) exchange(ctx context.Context, over *http.Client, r Request, read func(*http.Response) error) error {
	target, err := r.target()
	if err != nil {
		return err
	}
	header, body, err := r.encode()
	if err != nil {
		return err
	}
	return c.retrying(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, r.method(), c.base+target, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header = header
		return c.attempt(ctx, over, request, read)
	})
}

func (c *Client) attempt(ctx context.Context, over *http.Client, request *http.Request, read func(*http.Response) error) error {
	request.Header = c.authorised(request.Header)
	response, err := over.Do(request)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return c.refusal(response)
	}
	if err := read(response); err != nil {
		return c.unreachable(ctx, err)
	}
	return nil
}

func (c *Client) authorised(header http.Header) http.Header {
	header.Set("Authorization", "Bearer "+c.token)
	return header
}

// Call makes a request and decodes its answer.
func Call[T any](ctx context.Context, c *Client, r Request) (answer T, err error) {
	data, err := c.Send(ctx, r)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, fmt.Errorf("%s did not answer as Docket does; check the address: %w", c.base, err)
	}
	return answer, nil
}

// Download copies an answer of any length, for as long as that takes.
func (c *Client) Download(ctx context.Context, r Request, to io.Writer) error {
	return c.exchange(ctx, c.patient(), r, func(response *http.Response) error {
		_, err := io.Copy(to, response.Body)
		return err
	})
}

func (c *Client) patient() *http.Client {
	patient := *c.http
	patient.Timeout = 0
	return &patient
}
