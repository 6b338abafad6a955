package pgpool

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// forgetAfter is how long a link with no sockets outlasts its last dialling. A name may have moved on to another address.
const forgetAfter = time.Minute

// links has a link for each address that a pool dials. A URL may name several servers, and one that is
// silent must be cut off and passed over although another answers.
type links struct {
	config *pgconn.Config
	// watch runs a link's watch for as long as the pool is open.
	watch func(l *link, forgotten func() bool)

	mu        sync.Mutex
	byAddress map[string]*link
}

func (ls *links) dial(ctx context.Context, network, address string) (net.Conn, error) {
	ls.mu.Lock()
	l := ls.byAddress[address]
	if l == nil {
		l = &link{server: pinned(ls.config, network, address), born: time.Now(), sockets: map[*socket]bool{}}
		ls.byAddress[address] = l
		ls.watch(l, func() bool { return ls.forget(l, address) })
	}
	l.dialled = time.Now()
	ls.mu.Unlock()
	return l.dial(ctx, network, address)
}

// forget drops a link if it has fallen out of use, and reports whether it did.
func (ls *links) forget(l *link, address string) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if time.Since(l.dialled) < forgetAfter || !l.unused() {
		return false
	}
	delete(ls.byAddress, address)
	return true
}

// pinned returns a configuration in which every host is at one address, and any server there will do.
func pinned(config *pgconn.Config, network, address string) *pgconn.Config {
	one := config.Copy()
	one.ValidateConnect = nil
	one.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	one.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return config.DialFunc(ctx, network, address)
	}
	return one
}
