package harness

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// A Feed is an open websocket. It reads only when asked to.
type Feed struct {
	Conn  *websocket.Conn
	Ready string // the position in the first frame

	t      testing.TB
	unread []JSON
}

// Dial opens /live with a query string, and returns the handshake's status.
func (c *Client) Dial(query string, header http.Header) (*websocket.Conn, int, error) {
	if header == nil {
		header = http.Header{}
	}
	if c.Token != "" {
		header.Set("Authorization", "Bearer "+c.Token)
	}
	conn, response, err := websocket.DefaultDialer.Dial(strings.Replace(c.URL, "http", "ws", 1)+"/api/v1/live?"+query, header)
	if response == nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	return conn, response.StatusCode, err
}

// Live opens the feed and reads its ready frame.
func (c *Client) Live(query string) *Feed {
	c.T.Helper()
	conn, status, err := c.Dial(query, nil)
	if err != nil {
		c.T.Fatalf("open /live?%s: status %d: %v", query, status, err)
	}
	c.T.Cleanup(func() { _ = conn.Close() })
	f := &Feed{Conn: conn, t: c.T}
	frame, err := f.frame()
	if err != nil || frame.Str("type") != "ready" {
		c.T.Fatalf("want a ready frame, got %s: %v", frame, err)
	}
	f.Ready = frame.Str("position")
	return f
}

func (f *Feed) frame() (frame JSON, err error) {
	_ = f.Conn.SetReadDeadline(time.Now().Add(patience))
	_, data, err := f.Conn.ReadMessage()
	if err == nil {
		err = json.Unmarshal(data, &frame.Value)
	}
	return frame, err
}

// Next returns the next event.
func (f *Feed) Next() JSON {
	f.t.Helper()
	for len(f.unread) == 0 {
		frame, err := f.frame()
		if err != nil {
			f.t.Fatalf("read the feed: %v", err)
		}
		f.unread = frame.List("events")
	}
	next := f.unread[0]
	f.unread = f.unread[1:]
	return next
}

// Until returns the events up to and including the first at or past a position.
func (f *Feed) Until(position string) (events []JSON) {
	f.t.Helper()
	for len(events) == 0 || events[len(events)-1].Str("position") < position {
		events = append(events, f.Next())
	}
	return events
}

// Closed reads to the end, and returns the events that were left and the close code.
func (f *Feed) Closed() (events []JSON, code int) {
	f.t.Helper()
	for events = f.unread; ; {
		frame, err := f.frame()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			return events, closed.Code
		} else if err != nil {
			f.t.Fatalf("want the feed to close, got: %v", err)
		}
		events = append(events, frame.List("events")...)
	}
}
