package esdbtest

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"docket/platform/wait"
)

type (
	record   = streams.ReadResp_ReadEvent_RecordedEvent
	proposal = streams.AppendReq_ProposedMessage
)

// Expected revisions that are not numbers.
const (
	noStream    = -1
	anyRevision = -2
)

// recordOverhead is about what the server stores beside an event. Positions are offsets in bytes.
const recordOverhead = 97

// A store is the transaction log. Records never change, so a slice of them can be read without the lock.
type store struct {
	mu      sync.Mutex
	all     []*record
	streams map[string][]*record
	end     uint64
	appends int
	grown   wait.Signal
}

func newStore() *store {
	s := &store{streams: map[string][]*record{}, end: 173} // the log opens with an epoch, which is no event
	s.write("$user-admin", propose("$UserCreated", `{"loginName":"admin"}`))
	s.write("$$$scavenges", propose("$metadata", `{"$maxAge":2592000}`))
	return s
}

func propose(eventType, data string) *proposal {
	most, least := client.UUIDAsInt64(uuid.New())
	id := &shared.UUID_Structured{MostSignificantBits: most, LeastSignificantBits: least}
	return &proposal{
		Id:       &shared.UUID{Value: &shared.UUID_Structured_{Structured: id}},
		Metadata: map[string]string{"type": eventType, "content-type": "application/octet-stream"},
		Data:     []byte(data),
	}
}

func sizeOf(p *proposal) int { return len(p.Data) + len(p.CustomMetadata) + 2*len(p.Metadata["type"]) }

func (s *store) write(stream string, p *proposal) *record {
	r := &record{
		Id: p.Id, StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(stream)}, StreamRevision: uint64(len(s.streams[stream])),
		CommitPosition: s.end, PreparePosition: s.end, Metadata: maps.Clone(p.Metadata), CustomMetadata: p.CustomMetadata, Data: p.Data,
	}
	r.Metadata["created"] = strconv.FormatInt(time.Now().UnixNano()/100, 10)
	s.end += uint64(recordOverhead + len(stream) + sizeOf(p))
	s.all, s.streams[stream] = append(s.all, r), append(s.streams[stream], r)
	return r
}

// An outcome is what became of an append. last is nil if it was refused.
type outcome struct {
	last     *record
	repeat   bool
	revision int64 // the stream's, before the append
}

// append follows the server: ids are compared only when the expected revision is an old one.
func (s *store) append(stream string, expected int64, events []*proposal) outcome {
	defer s.grown.Broadcast()
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.streams[stream]
	out := outcome{revision: int64(len(held)) - 1}
	switch {
	case expected == out.revision || expected == anyRevision:
		for _, p := range events {
			out.last = s.write(stream, p)
		}
		s.interleave(out.last)
	case expected >= noStream && expected+int64(len(events)) <= out.revision:
		held = held[expected+1:]
		for i, p := range events {
			if !proto.Equal(p.Id, held[i].Id) {
				return out
			}
		}
		out.last, out.repeat = held[len(events)-1], true
	}
	return out
}

// interleave follows most appends with what the server's projections and its other users write.
func (s *store) interleave(last *record) {
	stream := string(last.StreamIdentifier.StreamName)
	link := fmt.Sprintf("%d@%s", last.StreamRevision, stream)
	switch s.appends++; s.appends % 4 {
	case 1:
		s.write("$et-"+last.Metadata["type"], propose("$>", link))
		s.write("$stats-127.0.0.1:2113", propose("$statsCollected", `{"proc-mem":1}`))
	case 2:
		s.write("bot-"+uuid.NewString(), propose("bot.created", "\xff another application's"))
	case 3:
		s.write("$$"+stream, propose("$metadata", `{}`))
		s.write("mirror-of-"+stream, propose("$>", link))
	}
}

// snapshot returns every record, and where the next will begin.
func (s *store) snapshot() ([]*record, uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all, s.end
}

func (s *store) stream(name string) []*record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.streams[name]
}

// Write adds n events of a type to a stream, as another application would.
// It returns the position of the last, which is both its commit and its prepare.
func (s *Server) Write(stream, eventType string, n int) (position uint64) {
	defer s.store.grown.Broadcast()
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	for range n {
		position = s.store.write(stream, propose(eventType, "not JSON")).CommitPosition
	}
	return position
}

// Len counts the events in a stream, given the server's name for it.
func (s *Server) Len(stream string) int { return len(s.store.stream(stream)) }

// Put writes one event as it is given, as an earlier release would have.
func (s *Server) Put(stream, eventType, data, metadata string) {
	p := propose(eventType, data)
	p.CustomMetadata, p.Metadata["content-type"] = []byte(metadata), "application/json"
	s.store.append(stream, anyRevision, []*proposal{p})
}

// Dump returns all that can be read of every record.
func (s *Server) Dump() string {
	var all strings.Builder
	records, _ := s.store.snapshot()
	for _, r := range records {
		fmt.Fprintf(&all, "%s %s %s %s\n", r.StreamIdentifier.StreamName, r.Metadata["type"], r.CustomMetadata, r.Data)
	}
	return all.String()
}
