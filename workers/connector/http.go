package connector

import (
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/tool"
)

const versionHeader = "Mcp-Protocol-Version"

func (s *session) overHTTP(client *http.Client, at tool.Address) error {
	origin, err := url.Parse(at.URL)
	if err != nil || (origin.Scheme != "http" && origin.Scheme != "https") || origin.Host == "" {
		return errors.New("its URL must be http or https, with a host")
	}
	c := &carrier{session: s, next: client.Transport, origin: origin, token: s.secrets[at.Secret]}
	if c.next == nil {
		c.next = http.DefaultTransport
	}
	own := *client
	own.Transport = c
	s.transport = &mcp.StreamableClientTransport{
		Endpoint:             at.URL,
		HTTPClient:           &own,
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
		MaxEventSize:         maxResponseBytes,
	}
	return nil
}

// A carrier carries one session's HTTP requests.
type carrier struct {
	session *session
	next    http.RoundTripper
	origin  *url.URL
	token   string
	// moved is where redirects last led. Requests go straight there, since a call may not follow one.
	moved atomic.Pointer[url.URL]
}

func (c *carrier) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	x := exchangeOf(ctx)
	once := x != nil && x.once
	if once {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GotConn: func(httptrace.GotConnInfo) { x.outcomeUnknown.Store(true) },
		})
	}
	req = req.Clone(ctx)
	if once {
		req.GetBody = nil // without it net/http cannot retry
	}
	redirected := req.Response != nil
	if to := c.moved.Load(); to != nil && !redirected {
		req.URL, req.Host = to, ""
	}
	if c.token != "" && req.URL.Scheme == c.origin.Scheme && req.URL.Host == c.origin.Host {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	// The SDK tells its transport the version through a private method, which the tap hides.
	if v := c.session.version.Load(); v != nil && req.Header.Get(versionHeader) == "" {
		req.Header.Set(versionHeader, *v)
	}

	resp, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponseBytes)
	if redirected && req.Method == http.MethodPost && resp.StatusCode/100 == 2 {
		c.moved.Store(req.URL)
	}
	if once {
		x.outcomeUnknown.Store(!turnedAway(resp.StatusCode))
		if resp.StatusCode/100 == 3 {
			resp.Body.Close()
			return nil, errors.New("the call was redirected, and a call is never sent twice")
		}
	}
	return resp, nil
}

// turnedAway reports whether a status says that the request was not acted on. A 5xx may come from a gateway that lost
// the answer.
func turnedAway(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect ||
		(status/100 == 4 && status != http.StatusRequestTimeout)
}
