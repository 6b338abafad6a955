package commands

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The cache forgets its least recently used streams past either bound.
const (
	cacheStreams = 10_000
	cacheBytes   = 256 << 20
)

// A cache holds folded streams, and queues the commands on each.
type cache struct {
	maxStreams, maxBytes int

	mu    sync.Mutex
	busy  map[string]*stream
	idle  *simplelru.LRU[string, *stream]
	bytes int // of the idle
}

// A slot is the cache's bookkeeping for one stream.
type slot struct {
	turn   chan struct{} // holds a token while a command has the stream
	users  int
	weight int

	streak, lastAppend time.Duration
}

func newCache(maxStreams, maxBytes int) *cache {
	c := &cache{maxStreams: maxStreams, maxBytes: maxBytes, busy: map[string]*stream{}}
	c.idle, _ = simplelru.NewLRU(math.MaxInt, func(_ string, s *stream) { c.bytes -= s.weight })
	return c
}

// acquire waits for the sole use of a stream.
func (c *cache) acquire(ctx context.Context, name string) (*stream, error) {
	c.mu.Lock()
	s := c.busy[name]
	if s == nil {
		if s, _ = c.idle.Peek(name); s == nil {
			s = &stream{name: name, slot: slot{turn: make(chan struct{}, 1)}}
		}
		c.idle.Remove(name)
		c.busy[name], s.streak = s, 0
	}
	s.users++
	c.mu.Unlock()

	select {
	case s.turn <- struct{}{}:
		s.giveWay()
		return s, nil
	case <-time.After(patience):
		c.leave(s)
		return nil, errBusy
	case <-ctx.Done():
		c.leave(s)
		return nil, ctx.Err()
	}
}

// release gives a stream to the next in line. A state that is not intact is folded afresh.
func (c *cache) release(s *stream, intact bool) {
	if !intact {
		s.folded = folded{}
	}
	<-s.turn
	c.leave(s)
}

func (c *cache) leave(s *stream) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	delete(c.busy, s.name)
	if s.version == 0 {
		return // a request for what does not exist must not push out what does
	}
	s.weight = s.footprint()
	c.bytes += s.weight
	c.idle.Add(s.name, s)
	for c.idle.Len() > c.maxStreams || c.idle.Len() > 1 && c.bytes > c.maxBytes {
		c.idle.RemoveOldest()
	}
}

// forget drops a stream, unless a command has it.
func (c *cache) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle.Remove(name)
}

// A node whose queue on a stream never empties would win every race against another node's command,
// which has to read before it can append. So after each streak it pauses for the length of two appends.
const maxStreak = 100 * time.Millisecond

func (s *slot) worked(took time.Duration) {
	s.streak += took
	s.lastAppend = took
}

func (s *slot) giveWay() {
	if s.streak > maxStreak {
		s.streak = 0
		time.Sleep(min(2*s.lastAppend, maxStreak))
	}
}
