package lane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/run"
)

// The making of a job's branch.
type (
	// BasePinned fixes the commit that all of a job's work starts from, wherever the branch that it named moves.
	BasePinned struct {
		Under
		Commit Commit `json:"commit" example:"4b825dc642cb6eb9a060e54bf8d69288fbee4904"`
	}
	// Merged moves a job's branch to a commit that holds one more lane's work.
	Merged struct {
		Under
		Task TaskID `json:"task_id"`
		MergeResult
	}
	// MergeRefused leaves the branch where it was, because a lane's work conflicts with it, or the two together fail a check.
	MergeRefused struct {
		Under
		Task TaskID `json:"task_id"`
		MergeResult
	}
)

func (BasePinned) EventType() string   { return "job.base_pinned" }
func (Merged) EventType() string       { return "lane.merged" }
func (MergeRefused) EventType() string { return "lane.merge_refused" }

// A Pin is the commit that a host found a job's base to be.
type Pin struct {
	Commit Commit `json:"commit" example:"4b825dc642cb6eb9a060e54bf8d69288fbee4904"`
}

// Files returns those that a merge names.
func (m MergeResult) Files() []file.Ref { return Delivery{Revision: m.Revision, Diff: m.Diff}.Files() }

// commits says that a lane works in a worktree, and merges that the branch takes what it does there.
func (j *Job) commits(l *lane) bool { return j.Repository != "" && j.workplace(l) == j.Host }
func (j *Job) merges(l *lane) bool  { return j.commits(l) && l.Permission != Deny }

// PinBase returns the job's base. The first host to name one decides it.
func (j *Job) PinBase(by access.Principal, a Attempt, found Commit, at Clock) (base Commit, events []event.Event, err error) {
	events, err = j.attempt(by, a, at, func(d *draft, l *lane) error {
		var c fault.Check
		if found.check(&c, "commit"); d.checkout(l) == nil {
			return fault.New(fault.Conflict, "no_repository", "This attempt is in no repository.")
		}
		if c.Err() == nil && d.base == "" {
			d.emit(BasePinned{Under{a.Lease}, found})
		}
		base = d.base
		return c.Err()
	})
	return base, events, err
}

// checkout says where a lane's turn begins, if its host has the job's repository.
func (j *Job) checkout(l *lane) *Checkout {
	name := j.route(l.turn.Host).Repository
	if name == "" || l.turn.Host != j.Host && j.base == "" { // only the job's own host may say what its base is
		return nil
	}
	c := &Checkout{Repository: name, Base: j.Base, BaseCommit: j.base, Head: j.head.Revision}
	switch role := l.turn.Role; {
	case role == Summary, role == Work && l.behind && j.head.Commit != "":
		c.Onto = []Revision{j.head.Revision}
	case role == Work, role == Review && !j.commits(l):
		c.Onto = j.foundations(l)
	case role == Review, role == Merge:
		c.Onto = []Revision{l.work.Revision}
	}
	if c.Onto = slices.DeleteFunc(c.Onto, func(r Revision) bool { return r.Commit == "" }); l.turn.Role == Work {
		c.Earlier = l.work.Revision
	}
	return c
}

// foundations returns the commits of the lanes that one depends on. A coworker has none, and stands for those before it.
func (j *Job) foundations(l *lane) (commits []Revision) {
	next, seen := slices.Clone(l.DependsOn), map[TaskID]bool{}
	for i := 0; i < len(next); i++ {
		switch before := j.lane(next[i]); {
		case seen[before.ID]:
		case before.work.Commit == "":
			next = append(next, before.DependsOn...)
		case !slices.ContainsFunc(commits, func(r Revision) bool { return r.Commit == before.work.Commit }):
			commits = append(commits, before.work.Revision)
		}
		seen[next[i]] = true
	}
	return commits
}

// pass takes a lane whose work has met its checks and its review.
func (d *draft) pass(l *lane) {
	if d.merges(l) {
		d.queue(l, Merge, "")
	} else {
		d.emit(Succeeded{Task: l.ID})
	}
}

// nextMerge returns the lane that has waited longest to be merged, unless another is being merged.
func (j *Job) nextMerge() (first *lane) {
	for i := range j.lanes {
		switch l := &j.lanes[i]; {
		case l.held.Role == Merge:
			return nil
		case l.offered && l.turn.Role == Merge && (first == nil || l.place < first.place):
			first = l
		}
	}
	return first
}

// mergeTerms says whether a lane's merge completes the branch, and which checks it must pass: its own, and those of the lanes
// that have succeeded, so that whoever breaks a check answers for it. The last merge must pass everyone's.
func (j *Job) mergeTerms(l *lane) (last bool, checks []CheckName) {
	last = !slices.ContainsFunc(j.lanes, func(other lane) bool { return other.ID != l.ID && j.merges(&other) && other.ended != run.Succeeded })
	for _, other := range j.lanes {
		if last || other.ID == l.ID || other.ended == run.Succeeded && j.merges(&other) {
			checks = append(checks, other.Checks...)
		}
	}
	slices.Sort(checks)
	return last, slices.Compact(checks)
}

// Merge takes what came of merging a lane's commit into the job's branch.
func (j *Job) Merge(by access.Principal, a Attempt, m MergeResult, at Clock) ([]event.Event, error) {
	return j.attempt(by, a, at, func(d *draft, l *lane) error {
		if l.held.Role != Merge {
			return wrongReport(l)
		}
		m, err := d.admitMerge(l, m)
		if err != nil {
			return err
		}
		if m.Conflict == nil && len(failed(m.Checks)) == 0 {
			d.emit(Merged{Under{a.Lease}, l.ID, m})
			d.emit(Succeeded{Task: l.ID})
			return nil
		}
		again := l.behind && l.builtOn == d.head.Commit
		switch d.emit(MergeRefused{Under{a.Lease}, l.ID, m}); {
		case m.Conflict == nil:
			d.failChecks(l, failed(m.Checks), "the job's branch with this lane's work merged in")
		case again:
			d.blockOnConflict(l, at)
		default:
			d.queue(l, Work, fmt.Sprintf("Your work conflicts with another lane's, which is already on the job's branch. Your files hold both, and the conflicts "+
				"are marked in %s. Settle each so that both lanes' intent is kept, and remove the markers.\n\n<hunks>\n%s\n</hunks>",
				m.Conflict.where(), run.Shorten(m.Conflict.Hunks, maxFeedback*3/4)))
		}
		return nil
	})
}

func (j *Job) admitMerge(l *lane, m MergeResult) (MergeResult, error) {
	if m.Conflict != nil {
		return MergeResult{Conflict: m.Conflict.kept()}, nil
	}
	var c fault.Check
	if len(failed(m.Checks)) == 0 {
		j.checkRevision(&c, "", m.Revision)
	} else {
		m = MergeResult{Checks: m.Checks}
	}
	_, asked := j.mergeTerms(l)
	requireChecks(&c, "checks", m.Checks, asked)
	m.NotMoved = ending(m.NotMoved, maxDetail)
	if m.Checks = keptChecks(m.Checks); m.Push != nil {
		c.Line("push.remote", m.Push.Remote)
		m.Push = &Push{m.Push.Remote, ending(m.Push.Error, maxDetail)}
	}
	return m, c.Err()
}

func (c *Conflict) where() string {
	return cmp.Or(run.Shorten(strings.Join(c.Paths, ", "), 1<<10), "some files")
}

func (d *draft) blockOnConflict(l *lane, at Clock) {
	d.block(l, "Its work conflicts with another lane's in "+l.work.Conflict.where()+", and its agent has not settled that.", at)
}
