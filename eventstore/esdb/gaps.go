package esdb

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// longGap is the number of foreign records that is worth remembering a way past.
	longGap = 64
	// maxLongGaps bounds the memory that this takes.
	maxLongGaps = 4096
)

// A gap is a stretch of the server's log that holds nothing of Docket's. It begins after one of
// Docket's events, or at the start, and includes through. It may be empty.
type gap struct{ after, through position }

// gaps remembers what has been scanned in vain, since the client cannot filter a read.
type gaps struct {
	mu     sync.Mutex
	newest gap
	long   *lru.Cache[position, position]
}

func newGaps() *gaps {
	long, _ := lru.New[position, position](maxLongGaps) // fails only for a size below one
	return &gaps{long: long}
}

// note records a gap, in which a scan has just passed over some records.
func (g *gaps) note(found gap, passed int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.newest.through.before(found.through) {
		g.newest = found
	}
	if through, known := g.long.Peek(found.after); (known || passed >= longGap) && through.before(found.through) {
		g.long.Add(found.after, found.through)
	}
}

// last returns the gap that reaches furthest.
func (g *gaps) last() gap {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.newest
}

// following returns what is known of the gap after a position, and whether anything is.
func (g *gaps) following(p position) (gap, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.newest.after == p {
		return g.newest, true
	}
	if through, known := g.long.Get(p); known {
		return gap{p, through}, true
	}
	return gap{p, p}, false
}
