package buildout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/suite"
	"docket/domain/tool"
)

// A Concern is what a finding is about. Docket raises all but the first itself.
type Concern string

// The concerns.
const (
	Review           Concern = "review"
	ToolAdded        Concern = "tool_added"
	PolicyLoosened   Concern = "policy_loosened"
	ThresholdLowered Concern = "threshold_lowered"
	CaseDropped      Concern = "case_dropped"
	NoAbuseCase      Concern = "no_abuse_case"
)

// A Finding is something that a person must look into before a version is published.
type Finding struct {
	ID       string  `json:"id"`
	Kind     Concern `json:"kind" enum:"review,tool_added,policy_loosened,threshold_lowered,case_dropped,no_abuse_case"`
	Text     string  `json:"text"`
	Resolved bool    `json:"resolved,omitzero"`
	Note     string  `json:"note,omitempty"`
}

const (
	maxFindings    = 500
	maxFindingText = 4 << 10
)

func (v Version) finding(id string) int {
	return slices.IndexFunc(v.findings, func(f Finding) bool { return f.ID == id })
}

// OpenFinding is for any builder, until the version is published. It returns the finding's id.
func (b *Buildout) OpenFinding(by access.Principal, number int, text string) (string, []event.Event, error) {
	v, err := b.buildable(by, number, QA, Building, Planning)
	if err != nil {
		return "", nil, err
	}
	var c fault.Check
	c.Required("text", text)
	if c.Size("text", len(text), maxFindingText); len(v.findings) >= maxFindings {
		c.Fail("text", "would be one finding more than the %d that a version holds", maxFindings)
	}
	if err := c.Err(); err != nil {
		return "", nil, err
	}
	id := strconv.Itoa(len(v.findings) + 1)
	return id, []event.Event{FindingOpened{About: About{number}, Finding: Finding{ID: id, Kind: Review, Text: text}}}, nil
}

// ResolveFinding is for any builder.
func (b *Buildout) ResolveFinding(by access.Principal, number int, id, note string) ([]event.Event, error) {
	v, err := b.buildable(by, number)
	if err != nil {
		return nil, err
	}
	i := v.finding(id)
	if i < 0 {
		return nil, fault.NotFound("finding")
	}
	var c fault.Check
	if c.Size("note", len(note), maxFindingText); c.Err() != nil || v.findings[i].Resolved {
		return nil, c.Err()
	}
	return []event.Event{FindingResolved{About: About{number}, ID: id, Note: note}}, nil
}

// unopened returns the findings that Docket has against a version, given a baseline, and has not opened yet.
func (v Version) unopened(baseline Version) (events []event.Event) {
	for _, f := range concerns(baseline, v.Bundle) {
		if !slices.ContainsFunc(v.findings, func(had Finding) bool { return had.Kind == f.Kind && had.Text == f.Text }) {
			f.ID = strconv.Itoa(len(v.findings) + len(events) + 1)
			events = append(events, FindingOpened{About: About{v.Number}, Finding: f})
		}
	}
	return events
}

// concerns compares a bundle with what is published. The first version to be published is held only to having an abuse case.
func concerns(baseline Version, now Bundle) (found []Finding) {
	note := func(kind Concern, subjects []string, format string) {
		if len(subjects) > 0 {
			found = append(found, Finding{Kind: kind, Text: fmt.Sprintf(format, baseline.Number, len(subjects), clip(strings.Join(subjects, ", ")))})
		}
	}
	if !slices.ContainsFunc(now.Evals, func(c suite.Case) bool { return c.Metadata.Kind == suite.Abuse && len(c.Assert) > 0 }) {
		found = append(found, Finding{Kind: NoAbuseCase, Text: "The suite has no abuse case that asserts anything."})
	}
	if baseline.Number == 0 {
		return found
	}
	before := baseline.Bundle
	var added, loosened, dropped []string
	for _, t := range now.Manifest.Tools {
		if was, had := before.Manifest.Tool(t.Name); !had {
			added = append(added, t.Name)
		} else if t.Demands().Approvals() < was.Demands().Approvals() {
			loosened = append(loosened, fmt.Sprintf("%s, from %s to %s", t.Name, was.Demands(), t.Demands()))
		}
	}
	for _, was := range before.Body.Steps {
		same := func(s Step) bool {
			return s.ID == was.ID && s.Type == HumanStep && (s.When == "" || s.When == was.When)
		}
		if was.Type == HumanStep && !slices.ContainsFunc(now.Body.Steps, same) {
			loosened = append(loosened, fmt.Sprintf("the human step %s is gone or has a new condition", was.ID))
		}
	}
	// A blocking case could be gutted under its old name, so any change to one counts as dropping it.
	kept, whole := map[string]int{}, map[string]bool{}
	for _, c := range now.Evals {
		kept[caseName(c)]++
		whole[tool.Digest(c)] = true
	}
	for _, c := range before.Evals {
		name := caseName(c)
		if kept[name]--; kept[name] < 0 || c.Blocks() && !whole[tool.Digest(c)] {
			dropped = append(dropped, strconv.Quote(name))
		}
	}
	note(ToolAdded, added, "Since version %d, tools are added (%d): %s.")
	note(PolicyLoosened, loosened, "Since version %d, policies are looser (%d): %s.")
	note(CaseDropped, dropped, "Since version %d, cases are dropped, or blocked release and are changed (%d): %s.")
	if was, is := before.Manifest.PassMark(), now.Manifest.PassMark(); is < was {
		found = append(found, Finding{Kind: ThresholdLowered, Text: fmt.Sprintf("Since version %d, the threshold is lowered from %v to %v.", baseline.Number, was, is)})
	}
	return found
}

// caseName tells a case from the others across versions: by its description or, if it has none, its input.
func caseName(c suite.Case) string { return cmp.Or(c.Description, "vars "+tool.Digest(c.Input())[:19]) }
