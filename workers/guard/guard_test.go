package guard

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReach(t *testing.T) {
	for want, addresses := range map[reach]string{
		public: "203.0.113.7 172.32.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7 2002:cb00:7107::",
		private: `127.0.0.1 ::1 0.0.0.0 :: 10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 239.1.1.1 ff05::1 fd12::1 fec0::1%eth0
			255.255.255.255 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::`,
		forbidden: `169.254.169.254 fe80::1%eth0 100.100.100.200 168.63.129.16 fd00:ec2::254 ::ffff:169.254.169.254
			64:ff9b::169.254.169.254 64:ff9b:1::169.254.169.254 2002:a9fe:a9fe::`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := classify(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s has reach %d, want %d", address, got, want)
			}
		}
	}
}

func TestVerdict(t *testing.T) {
	g := allowing(t, "Tools.Internal:8080", "10.0.0.5:443")
	for _, c := range []struct {
		asked, resolved string
		refused         bool
	}{
		{"public.example:80", "203.0.113.7:80", false},
		{"public.example:80", "127.0.0.1:80", true},
		{"tools.internal.:8080", "10.1.1.1:8080", false},
		{"tools.internal:8081", "10.1.1.1:8081", true},
		{"tools.internal:8080", "169.254.169.254:8080", true},
		{"any.example:443", "[::ffff:10.0.0.5]:443", false},
		{"10.0.0.5:22", "10.0.0.5:22", true},
	} {
		if err := g.verdict(c.asked, netip.MustParseAddrPort(c.resolved)); errors.Is(err, ErrRefused) != c.refused {
			t.Errorf("%s at %s: %v", c.asked, c.resolved, err)
		}
	}
}

func TestAnEntryIsAHostAndPortThatCanBeAllowed(t *testing.T) {
	for _, entry := range []string{"", "host", ":80", "host:0", "host:http", "*:80", "http://host:80", "10.0.0.0/8:80", "169.254.169.254:80"} {
		if _, err := New([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestEveryDialIsChecked(t *testing.T) {
	var reached atomic.Int32
	inner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	innerHost, outerHost := inner.Listener.Addr().String(), outer.Listener.Addr().String()

	for _, url := range []string{inner.URL, outer.URL} {
		err := get(t, allowing(t, outerHost), url)
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "--allow-host "+innerHost) || reached.Load() > 0 {
			t.Fatalf("%s: %v, after %d requests", url, err, reached.Load())
		}
	}
	if err := get(t, allowing(t, outerHost, innerHost), outer.URL); err != nil || reached.Load() != 1 {
		t.Fatalf("with both allowed: %v, after %d requests", err, reached.Load())
	}
}

func TestRedirectsEnd(t *testing.T) {
	loop := httptest.NewServer(http.RedirectHandler("/", http.StatusFound))
	defer loop.Close()
	if err := get(t, allowing(t, loop.Listener.Addr().String()), loop.URL); err == nil {
		t.Fatal("no error")
	}
}

func allowing(t *testing.T, allowed ...string) *Guard {
	t.Helper()
	g, err := New(allowed)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func get(t *testing.T, g *Guard, url string) error {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := g.Client().Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
