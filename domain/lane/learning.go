package lane

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/prose"
	"docket/domain/run"
)

// The limits of learnings.
const (
	maxProposed = 20   // from one receipt
	maxLearning = 1000 // characters
	// MaxServed is how many of a repository's learnings a job is given: those that were accepted last.
	MaxServed = 100
	// maxRecalled is how much of those goes in a prompt, in bytes.
	maxRecalled = 16 << 10
)

// LearningsPath is where on the bus a job finds the learnings that it was given.
const LearningsPath = "learnings.md"

// A LearningID is its job's id, and a number.
type LearningID string

// Job returns the one whose stream holds the learning.
func (id LearningID) Job() JobID {
	job, _, _ := strings.Cut(string(id), ".")
	return JobID(job)
}

// A LearningState is what people have made of a learning.
type LearningState string

// The states. Only an accepted learning reaches other jobs.
const (
	Proposed LearningState = "proposed"
	Accepted LearningState = "accepted"
	Rejected LearningState = "rejected"
)

// LearningStates lists them all.
var LearningStates = []LearningState{Proposed, Accepted, Rejected}

// A Learning is something that a lane found out, and that later jobs on its repository may want to know.
type Learning struct {
	ID   LearningID `json:"id" example:"0199c3a4-7b1e-7c52-9d3a-5e8f10b2c4d6.1"`
	Text string     `json:"text" example:"The tests need a running PostgreSQL."`
}

// The life of a learning.
type (
	// LearningProposed puts to people one of the learnings in the receipt of a lane that has succeeded.
	LearningProposed struct {
		sequel
		Learning
		Task       TaskID         `json:"task_id"`
		Repository RepositoryName `json:"repository" example:"github.com/acme/shop"`
	}
	// LearningAccepted has a learning served to later jobs on its repository.
	LearningAccepted struct {
		ID LearningID      `json:"id" example:"0199c3a4-7b1e-7c52-9d3a-5e8f10b2c4d6.1"`
		By access.PersonID `json:"person_id"`
	}
	// LearningRejected turns a learning down, or withdraws one that was accepted.
	LearningRejected struct {
		ID LearningID      `json:"id" example:"0199c3a4-7b1e-7c52-9d3a-5e8f10b2c4d6.1"`
		By access.PersonID `json:"person_id"`
	}
	// LearningsGiven names the learnings that a job's agents are first told now. Their text stays with the jobs that they came from.
	LearningsGiven struct {
		sequel
		IDs []LearningID `json:"learning_ids" example:"[\"0199c3a4-7b1e-7c52-9d3a-5e8f10b2c4d6.1\"]"`
	}
)

func (LearningProposed) EventType() string { return "learning.proposed" }
func (LearningAccepted) EventType() string { return "learning.accepted" }
func (LearningRejected) EventType() string { return "learning.rejected" }
func (LearningsGiven) EventType() string   { return "job.learnings_given" }

func (e LearningProposed) Label() event.Label { return event.Label(e.ID) }
func (e LearningAccepted) Cause() event.Label { return event.Label(e.ID) }
func (e LearningRejected) Cause() event.Label { return event.Label(e.ID) }

func (e LearningProposed) sentence() string {
	return fmt.Sprintf("Lane %s proposed a learning%s", e.Task, prose.Because(e.Text))
}

// propose returns the learnings of the lanes that have just succeeded. A job that is in no repository has nobody to tell.
func (m *memory) propose(j *Job) (events []event.Event) {
	for _, l := range j.lanes {
		if j.Repository == "" || l.ended != run.Succeeded || slices.ContainsFunc(m.learnings, func(p proposal) bool { return p.task == l.ID }) {
			continue
		}
		var texts []string
		for _, text := range l.receipt.Learnings {
			if text = prose.Excerpt(Tail{}.Append(text).Text, maxLearning); text != "" && len(texts) < maxProposed && !slices.Contains(texts, text) {
				id := LearningID(fmt.Sprintf("%s.%d", j.ID, len(m.learnings)+len(events)+1))
				texts, events = append(texts, text), append(events, LearningProposed{Learning: Learning{id, text}, Task: l.ID, Repository: j.Repository})
			}
		}
	}
	return events
}
