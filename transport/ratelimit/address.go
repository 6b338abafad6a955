package ratelimit

import (
	"net/http"
	"net/netip"
	"strings"
)

// clientsPerPeer is how many clients' shares one peer may use between them.
const clientsPerPeer = 10

// A ByAddress limits callers who are known only by where they call from.
//
// Behind a proxy everyone has the same peer, so each client that X-Forwarded-For names has its own share. The header is
// never believed further than that: a peer that makes it up gains only the larger share that every peer has.
type ByAddress struct{ clients, peers *Limiter }

// NewByAddress is New for addresses.
func NewByAddress(r Rate, detail string) *ByAddress {
	return &ByAddress{clients: New(r, detail), peers: New(Rate{r.PerSecond * clientsPerPeer, r.Burst * clientsPerPeer}, detail)}
}

// Allow counts a request, or refuses it. One that is past its client's share takes nothing from its peer's.
func (l *ByAddress) Allow(r *http.Request) error {
	forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	peer, client := network(r.RemoteAddr), network(forwarded[strings.LastIndex(forwarded, ",")+1:]) // the last is the proxy's own word
	if err := l.clients.Allow(peer + " " + client); err != nil {
		return err
	}
	return l.peers.Allow(peer)
}

// network returns an address without its port, or "" if it is none. Whoever has one IPv6 address has its whole /64.
func network(address string) string {
	address = strings.TrimSpace(address)
	ip, err := netip.ParseAddr(address)
	if err != nil {
		withPort, err := netip.ParseAddrPort(address)
		if err != nil {
			return ""
		}
		ip = withPort.Addr()
	}
	if ip = ip.Unmap(); ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip, 64).Masked().String()
}
