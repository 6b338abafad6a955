package lane

import (
	"slices"

	"docket/domain/event"
)

// memory is what a job keeps beside its lanes: what its attempts took, what it has learnt, and what it was told.
type memory struct {
	attempts  []pastAttempt
	learnings []proposal
	given     []LearningID
}

type pastAttempt struct {
	AttemptUsage
	reports int
}

type proposal struct {
	id    LearningID
	task  TaskID
	state LearningState
}

// evolve changes no element of a slice in place, as a draft shares them.
func (m *memory) evolve(j *Job, e event.Event) {
	switch e := e.(type) {
	case Leased:
		if turn := j.lane(e.Task).turn; e.Role != Merge {
			m.attempts = append(slices.Clip(m.attempts), pastAttempt{AttemptUsage: e.Attempt(turn)})
		}
	case UsageReported:
		m.attempts = slices.Clone(m.attempts)
		a := &m.attempts[m.attempt(Attempt{e.Task, e.Lease})]
		a.Add(e.Usage)
		a.reports++
	case LearningProposed:
		m.learnings = append(slices.Clip(m.learnings), proposal{e.ID, e.Task, Proposed})
	case LearningAccepted:
		m.decide(e.ID, Accepted)
	case LearningRejected:
		m.decide(e.ID, Rejected)
	case LearningsGiven:
		m.given = slices.Concat(m.given, e.IDs)
	}
}

// Attempt describes the attempt that the lease begins, at the turn that it takes.
func (e Leased) Attempt(turn Queued) AttemptUsage {
	a := AttemptUsage{Task: e.Task, Lease: e.Lease, Role: e.Role, Host: turn.Host, Tier: turn.Tier}
	if e.Run != nil {
		a.Run = e.Run.ID
	}
	return a
}

func (m *memory) attempt(a Attempt) int {
	return slices.IndexFunc(m.attempts, func(p pastAttempt) bool { return p.Task == a.Task && p.Lease == a.Lease })
}

func (m *memory) learning(id LearningID) int {
	return slices.IndexFunc(m.learnings, func(p proposal) bool { return p.id == id })
}

func (m *memory) decide(id LearningID, state LearningState) {
	m.learnings = slices.Clone(m.learnings)
	m.learnings[m.learning(id)].state = state
}
