package loop

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// slowCall is how long a task may wait on a call before another may have its slot.
	slowCall = 2 * time.Second
	// overbooking bounds the tasks that a node holds, slow ones too, as a multiple of its slots.
	overbooking = 8
	// maxRemembered bounds the shares whose last turn is remembered.
	maxRemembered = 10_000
)

// A Slot is a task's place on a node.
type Slot struct {
	// Stopping ends when the node is told to stop.
	Stopping context.Context

	share   Share
	stop    context.CancelCauseFunc
	calling atomic.Pointer[time.Time] // when the call that is under way began, if one is
}

// Calling says that the task is waiting on something outside, until done is called.
func (s *Slot) Calling() (done func()) {
	s.calling.Store(new(time.Now()))
	return func() { s.calling.Store(nil) }
}

// slots decides which task starts next. A task in a slow call makes room for another, but no group has more tasks
// than there are slots. So calls that hang hold up only the group that made them.
type slots struct {
	size   int
	taken  map[string]*Slot
	served map[Share]int // the turn at which each was last given a slot
	turn   int
}

// levels returns the shares that a task counts towards, from the widest to its own.
func (s Share) levels() [4]Share {
	return [...]Share{{Workspace: s.Workspace}, {Workspace: s.Workspace, Person: s.Person}, {Workspace: s.Workspace, Person: s.Person, Class: s.Class}, s}
}

func (s *slots) free(now time.Time) int {
	active := 0
	for _, slot := range s.taken {
		if began := slot.calling.Load(); began == nil || now.Sub(*began) < slowCall {
			active++
		}
	}
	return max(0, min(s.size-active, overbooking*s.size-len(s.taken)))
}

// fullGroups returns the groups that can be given no more slots.
func (s *slots) fullGroups() (full []string) {
	tasks := map[string]int{}
	for _, slot := range s.taken {
		if tasks[slot.share.Group]++; tasks[slot.share.Group] == s.size {
			full = append(full, slot.share.Group)
		}
	}
	return full
}

// next returns the index of the task that deserves a slot most, or -1. At each level that is the share which
// holds the fewest slots or, among equals, has gone longest without being given one. Within a share it is the first.
func (s *slots) next(tasks []Task, ready func(Task) bool) int {
	held, full := map[Share]int{}, s.fullGroups()
	for _, slot := range s.taken {
		for _, level := range slot.share.levels() {
			held[level]++
		}
	}
	best, bestRank := -1, [8]int{}
	for i, t := range tasks {
		if !ready(t) || slices.Contains(full, t.Share.Group) {
			continue
		}
		var rank [8]int
		for depth, level := range t.Share.levels() {
			rank[2*depth], rank[2*depth+1] = held[level], s.served[level]
		}
		if best < 0 || slices.Compare(rank[:], bestRank[:]) < 0 {
			best, bestRank = i, rank
		}
	}
	return best
}

func (s *slots) take(id string, slot *Slot) {
	if len(s.served) > maxRemembered {
		clear(s.served)
	}
	s.taken[id] = slot
	s.turn++
	for _, level := range slot.share.levels() {
		s.served[level] = s.turn
	}
}
