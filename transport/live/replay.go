package live

import (
	"bytes"
	"context"
	"crypto/tls"
	"math"
	"net"
	"time"

	"docket/eventstore"
)

const (
	// replaySize is where a frame from the log stops taking more events, as Event.Size measures them.
	replaySize = 128 << 10
	// firstPage is few, because nothing is yet known of the events' sizes.
	firstPage = 16
	// sendBuffer is what the kernel may hold for a replay. Left to itself it takes megabytes for a reader that never reads.
	sendBuffer = 128 << 10
)

// replay sends one frame from the log. While it waits for the reader it holds that frame and nothing else.
func (s *socket) replay(ctx context.Context) error {
	frame, release, err := s.hub.replays.hold(ctx, func() ([]byte, error) { return s.frameFromLog(ctx) }, s.drop)
	if err != nil || len(frame) == 0 {
		return err
	}
	defer release()
	return s.write(frame)
}

func (s *socket) frameFromLog(ctx context.Context) ([]byte, error) {
	events, err := s.readLog(ctx)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	entries, err := s.hub.prepare(ctx, events)
	if err != nil {
		return nil, err
	}
	s.checked = 0 // the log may be ahead of what the hub has counted
	if err := s.reauthenticate(ctx); err != nil {
		return nil, err
	}
	var frame bytes.Buffer
	_, err = s.fill(ctx, &frame, math.MaxInt, entries)
	return frame.Bytes(), err
}

// readLog returns a frame's worth of events, and learns from their sizes how many to ask for next.
func (s *socket) readLog(ctx context.Context) (events []*eventstore.Event, _ error) {
	page, err := s.hub.log.ReadAll(ctx, s.position, s.page)
	size := 0
	for i := 0; i < len(page) && size < replaySize; i++ {
		events, size = append(events, &page[i]), size+page[i].Size()
	}
	if size > 0 {
		s.page = min(len(events)*replaySize/size+1, 2*s.page)
	}
	return events, err
}

// drop ends the write that the socket is stuck in, and with it the socket. It does not wait.
func (s *socket) drop() { _ = s.conn.NetConn().SetDeadline(time.Now()) }

func (s *socket) limitSendBuffer() {
	conn := s.conn.NetConn()
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBuffer) // it fails only if the peer is gone
	}
}
