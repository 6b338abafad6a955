package lane

import (
	"math"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// AcceptLearning is for the workspace's builders.
func (j *Job) AcceptLearning(by access.Principal, id LearningID) ([]event.Event, error) {
	return j.decideLearning(by, id, Accepted, LearningAccepted{ID: id, By: by.Person})
}

// RejectLearning is for the workspace's builders. It also withdraws a learning that was accepted.
func (j *Job) RejectLearning(by access.Principal, id LearningID) ([]event.Event, error) {
	return j.decideLearning(by, id, Rejected, LearningRejected{ID: id, By: by.Person})
}

func (j *Job) decideLearning(by access.Principal, id LearningID, to LearningState, decision event.Event) ([]event.Event, error) {
	i := j.memory.learning(id)
	if i < 0 {
		return nil, fault.NotFound("learning")
	}
	if err := j.may(by, access.Builder, "learning"); err != nil || j.memory.learnings[i].state == to {
		return nil, err
	}
	return []event.Event{decision}, nil
}

// Recall returns what to put before an agent's prompt, and the record of those learnings that the job has not had before.
func (j *Job) Recall(accepted []Learning) (preface string, _ []event.Event) {
	if len(accepted) == 0 {
		return "", nil
	}
	var fresh []LearningID
	for _, l := range accepted {
		if !slices.Contains(j.memory.given, l.ID) {
			fresh = append(fresh, l.ID)
		}
	}
	if preface = learningsText(accepted, maxRecalled) + "\n"; fresh == nil {
		return preface, nil
	}
	return preface, []event.Event{LearningsGiven{IDs: fresh}}
}

// learningsText gives as many learnings as fit in some bytes, and says nothing twice.
func learningsText(learnings []Learning, room int) string {
	var told struct {
		Learnings []Learning
		More      int
	}
	for i, l := range learnings {
		if slices.ContainsFunc(learnings[:i], func(earlier Learning) bool { return earlier.Text == l.Text }) {
			continue
		}
		if room -= len(l.Text); room < 0 {
			told.More++
		} else {
			told.Learnings = append(told.Learnings, l)
		}
	}
	return brief("learnings", told)
}

// MemoryFiles returns the bus's learnings and telemetry. A learning is there while it is accepted, if the job was given it.
func (j *Job) MemoryFiles(accepted []Learning) (files []File) {
	if len(j.memory.given) > 0 {
		text := "The learnings that this job was given have been withdrawn.\n"
		if given := slices.DeleteFunc(slices.Clone(accepted), func(l Learning) bool { return !slices.Contains(j.memory.given, l.ID) }); len(given) > 0 {
			text = learningsText(given, math.MaxInt)
		}
		files = append(files, File{LearningsPath, text})
	}
	if t := j.telemetry(); t.Usage != nil {
		files = append(files, File{TelemetryPath, indented(t)})
	}
	return files
}
