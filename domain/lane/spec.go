package lane

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/roster"
)

// The limits of a job.
const (
	MaxLanes      = 100
	MaxChecks     = 32
	maxBase       = 255
	maxDepends    = 32
	maxRework     = 5
	maxTimeout    = 24 * 60 * 60
	usualRework   = 2
	usualTimeout  = 60 * 60
	maxJobPrompts = 512 << 10 // bytes, together
)

type (
	// A JobID identifies a job.
	JobID string
	// A TaskID names a lane within its job.
	TaskID string
	// A Specialist names who works on a lane: a role or, on Docket's own runtime, a coworker's id.
	Specialist string
	// A HostID identifies a host.
	HostID string
)

// A Spec is a job as it is submitted.
type Spec struct {
	Objective  string             `json:"objective"`
	Notes      string             `json:"notes,omitempty" doc:"What every lane should know."`
	Host       HostID             `json:"host_id,omitempty" doc:"By default the router chooses. docket is Docket's own runtime."`
	Workspace  access.WorkspaceID `json:"workspace_id,omitempty" doc:"May be left out by a caller who belongs to only one."`
	Repository RepositoryName     `json:"repository,omitempty" doc:"One that a host advertises, by its name or its address. By default, the host's work folder."`
	Base       string             `json:"base,omitempty" doc:"The commit or branch that the work starts from. By default, the host's HEAD."`
	Lanes      []Task             `json:"lanes" required:"false" doc:"Without any, a lead agent proposes them."`
}

// A Task is what one lane is to do.
type Task struct {
	ID             TaskID      `json:"task_id"`
	Specialist     Specialist  `json:"specialist"`
	Tier           roster.Tier `json:"tier" required:"false" enum:"cheap,mid,powerful" doc:"By default, mid."`
	Prompt         string      `json:"prompt"`
	DependsOn      []TaskID    `json:"depends_on,omitempty"`
	Permission     Permission  `json:"permission,omitempty" enum:"deny,ask,allow" doc:"What happens when the agent wants to change something. By default, allow."`
	TimeoutSeconds int         `json:"timeout_seconds,omitzero" doc:"Of each attempt. By default, an hour."`
	Checks         []CheckName `json:"checks,omitempty" doc:"Those of the host's that its work must pass."`
	Review         *Reviewer   `json:"review,omitzero"`
}

// A Reviewer is who must pass a lane's receipt: one of a person, a coworker and a host.
type Reviewer struct {
	Person    access.PersonID `json:"person_id,omitempty"`
	Bot       roster.BotID    `json:"bot_id,omitempty"`
	Host      HostID          `json:"host_id,omitempty"`
	Tier      roster.Tier     `json:"tier,omitempty" enum:"cheap,mid,powerful" doc:"By default, the lane's."`
	MaxRework *int            `json:"max_rework,omitzero" doc:"How often the lane may be sent back, from 0 to 5. By default, 2."`
}

// ParseSpec reads a job from YAML or JSON.
func ParseSpec(file []byte) (spec Spec, err error) {
	err = input.YAMLFile(file, &spec)
	return spec, err
}

// nameShape suits a file's name on every system, and a pane's title.
var nameShape = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// baseShape leaves out what git would take for an option, a range, a path or a search.
var baseShape = regexp.MustCompile(`^[^-+^~/.\pZ\pC:?*[\\{][^\pZ\pC:?*[\\{]*$`)

// Valid reports whether a host may give a check this name.
func (n CheckName) Valid() bool { return nameShape.MatchString(string(n)) }

func checkNames(c *fault.Check, field string, names []CheckName) {
	if len(names) > MaxChecks {
		c.Fail(field, "names %d checks; name at most %d", len(names), MaxChecks)
		return
	}
	for i, name := range names {
		if !name.Valid() {
			c.Fail(field, "has %.100q; a check's name is at most 64 letters, digits and . _ -", name)
		} else if slices.Contains(names[:i], name) {
			c.Fail(field, "names %s twice", name)
		}
	}
}

// Complete checks a job, and fills in its defaults.
func (s Spec) Complete() (Spec, error) {
	var c fault.Check
	c.Required("objective", s.Objective)
	c.Prose("objective", s.Objective)
	c.Prose("notes", s.Notes)
	if given := s.Repository; given != "" { // which may hold a password, and so is never repeated
		if s.Repository = given.Canonical(); s.Repository == "" || len(given) > maxRepositoryName {
			c.Fail("repository", "must be a name that a host advertises, such as github.com/acme/shop, or the address of its origin")
		}
	}
	if s.Base != "" && (len(s.Base) > maxBase || !baseShape.MatchString(s.Base) || strings.Contains(s.Base, "..")) {
		c.Fail("base", "must be one commit, branch or tag, such as main or v1.2~1, of at most %d bytes", maxBase)
	}
	if len(s.Lanes) > MaxLanes {
		c.Fail("lanes", "has %d; a job has at most %d", len(s.Lanes), MaxLanes)
		return s, c.Err()
	}
	s.Lanes = slices.Clone(s.Lanes)
	size, taken := 0, map[string]TaskID{}
	for i := range s.Lanes {
		t, at := &s.Lanes[i], fmt.Sprintf("lanes[%d].", i)
		t.complete(&c, at)
		size += len(t.Prompt)
		// Some file systems ignore case.
		for _, name := range []string{string(t.ID), HandoffPath(t.Specialist, t.ID)} {
			if other, twice := taken[strings.ToLower(name)]; twice {
				c.Fail(at+"task_id", "cannot be told from %q, or their receipts' files could not; rename one", other)
				break
			}
			taken[strings.ToLower(name)] = t.ID
		}
		for _, needed := range t.DependsOn {
			if s.index(needed) < 0 {
				c.Fail(at+"depends_on", "names %.100q, which is no lane of this job", needed)
			}
		}
	}
	c.Size("lanes", size, maxJobPrompts)
	if c.Err() == nil {
		if cycle := s.cycle(); cycle != nil {
			c.Fail(fmt.Sprintf("lanes[%d].depends_on", s.index(TaskID(cycle[0]))), "makes a cycle: %s", strings.Join(cycle, " -> "))
		}
	}
	return s, c.Err()
}

func (t *Task) complete(c *fault.Check, at string) {
	t.Tier, t.Permission, t.TimeoutSeconds = cmp.Or(t.Tier, roster.Mid), cmp.Or(t.Permission, Allow), cmp.Or(t.TimeoutSeconds, usualTimeout)
	for _, name := range [][2]string{{"task_id", string(t.ID)}, {"specialist", string(t.Specialist)}} {
		if c.Required(at+name[0], name[1]) && !nameShape.MatchString(name[1]) {
			c.Fail(at+name[0], "must be at most 64 letters, digits and . _ -, beginning with a letter or a digit, as it names a file")
		}
	}
	fault.OneOf(c, at+"tier", t.Tier, roster.Tiers...)
	fault.OneOf(c, at+"permission", t.Permission, AllPermissions...)
	c.Required(at+"prompt", t.Prompt)
	c.Prose(at+"prompt", t.Prompt)
	if t.TimeoutSeconds < 1 || t.TimeoutSeconds > maxTimeout {
		c.Fail(at+"timeout_seconds", "must be from 1 to %d", maxTimeout)
	}
	if len(t.DependsOn) > maxDepends {
		c.Fail(at+"depends_on", "names %d lanes; name at most %d", len(t.DependsOn), maxDepends)
		t.DependsOn = nil
	}
	checkNames(c, at+"checks", t.Checks)
	if t.Review == nil {
		return
	}
	r := *t.Review
	r.Tier, r.MaxRework, t.Review = cmp.Or(r.Tier, t.Tier), cmp.Or(r.MaxRework, new(usualRework)), &r
	if named := slices.DeleteFunc([]string{string(r.Person), string(r.Bot), string(r.Host)}, func(id string) bool { return id == "" }); len(named) != 1 {
		c.Fail(at+"review", "must name exactly one of person_id, bot_id and host_id")
	}
	fault.OneOf(c, at+"review.tier", r.Tier, roster.Tiers...)
	if *r.MaxRework < 0 || *r.MaxRework > maxRework {
		c.Fail(at+"review.max_rework", "must be from 0 to %d", maxRework)
	}
}

func (s Spec) index(id TaskID) int {
	return slices.IndexFunc(s.Lanes, func(t Task) bool { return t.ID == id })
}

// cycle returns lanes that wait for each other, with the first again at the end, or nil.
func (s Spec) cycle() []string {
	cleared := map[TaskID]bool{}
	var visit func(trail []string, id TaskID) []string
	visit = func(trail []string, id TaskID) []string {
		if i := slices.Index(trail, string(id)); i >= 0 {
			return append(trail[i:], string(id))
		}
		if !cleared[id] {
			for _, needed := range s.Lanes[s.index(id)].DependsOn {
				if cycle := visit(append(trail, string(id)), needed); cycle != nil {
					return cycle
				}
			}
		}
		cleared[id] = true
		return nil
	}
	for _, t := range s.Lanes {
		if cycle := visit(nil, t.ID); cycle != nil {
			return cycle
		}
	}
	return nil
}
