// Package guard keeps the addresses that users give Docket from reaching the networks that Docket runs on.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrRefused is wrapped by the error of every dial that the guard stops.
var ErrRefused = errors.New("address refused")

const (
	connectTimeout = 10 * time.Second
	maxRedirects   = 5
)

// A Guard makes HTTP requests to public addresses, and to the private ones that the operator has allowed.
type Guard struct {
	allowed  map[endpoint]bool
	loopback bool
	client   *http.Client
}

// New returns a guard that also lets through each allowed HOST:PORT. A name allows whatever it resolves to, when it is
// asked for by that name; an IP allows that IP by any name.
func New(allowed []string) (*Guard, error) {
	g := &Guard{allowed: map[endpoint]bool{}}
	for _, entry := range allowed {
		e, ok := parseEndpoint(entry)
		ip, err := netip.ParseAddr(e.host)
		if !ok || (err != nil && !hostName.MatchString(e.host)) {
			return nil, fmt.Errorf("--allow-host %q: give HOST:PORT, such as tools.internal:8080, 10.0.0.5:443 or [::1]:3000", entry)
		}
		if err == nil && classify(ip) == forbidden {
			return nil, fmt.Errorf("--allow-host %q: link-local and cloud metadata addresses cannot be allowed", entry)
		}
		g.allowed[e] = true
	}
	g.client = g.newClient()
	return g, nil
}

// WithLoopback returns a guard that also lets through this machine's own loopback addresses, where local models listen.
func (g *Guard) WithLoopback() *Guard {
	wider := &Guard{allowed: g.allowed, loopback: true}
	wider.client = wider.newClient()
	return wider
}

func (g *Guard) newClient() *http.Client {
	return &http.Client{
		// No proxy: the guard would check the proxy's address, and the proxy would dial anything.
		Transport: &http.Transport{
			DialContext:            g.dial,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    connectTimeout,
			MaxIdleConns:           100,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 1 << 20,
		},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return fmt.Errorf("stopped after %d redirects", maxRedirects)
			}
			return nil
		},
	}
}

// Client returns the client whose every dial is checked. Answers may be long streams, so it has no overall timeout.
func (g *Guard) Client() *http.Client { return g.client }

// Check says ahead of any call that a URL's IP would be refused. It dials nothing, and leaves a name to be checked when it is dialled.
func (g *Guard) Check(address string) error {
	u, err := url.Parse(address)
	if err != nil {
		return err
	}
	asked := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	if to, err := netip.ParseAddrPort(asked); err == nil {
		return g.verdict(asked, to)
	}
	return nil
}

// dial checks each IP as its socket is about to connect, which leaves no time for a name to resolve differently.
func (g *Guard) dial(ctx context.Context, network, asked string) (net.Conn, error) {
	dialer := net.Dialer{
		Timeout: connectTimeout,
		Control: func(_, resolved string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return fmt.Errorf("%w: %s is not an IP address and port", ErrRefused, resolved)
			}
			return g.verdict(asked, to)
		},
	}
	return dialer.DialContext(ctx, network, asked)
}

// verdict says whether a request for the HOST:PORT asked may connect to what that resolved to.
func (g *Guard) verdict(asked string, to netip.AddrPort) error {
	byName, _ := parseEndpoint(asked)
	byIP, _ := parseEndpoint(to.String())
	switch reach := classify(to.Addr()); {
	case reach == forbidden:
		return fmt.Errorf("%w: %s is a link-local or cloud metadata address, which even --allow-host cannot allow", ErrRefused, asked)
	case g.loopback && to.Addr().Unmap().IsLoopback():
	case reach == private && !g.allowed[byName] && !g.allowed[byIP]:
		return fmt.Errorf("%w: %s is not a public address; the operator can allow it with --allow-host %[2]s", ErrRefused, asked)
	}
	return nil
}

// An endpoint is a HOST:PORT, spelt in one way only.
type endpoint struct {
	host string
	port uint16
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func parseEndpoint(s string) (endpoint, bool) {
	host, digits, err := net.SplitHostPort(s)
	if err != nil {
		return endpoint{}, false
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 {
		return endpoint{}, false
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		host = ip.Unmap().String()
	}
	return endpoint{strings.ToLower(strings.TrimSuffix(host, ".")), uint16(port)}, true
}
