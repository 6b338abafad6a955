package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gorilla/websocket"

	"docket/domain/run"
	"docket/platform/wait"
	"docket/transport/protocol"
)

const (
	// silence is three of the server's pings missed, after which a connection is taken for dead.
	silence       = 45 * time.Second
	handshakeTime = 10 * time.Second
	firstPause    = 100 * time.Millisecond
	longestPause  = 3 * time.Second
)

// ErrAccessEnded ends a feed for good.
var ErrAccessEnded = errors.New("access ended: the token was revoked, or its holder was removed from their last workspace")

var errViewChanged = errors.New("what the reader may see has changed")

// A Subscription is a part of the log.
type Subscription struct {
	Topics string // with commas between; by default, all
	After  string // a position; by default, now
}

// A frame is one message of the feed.
type frame struct {
	Type     string           `json:"type"`
	Position string           `json:"position"`
	Events   []jsontext.Value `json:"events"`
	Run      run.ID           `json:"run_id"`
	Text     string           `json:"text"`
}

// A Feed says what to follow, and whom to tell. Its events are decoded as E.
type Feed[E any] struct {
	Subscription
	// Ready is told where each connection starts. An error from it ends the feed.
	Ready func(after string) error
	// Words, if it is set, is given what models say as they say it. Any of that may be missed.
	Words func(id run.ID, text string) error
	// Event is given each event once, in order. An error from it ends the feed.
	Event func(E) error
	// Dropped is told why a connection was lost, before it is made again.
	Dropped func(cause error)
	// ViewChanged, if it is set, is told that what the reader may see has changed, so that any list is out of date.
	// The feed goes on from where it was, with a new connection.
	ViewChanged func()
}

// Follow reads the live feed until ctx ends, the server refuses it, or one of f's functions fails. The first
// connection must succeed; after that it reconnects from its last position for as long as it takes.
func Follow[E any](ctx context.Context, c *Client, f Feed[E]) error {
	var conn *websocket.Conn
	err := c.retrying(ctx, func() (err error) {
		conn, err = c.dial(ctx, f.Subscription)
		return err
	})
	for err == nil {
		err = f.read(ctx, c, conn)
		if lost, ok := errors.AsType[*Unreachable](err); ok {
			f.Dropped(lost.Cause)
			conn, err = c.redial(ctx, f.Subscription)
		} else if errors.Is(err, errViewChanged) {
			if f.ViewChanged != nil {
				f.ViewChanged()
			}
			conn, err = c.redial(ctx, f.Subscription)
		}
	}
	return err
}

func (c *Client) dial(ctx context.Context, s Subscription) (*websocket.Conn, error) {
	target, err := Request{Route: "/live", Query: url.Values{"topics": {s.Topics}, "after": {s.After}}}.target()
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: handshakeTime}
	conn, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.base, "http")+target, c.authorised(http.Header{}))
	if response == nil {
		return nil, c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if err != nil {
		return nil, c.refusal(response)
	}
	return conn, nil
}

// redial outlasts a server that is away, and the 5xx of a proxy in front of it.
func (c *Client) redial(ctx context.Context, s Subscription) (*websocket.Conn, error) {
	for pause := firstPause; wait.Sleep(ctx, pause); {
		conn, err := c.dial(ctx, s)
		refusal, refused := errors.AsType[*Refusal](err)
		if err == nil || refused && !refusal.Temporary() && refusal.Status < http.StatusInternalServerError {
			return conn, err
		}
		if pause = min(2*pause, longestPause); refused {
			pause = max(pause, min(refusal.retryAfter, maxWait))
		}
	}
	return nil, ctx.Err()
}

// read delivers one connection's events, and keeps f.After at the place to resume from.
func (f *Feed[E]) read(ctx context.Context, c *Client, conn *websocket.Conn) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// Setting a deadline fails only on a closed connection, which the next read reports.
	extend := func() { _ = conn.SetReadDeadline(time.Now().Add(silence)) }
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		extend()
		return pong(data)
	})
	for {
		extend()
		_, data, err := conn.ReadMessage()
		switch closed, _ := errors.AsType[*websocket.CloseError](err); {
		case closed != nil && closed.Code == protocol.CloseAccessEnded:
			return ErrAccessEnded
		case closed != nil && closed.Code == protocol.CloseViewChanged:
			f.After = closed.Text
			return errViewChanged
		case err != nil:
			return c.unreachable(ctx, err)
		}
		var frame frame
		if err := json.Unmarshal(data, &frame); err != nil {
			return fmt.Errorf("read a frame of the feed: %w", err)
		}
		switch {
		case frame.Type == "ready":
			f.After = frame.Position
			err = f.Ready(f.After)
		case frame.Type == "delta" && f.Words != nil:
			err = f.Words(frame.Run, frame.Text)
		}
		if err != nil {
			return err
		}
		for _, event := range frame.Events {
			if err := f.deliver(event); err != nil {
				return err
			}
		}
	}
}

func (f *Feed[E]) deliver(data jsontext.Value) error {
	var (
		event E
		place struct {
			Position string `json:"position"`
		}
	)
	if err := errors.Join(json.Unmarshal(data, &event), json.Unmarshal(data, &place)); err != nil {
		return fmt.Errorf("read an event of the feed: %w", err)
	}
	f.After = place.Position
	return f.Event(event)
}
