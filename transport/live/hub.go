// Package live feeds events to websockets, in order, with no gap and no repeat.
//
// Nothing is queued for a socket. Each has a position and pulls what follows it: from a window of recent
// events that all share or, if it is further behind, from the log. A slow reader costs only itself, and all
// who read from the log share one budget of memory.
package live

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gorilla/websocket"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/projections"
)

const (
	// windowCapacity is how far, in bytes, a socket can lag and still be served from memory.
	windowCapacity = 16 << 20
	maxSockets     = 50_000
)

// A Hub serves the websockets of one process.
type Hub struct {
	log      *eventstore.Tail
	views    *projections.Views
	commands *commands.Service
	origins  []string

	recent  *eventstore.Window[*entry]
	words   words
	replays *replays
	// accessChanges counts the batches in which someone may have gained or lost a right.
	accessChanges atomic.Uint64
	sockets       atomic.Int64

	mu      sync.Mutex // keeps a socket from joining once Close has begun
	closed  context.Context
	close   context.CancelCauseFunc
	running sync.WaitGroup
}

// NewHub returns a hub that admits pages from its own origin and from the given ones.
func NewHub(ctx context.Context, log *eventstore.Tail, views *projections.Views, commands *commands.Service, origins []string) (*Hub, error) {
	head, err := log.Head(ctx)
	h := &Hub{log: log, views: views, commands: commands, origins: origins, recent: eventstore.NewWindow[*entry](head, windowCapacity)}
	h.replays = newReplays(replayCapacity, replayGrace)
	h.words.recent = eventstore.NewWindow[*entry](eventstore.Start, wordsCapacity)
	h.closed, h.close = context.WithCancelCause(context.WithoutCancel(ctx))
	return h, err
}

// Handler returns what must follow the log for sockets to hear of new events.
func (h *Hub) Handler() eventstore.Handler {
	return eventstore.Handler{
		Name: "live",
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) {
			return ctx, h.recent.End(), nil
		},
		Handle: h.publish,
		Failed: func(err error) { slog.Error("the live feed has stopped, and will keep trying", "error", err) },
	}
}

func (h *Hub) publish(ctx context.Context, batch eventstore.Batch) error {
	if slices.ContainsFunc(batch.Events, changesAccess) {
		h.accessChanges.Add(1)
	}
	if ended := batch.LastTombstone(); ended != eventstore.Start {
		defer h.recent.Forget(ended)
		h.words.forget()
	}
	if h.sockets.Load() > 0 {
		if entries, err := h.prepare(ctx, batch.Events); err == nil {
			h.recent.Add(entries)
			return nil
		}
	}
	// A socket that wants these events goes to the log for them, and closes if that fails too.
	h.recent.Skip(batch.End())
	return nil
}

func changesAccess(e *eventstore.Event) bool {
	category, _ := e.Subject()
	return category == access.Tokens.Name || category == access.Workspaces.Name || category == access.People.Name
}

// Sockets counts the open sockets.
func (h *Hub) Sockets() int { return int(h.sockets.Load()) }

// Close tells every socket that the server is going away, and waits for them to end.
func (h *Hub) Close() {
	h.mu.Lock()
	h.close(errGoingAway)
	h.mu.Unlock()
	h.running.Wait()
}

var (
	errForeignOrigin = fault.New(fault.Forbidden, "forbidden_origin", "Pages from this origin may not open the live feed. The operator can add it with --allow-origin.")
	errFull          = fault.New(fault.Unavailable, "busy", "This node has %d websockets open. Close some, or use another node.", maxSockets)
	errNoUpgrade     = fault.New(fault.Malformed, "malformed", "This route is a websocket. Open it with a websocket client, or use docket events tail.")

	upgrader = websocket.Upgrader{
		ReadBufferSize: 256, WriteBufferSize: 1 << 10, WriteBufferPool: &sync.Pool{}, // a longer frame is written from where it is
		CheckOrigin: func(*http.Request) bool { return true }, // Serve has, so as to answer with a problem
		Error:       func(http.ResponseWriter, *http.Request, int, error) {},
	}
)

// Serve upgrades a request and starts its feed. If it returns an error, it has written nothing.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, token access.TokenHash, by access.Principal, sub Subscription) error {
	if !h.Admits(r) {
		return errForeignOrigin
	}
	if h.Sockets() >= maxSockets {
		return errFull
	}
	topics, err := parseTopics(sub.Topics)
	if err != nil {
		return err
	}
	s := &socket{hub: h, token: token, by: by, topics: topics, fromStart: sub.After == eventstore.Start, page: firstPage}
	if s.joined, err = h.log.Head(r.Context()); err != nil {
		return err
	}
	if s.position, err = h.startOf(r.Context(), sub.After, s.joined); err != nil {
		return err
	}
	if s.conn, err = upgrader.Upgrade(w, r, nil); err != nil {
		if _, refused := errors.AsType[websocket.HandshakeError](err); refused {
			return errNoUpgrade
		}
		return nil // the connection is gone
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed.Err() != nil {
		_ = s.conn.Close()
		return nil
	}
	s.start()
	return nil
}

// Admits reports whether a request is from no page, from the server's own, or from one that the operator allows.
func (h *Hub) Admits(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true // not a browser
	}
	u, err := url.Parse(origin)
	return err == nil && strings.EqualFold(u.Host, r.Host) ||
		slices.ContainsFunc(h.origins, func(allowed string) bool { return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) })
}

func (h *Hub) startOf(ctx context.Context, after, head eventstore.Position) (eventstore.Position, error) {
	if after == "" {
		return head, nil
	}
	_, err := h.log.ReadAll(ctx, after, 1)
	if after > head || errors.Is(err, eventstore.ErrBadPosition) {
		return "", fault.InField("after", "is not a position in this log; use an event's position, or 0 for the start")
	}
	return after, err
}
