package eventstore

import (
	"slices"
	"sort"
	"sync"

	"docket/platform/wait"
)

// An Entry is something that stands at a position in the log and takes up memory.
type Entry interface {
	At() Position
	Size() int
}

// At returns the event's position.
func (e *Event) At() Position { return e.Position }

// A Window holds the most recent stretch of the log in bounded memory, for many readers to share.
type Window[E Entry] struct {
	capacity int // bytes

	mu         sync.RWMutex
	start, end Position // the window holds all of (start, end]
	entries    []E
	size       int
	grown      wait.Signal
}

// NewWindow returns an empty window that begins after start.
func NewWindow[E Entry](start Position, capacity int) *Window[E] {
	return &Window[E]{capacity: capacity, start: start, end: start}
}

// Add extends the window with the entries that follow End, and forgets the oldest.
func (w *Window[E]) Add(entries []E) {
	defer w.grown.Broadcast()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range entries {
		w.size += e.Size()
		w.end = e.At()
	}
	w.entries = append(w.entries, entries...)
	for w.size > w.capacity {
		w.forgetOldest()
	}
}

// Forget drops the entries before a position. Whoever wants them must read the log.
func (w *Window[E]) Forget(before Position) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.entries) > 0 && w.entries[0].At() < before {
		w.forgetOldest()
	}
}

func (w *Window[E]) forgetOldest() {
	w.start = w.entries[0].At()
	w.size -= w.entries[0].Size()
	clear(w.entries[:1])
	w.entries = w.entries[1:]
}

// Skip empties the window and moves it to begin after a later position.
func (w *Window[E]) Skip(to Position) {
	defer w.grown.Broadcast()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.start, w.end, w.entries, w.size = to, to, nil, 0
}

// After returns the next page of entries after a position, or false if the window has moved past it.
func (w *Window[E]) After(p Position) ([]E, bool) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if p < w.start {
		return nil, false
	}
	from := sort.Search(len(w.entries), func(i int) bool { return w.entries[i].At() > p })
	to := from
	for size := 0; to < len(w.entries) && to-from < PageSize && size < MaxReadSize; to++ {
		size += w.entries[to].Size()
	}
	return slices.Clone(w.entries[from:to]), true
}

// End returns the last position that the window covers.
func (w *Window[E]) End() Position {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.end
}

// Grown returns a channel that is closed when End next moves.
func (w *Window[E]) Grown() <-chan struct{} { return w.grown.Next() }
