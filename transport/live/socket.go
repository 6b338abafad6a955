package live

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
	"docket/transport/protocol"
)

const (
	pingEvery = 15 * time.Second
	// patience is how long a reader may go without answering a ping or taking a frame.
	patience = time.Minute
	// farewell is how long the closing handshake may take.
	farewell = time.Second
	// frameSize is where a frame stops taking more events, in bytes.
	frameSize = 64 << 10
)

var (
	errGoingAway   = &websocket.CloseError{Code: websocket.CloseGoingAway, Text: "the server is stopping"}
	errAccessEnded = &websocket.CloseError{Code: protocol.CloseAccessEnded, Text: "access ended"}
	errResume      = &websocket.CloseError{Code: protocol.CloseResume, Text: "resume from your last position"}
)

type socket struct {
	hub    *Hub
	conn   *websocket.Conn
	token  access.TokenHash
	topics []event.Topic

	by      access.Principal
	checked uint64 // the hub's accessChanges when by was last found, plus one

	position eventstore.Position // it has been sent everything that it wants up to here
	joined   eventstore.Position // the log's head then; the window may have judged events up to it by older rights
	heard    eventstore.Position // among the hub's words
	page     int                 // how many events to ask of the log next

	fromStart bool // it replays the whole log, and so has no list that an earlier change of view could have outdated
	outdated  bool // it has passed a change of its reader's view
}

// start gives the socket its two goroutines, which end together.
func (s *socket) start() {
	ctx, end := context.WithCancelCause(s.hub.closed)
	s.hub.sockets.Add(1)
	s.heard = s.hub.words.recent.End()
	if s.position < s.joined {
		s.limitSendBuffer()
	}
	s.hub.running.Go(func() { end(s.feed(ctx)) })

	bidden := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(bidden)
		s.bidFarewell(context.Cause(ctx))
	})
	s.hub.running.Go(func() {
		defer s.hub.sockets.Add(-1)
		defer s.conn.Close()
		s.listen(ctx)
		end(errResume)
		<-bidden
	})
}

// listen handles the peer's pongs and its closing, and discards anything else.
func (s *socket) listen(ctx context.Context) {
	extend := func(string) error {
		// In this order, a late pong cannot replace the farewell's short deadline and go on waiting.
		err := s.conn.SetReadDeadline(time.Now().Add(patience))
		return errors.Join(err, ctx.Err())
	}
	s.conn.SetReadLimit(4 << 10)
	s.conn.SetPongHandler(extend)
	for err := extend(""); err == nil; {
		var message io.Reader
		if _, message, err = s.conn.NextReader(); err == nil {
			_, err = io.Copy(io.Discard, message) // the limit counts all of a message's frames only if it is read
		}
	}
}

func (s *socket) bidFarewell(cause error) {
	reason, ok := errors.AsType[*websocket.CloseError](cause)
	if !ok {
		reason = errResume
	}
	// Either fails only if the peer is already gone.
	_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(reason.Code, reason.Text), time.Now().Add(farewell))
	_ = s.conn.NetConn().SetReadDeadline(time.Now().Add(farewell))
}

func (s *socket) feed(ctx context.Context) error {
	if err := s.write([]byte(`{"type":"ready","position":"` + s.position + `"}`)); err != nil {
		return err
	}
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for {
		grown, spoken := s.hub.recent.Grown(), s.hub.words.recent.Grown()
		before := s.position
		if err := s.advance(ctx); err != nil {
			return err
		}
		if s.position > before {
			grown = alreadyClosed
		}
		select {
		case <-grown:
		case <-spoken:
		case <-ping.C:
			if err := s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(patience)); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

var alreadyClosed = func() <-chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// advance sends some of what follows the socket's position, if there is any yet.
func (s *socket) advance(ctx context.Context) error {
	entries, held := s.hub.recent.After(s.position)
	err := s.relay(ctx) // only now, so that a reply's words come before the event that holds it
	if err != nil {
		return err
	}
	if held && s.position >= s.joined {
		err = s.send(ctx, entries)
	} else {
		err = s.replay(ctx)
	}
	if err == nil && s.finished() {
		return &websocket.CloseError{Code: protocol.CloseViewChanged, Text: string(s.position)}
	}
	return err
}

// finished reports whether it is time to say that the reader's view has changed. A reader that resumes is first sent
// what it missed, so that it is told once, however many changes there were.
func (s *socket) finished() bool { return s.outdated && s.position >= s.joined }

// send writes the entries that the socket wants and may see. Its rights are checked before each frame.
func (s *socket) send(ctx context.Context, entries []*entry) error {
	for {
		if err := s.reauthenticate(ctx); err != nil || len(entries) == 0 || s.finished() {
			return err
		}
		var err error
		if entries, err = s.sendFrame(ctx, entries); err != nil {
			return err
		}
	}
}

var frames = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// sendFrame writes at most one frame, and returns the entries that it did not come to.
func (s *socket) sendFrame(ctx context.Context, entries []*entry) ([]*entry, error) {
	frame := frames.Get().(*bytes.Buffer)
	defer frames.Put(frame)
	frame.Reset()
	entries, err := s.fill(ctx, frame, frameSize, entries)
	if err != nil || frame.Len() == 0 {
		return entries, err
	}
	return entries, s.write(frame.Bytes())
}

// fill moves the socket past entries until the frame has a size, and returns the rest. The frame stays empty if none is for the reader.
func (s *socket) fill(ctx context.Context, frame *bytes.Buffer, size int, entries []*entry) ([]*entry, error) {
	var threads []string
	for before := `{"type":"events","events":[`; len(entries) > 0 && frame.Len() < size && !s.finished(); entries = entries[1:] {
		e := entries[0]
		if e.Change.Affects(s.by) && (!s.fromStart || e.position > s.joined) {
			s.outdated = true
		}
		if s.position = e.position; s.wants(e) {
			frame.WriteString(before)
			frame.Write(e.json)
			if before = ","; e.thread != "" && e.Readers.Owner != s.by.Person {
				threads = append(threads, e.thread)
			}
		}
	}
	if frame.Len() > 0 {
		frame.WriteString("]}")
	}
	return entries, s.hub.views.NoteReading(ctx, s.by, threads...)
}

func (s *socket) wants(e *entry) bool {
	return slices.ContainsFunc(s.topics, func(t event.Topic) bool { return t == event.AllTopic || slices.Contains(e.topics[:], t) }) && e.Readers.Include(s.by)
}

// reauthenticate brings the reader's rights up to date. A bot's or a host's also depend on its own stream.
func (s *socket) reauthenticate(ctx context.Context) error {
	changes := s.hub.accessChanges.Load() + 1
	if changes == s.checked && !s.by.Confined() && !s.by.Expired(time.Now()) {
		return nil
	}
	now, err := s.hub.commands.Authenticate(ctx, s.token)
	if errors.Is(err, commands.ErrUnauthenticated) || err == nil && now.Lost(s.by) && len(now.Roles) == 0 && !now.Admin && !now.Audits() {
		return errAccessEnded
	}
	s.by, s.checked = now, changes
	return err
}

func (s *socket) write(frame []byte) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return s.conn.WriteMessage(websocket.TextMessage, frame)
}
