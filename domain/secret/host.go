package secret

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// A Host is somewhere that a secret may be sent:
//
//	api.example.com          that host, at any port
//	api.example.com:8443     that host and port
//	https://api.example.com  that origin, and so never without TLS
//	*.example.com            any host beneath that one, with or without a scheme and a port
//	program:crm              the environment of a connector that the operator's configuration starts
type Host string

// A Destination is where a secret is about to go: a URL, or a Program.
type Destination string

const programPrefix = "program:"

// Program is the destination of the connector with that name.
func Program(connector string) Destination { return Destination(programPrefix + connector) }

// A place is a host or a destination, spelt in one way only. A host's scheme and port are empty where any will do.
type place struct{ scheme, host, port string }

var (
	programName = regexp.MustCompile(`^` + programPrefix + `[A-Za-z0-9][\w-]{0,39}$`)
	hostName    = regexp.MustCompile(`^(\*\.[\w-]+\.)?[\w-]+(\.[\w-]+)*$`)
	usualPorts  = map[string]string{"http": "80", "https": "443"}
)

const maxHostLength = 300

func placeOf(u *url.URL) place {
	p := place{u.Scheme, strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")), cmp.Or(u.Port(), usualPorts[u.Scheme])}
	if ip, err := netip.ParseAddr(p.host); err == nil {
		p.host = ip.Unmap().String()
	}
	return p
}

func (h Host) place() (_ place, valid bool) {
	text := string(h)
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || len(h) > maxHostLength || u.User != nil || u.Path != "" || strings.ContainsAny(text, "?#") || u.Scheme != "" && usualPorts[u.Scheme] == "" {
		return place{}, false
	}
	p := placeOf(u)
	port, _ := strconv.ParseUint(cmp.Or(p.port, "1"), 10, 64)
	_, notIP := netip.ParseAddr(p.host)
	return p, port >= 1 && port <= 65535 && (notIP == nil || hostName.MatchString(p.host))
}

func (h Host) valid() bool {
	_, valid := h.place()
	return valid || programName.MatchString(string(h))
}

// Admits reports whether a destination is at this host. It goes by the name that is asked for, and resolves none.
func (h Host) Admits(to Destination) bool {
	if strings.HasPrefix(string(to), programPrefix) || strings.HasPrefix(string(h), programPrefix) {
		return string(h) == string(to)
	}
	allowed, valid := h.place()
	u, err := url.Parse(string(to))
	if !valid || err != nil || usualPorts[u.Scheme] == "" {
		return false
	}
	asked := placeOf(u)
	parent, anyBeneath := strings.CutPrefix(allowed.host, "*")
	return (asked.host == allowed.host || anyBeneath && hostName.MatchString(asked.host) && strings.HasSuffix(asked.host, parent)) &&
		cmp.Or(allowed.scheme, asked.scheme) == asked.scheme && cmp.Or(allowed.port, asked.port) == asked.port
}

// Host returns the narrowest host that admits the destination. It leaves out the rest of a URL, which may hold a token.
func (d Destination) Host() Host {
	if u, err := url.Parse(string(d)); err == nil && u.Host != "" {
		return Host(u.Scheme + "://" + u.Host)
	} else if strings.HasPrefix(string(d), programPrefix) {
		return Host(d)
	}
	return ""
}
