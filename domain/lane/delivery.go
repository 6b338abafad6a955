package lane

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/run"
)

const (
	// MaxArtifacts is how many files one receipt may come with.
	MaxArtifacts = 1000
	// maxCheckRounds is how often failed checks may send a lane back.
	maxCheckRounds = 2
	// These bound, in bytes, what is kept of the output of all of a commit's checks, and of a conflict's hunks.
	maxOutputs, maxHunks = 64 << 10, 32 << 10
	maxConflictPaths     = 100
)

var commitShape = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (id Commit) check(c *fault.Check, field string) {
	if c.Required(field, string(id)) && !commitShape.MatchString(string(id)) {
		c.Fail(field, "must be the full id of a commit, in lower-case hexadecimal")
	}
}

// Files returns those that a delivery names.
func (w Delivery) Files() []file.Ref {
	refs := []file.Ref{w.Bundle, w.Diff}
	for _, a := range w.Artifacts {
		refs = append(refs, a.Ref)
	}
	return slices.DeleteFunc(refs, func(r file.Ref) bool { return r == file.Ref{} })
}

// sound says that nothing that the host found stands in the work's way.
func (w Delivery) sound() bool { return w.Conflict == nil && len(failed(w.Checks)) == 0 }

func failed(checks []CheckResult) []CheckResult {
	return slices.DeleteFunc(slices.Clone(checks), func(c CheckResult) bool { return c.Passed })
}

// admit returns what is kept of the work that came with a receipt. Its refusal is the host's fault, and not the agent's.
func (j *Job) admit(l *lane, w Delivery, status Status) (Delivery, error) {
	var c fault.Check
	switch {
	case !j.commits(l) && (w.Revision != Revision{} || w.Conflict != nil):
		c.Fail("work", "has a commit or a conflict, and this lane is in no repository")
	case j.commits(l) && w.Conflict == nil:
		j.checkRevision(&c, "work.", w.Revision)
	}
	if status == OK && w.Conflict == nil {
		requireChecks(&c, "work.checks", w.Checks, l.Checks)
	}
	if len(w.Artifacts) > MaxArtifacts {
		c.Fail("work.artifacts", "has %d; give at most %d", len(w.Artifacts), MaxArtifacts)
	}
	for i, a := range w.Artifacts {
		if clean, inside := ArtifactPath(a.Path); !inside || clean != a.Path || a.Digest == "" {
			c.Fail(fmt.Sprintf("work.artifacts[%d]", i), "must have a digest, and a clean relative path inside the work folder")
		}
	}
	w.Checks, w.Conflict = keptChecks(w.Checks), w.Conflict.kept()
	return w, c.Err()
}

func (j *Job) checkRevision(c *fault.Check, at string, r Revision) {
	if r.Commit.check(c, at+"commit"); j.base == "" {
		c.Fail(at+"commit", "comes before the job's base has been pinned")
	}
}

// requireChecks wants one result for each check that was asked for, and no other. Once one has failed, the rest may be left out.
func requireChecks(c *fault.Check, field string, results []CheckResult, asked []CheckName) {
	for i, r := range results {
		if !slices.Contains(asked, r.Name) || slices.ContainsFunc(results[:i], func(other CheckResult) bool { return other.Name == r.Name }) {
			c.Fail(field, "has a result for %.100q that was not asked for", r.Name)
			return
		}
	}
	for _, name := range asked {
		if len(failed(results)) == 0 && !slices.ContainsFunc(results, func(r CheckResult) bool { return r.Name == name }) {
			c.Fail(field, "lacks the result of %s", name)
		}
	}
}

func keptChecks(checks []CheckResult) []CheckResult {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Output = ending(checks[i].Output, maxOutputs/max(len(checks), 4))
	}
	return checks
}

// ending returns the last bytes of some output, which is where a program says what went wrong.
func ending(output string, size int) string {
	return run.Storable(strings.ToValidUTF8(output[max(len(output)-size, 0):], ""))
}

func (c *Conflict) kept() *Conflict {
	if c == nil {
		return nil
	}
	kept := &Conflict{Hunks: run.Storable(run.Shorten(c.Hunks, maxHunks))}
	for _, path := range c.Paths[:min(len(c.Paths), maxConflictPaths)] {
		kept.Paths = append(kept.Paths, run.Storable(run.Shorten(path, 512)))
	}
	return kept
}

// failChecks sends a lane back with the output of the checks that failed on some commit, unless it cannot mend them.
func (d *draft) failChecks(l *lane, checks []CheckResult, on string) {
	final, room, framed := l.Permission == Deny || l.failedChecks > maxCheckRounds, maxFeedback, "<output>\n%s\n</output>"
	if final { // this is for a person
		room, framed = maxDetail, "%s"
	}
	room = room * 3 / 4 / len(checks)
	var told []string
	for _, c := range checks {
		told = append(told, fmt.Sprintf("The check %s failed on %s. The end of its output:\n\n"+framed, c.Name, on, ending(c.Output, room)))
	}
	if why := strings.Join(told, "\n\n"); final {
		d.fail(l, CheckFailed, why)
	} else {
		d.queue(l, Work, why)
	}
}
