package pgpool

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"docket/platform/wait"
)

const (
	// suspectAfter is how long a pool may wait, and hear nothing on any connection, before it knocks.
	suspectAfter = 500 * time.Millisecond
	watchEvery   = 100 * time.Millisecond
	// quickKnock is how long a caller looks for the end of an outage before it fails.
	quickKnock = 100 * time.Millisecond
)

var errSilent = errors.New("PostgreSQL has stopped answering")

// A link is every socket between one pool and one server. A timeout alone cannot tell a silent server
// from a full pool or a long wait for a lock, so the link knocks, on a new connection. If that too gets no
// answer, it closes every socket, which fails whatever is waiting, and opens none until a knock is answered.
type link struct {
	server  *pgconn.Config // dials past the link, and only this server
	born    time.Time
	heard   atomic.Int64 // when any socket last read something
	dialled time.Time    // guarded by the mutex of the links

	mu      sync.Mutex
	sockets map[*socket]bool
	silent  bool
}

// now is a monotonic time that fits in an atomic.
func (l *link) now() int64 { return int64(time.Since(l.born)) }

// watch runs until ctx ends or the link is forgotten. discardIdle empties the pool.
func (l *link) watch(ctx context.Context, discardIdle func(), forgotten func() bool) {
	for wait.Sleep(ctx, watchEvery) && !forgotten() {
		if !l.isSilent() && !l.suspect() {
			continue
		}
		// A pooler lets a client in at once and then queues it, so the reply gets as long as any query.
		began := l.now()
		answered := l.knock(ctx, max(l.server.ConnectTimeout-suspectAfter, time.Second), answerTimeout-suspectAfter)
		switch {
		case ctx.Err() != nil, l.heard.Load() > began:
		case answered && l.isSilent():
			l.setSilent(false)
		case answered: // the old connections may lead nowhere, as after a failover
			discardIdle()
			wait.Sleep(ctx, suspectAfter)
		case !l.isSilent():
			l.setSilent(true)
			discardIdle()
		}
	}
}

func (l *link) suspect() bool {
	since := l.now() - int64(suspectAfter)
	if l.heard.Load() > since {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for s := range l.sockets {
		if asked := s.asked.Load(); asked != 0 && asked < since {
			return true
		}
	}
	return false
}

// knock reports whether the server answers in time. A refusal is an answer: it keeps nobody waiting.
func (l *link) knock(ctx context.Context, toConnect, toReply time.Duration) bool {
	connecting, stop := context.WithTimeout(ctx, toConnect)
	defer stop()
	conn, err := pgconn.ConnectConfig(connecting, l.server)
	if err != nil {
		failure, ok := errors.AsType[net.Error](err)
		return connecting.Err() == nil && !pgconn.Timeout(err) && (!ok || !failure.Timeout())
	}
	defer conn.Close(ctx)
	ctx, cancel := context.WithTimeout(ctx, toReply)
	defer cancel()
	// Given the context, pgconn would spend many seconds asking a silent server to cancel the ping.
	defer context.AfterFunc(ctx, func() { _ = conn.Conn().Close() })()
	return conn.Ping(context.WithoutCancel(ctx)) == nil || ctx.Err() == nil
}

// admit comes before each new connection. A knock of its own lets in the first caller after an outage.
func (l *link) admit(ctx context.Context) error {
	if !l.isSilent() {
		return nil
	}
	if !l.knock(ctx, quickKnock, quickKnock) {
		return errSilent
	}
	l.setSilent(false)
	return nil
}

func (l *link) unused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.sockets) == 0
}

func (l *link) isSilent() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.silent
}

func (l *link) setSilent(silent bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.silent == silent {
		return
	}
	if l.silent = silent; !silent {
		l.heard.Store(l.now()) // overrules a knock that is still out
		slog.Info("PostgreSQL is no longer silent")
		return
	}
	slog.Error("PostgreSQL has stopped answering; requests fail at once until it does")
	for s := range l.sockets {
		s.cut()
	}
	clear(l.sockets)
}

func (l *link) dial(ctx context.Context, network, address string) (_ net.Conn, err error) {
	if err := l.admit(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &socket{link: l}
	s.asked.Store(l.now())
	s.live, s.cut = context.WithCancel(context.Background())
	context.AfterFunc(s.live, cancel)
	if !l.add(s) {
		return nil, errSilent
	}
	if s.Conn, err = l.server.DialFunc(ctx, network, address); err != nil {
		l.remove(s)
		return nil, err
	}
	context.AfterFunc(s.live, func() { _ = s.Conn.Close() })
	return s, nil
}

func (l *link) add(s *socket) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.silent {
		l.sockets[s] = true
	}
	return !l.silent
}

func (l *link) remove(s *socket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.sockets, s)
}

// A socket tells its link when it asks and when it hears.
type socket struct {
	net.Conn
	link  *link
	asked atomic.Int64 // since when it has been waiting, or 0

	live context.Context
	cut  context.CancelFunc // closes it, or ends its dialling
}

func (s *socket) Write(p []byte) (int, error) {
	s.asked.CompareAndSwap(0, s.link.now())
	return s.Conn.Write(p)
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if n > 0 {
		s.asked.Store(0)
		s.link.heard.Store(s.link.now())
	}
	return n, err
}

func (s *socket) Close() error {
	s.link.remove(s)
	return s.Conn.Close()
}
