package projections

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// A thing is archived if its own row says so, or if its workspace or its project is among the caller's access.Archives.

// archivedColumn is for the table of something that can be archived by itself.
const archivedColumn = `, archived BIGINT NOT NULL DEFAULT 0`

// applyArchiving keeps that column, in the rows of an event's resource.
func applyArchiving(w *projector.Writer, e projector.Event, table string) {
	if archived, does := event.Archiving(e.Body); does {
		w.Exec(`UPDATE `+table+` SET archived = ? WHERE resource = ?`, map[bool]int{true: 1}[archived], e.Resource)
	}
}

// archivesTable has a row for each workspace and project that has ever been archived, with the position of its last change.
var archivesTable = projector.Table{
	Name: "archives", Columns: `resource TEXT PRIMARY KEY, category TEXT NOT NULL, position TEXT NOT NULL, archived BIGINT NOT NULL`, Indexes: []string{"position"},
}

func applyArchives(w *projector.Writer, e projector.Event) {
	if archived, does := event.Archiving(e.Body); does {
		category, _ := e.Subject()
		w.Upsert("{archives}", projector.Row{"resource": e.Resource, "category": category, "position": e.Position, "archived": map[bool]int{true: 1}[archived]},
			`(resource) DO UPDATE SET position = excluded.position, archived = excluded.archived`)
	}
}

// lastArchiving selects the position at which that table last changed.
const lastArchiving = `(SELECT coalesce(max(position), '') FROM {archives})`

// knownArchives are shared by every principal, until the table changes.
type knownArchives struct {
	access.Archives
	changedAt string
}

// archivesAt returns the archives as of some lastArchiving, or later. It reads only if they have changed.
func (v *Views) archivesAt(r projector.Reader, changedAt string) (access.Archives, error) {
	if changedAt == "" {
		return access.Archives{}, nil
	} else if known := v.archives.Load(); known != nil && known.changedAt == changedAt {
		return known.Archives, nil
	}
	var a access.Archives
	err := r.Each(`SELECT resource, category FROM {archives} WHERE archived = 1`, nil, func(row sqldb.Row) error {
		var id, category string
		err := row.Scan(&id, &category)
		if category == access.Workspaces.Name {
			a.Workspaces = append(a.Workspaces, access.WorkspaceID(id))
		} else {
			a.Projects = append(a.Projects, access.ProjectID(id))
		}
		return err
	})
	slices.Sort(a.Workspaces)
	slices.Sort(a.Projects)
	if err == nil {
		v.archives.Store(&knownArchives{a, changedAt})
	}
	return a, err
}

// Archival ends the view of anything that can be archived.
type Archival struct {
	Archived bool `json:"archived,omitzero" doc:"It is archived, or its project or its workspace is."`
}

// A housed view is of something that is archived with its workspace or its project.
type housed interface{ inherit(access.Archives) }

func (a *Archival) also(archived bool) { a.Archived = a.Archived || archived }

func (w *Workspace) inherit(a access.Archives)     { w.also(a.Hold(w.ID, "")) }
func (p *Project) inherit(a access.Archives)       { p.also(a.Hold(p.Workspace, p.ID)) }
func (d *DocumentCover) inherit(a access.Archives) { d.also(a.Hold(d.Workspace, d.Project)) }
func (c *Conversation) inherit(a access.Archives)  { c.also(a.Hold(c.Workspace, "")) }
func (s *Skill) inherit(a access.Archives)         { s.also(a.Hold(s.Workspace, "")) }
func (c *Card) inherit(a access.Archives)          { c.also(a.Hold(c.Workspace, "")) }

// An ArchiveChoice says whether a list is of what is archived. By default it is of what is not.
type ArchiveChoice string

// The other choices.
const (
	OnlyArchived ArchiveChoice = "true"
	ArchivedToo  ArchiveChoice = "all"
)

// An ArchivePage asks for a page of a list from which things leave when they are archived.
type ArchivePage struct {
	Archived ArchiveChoice `query:"archived" enum:"false,true,all" doc:"true lists only what is archived, and all lists both. By default, false."`
	Page
}

// filter holds the rows of a table that has a workspace to the choice. Each of the others is a further way to be archived.
func (c ArchiveChoice) filter(by access.Principal, table string, others ...filter) (f filter) {
	var ways filter
	if in := by.Archives.Workspaces; len(in) > 0 {
		ways = ways.and(table+".workspace || '' IN list(?)", asJSON(in))
	}
	for _, other := range others {
		ways = ways.with(other)
	}
	archived := "(" + cmp.Or(strings.Join(ways.conditions, " OR "), "FALSE") + ")"
	switch {
	case c == OnlyArchived:
		return f.and(archived, ways.args...)
	case c == ArchivedToo || len(ways.conditions) == 0:
		return f
	}
	return f.and("NOT "+archived, ways.args...)
}

func byItself(table string) filter { return filter{}.and(table + ".archived = 1") }

func withItsProject(by access.Principal, column string) (f filter) {
	if len(by.Archives.Projects) > 0 {
		f = f.and(column+" || '' IN list(?)", asJSON(by.Archives.Projects))
	}
	return f
}

// documents holds a table of documents to the choice.
func (c ArchiveChoice) documents(by access.Principal, table string) filter {
	return c.filter(by, table, byItself(table), withItsProject(by, table+".project"))
}

// notArchived is the default choice.
const notArchived ArchiveChoice = ""

// ArchivedWork implements the commands' directory.
func (v *Views) ArchivedWork(ctx context.Context) (jobs []lane.JobID, builds map[buildout.ID][]int, runs []run.ID, err error) {
	var by access.Principal
	by.Archives, err = fetch(ctx, v, v.access.Read, func(r projector.Reader) (access.Archives, error) {
		changedAt, err := scanColumn[string](r, `SELECT `+lastArchiving)
		if err != nil {
			return access.Archives{}, err
		}
		return v.archivesAt(r, changedAt[0])
	})
	if err != nil {
		return nil, nil, nil, err
	}
	if runs, err = v.archivedRuns(ctx, by); err != nil {
		return nil, nil, nil, err
	}
	f := OnlyArchived.filter(by, "t").and(jobIsOpen)
	if jobs, err = column[lane.JobID](ctx, v, v.jobs, `SELECT t.resource FROM {jobs} t`+f.String(), f.args...); err != nil {
		return nil, nil, nil, err
	}
	builds, f = map[buildout.ID][]int{}, OnlyArchived.filter(by, "t", byItself("t")).and("t.stage = ?", buildout.Building)
	building, err := fetch(ctx, v, v.board.Read, func(r projector.Reader) ([]Card, error) { return cards.all(r, f) })
	for _, card := range building {
		builds[card.Buildout] = append(builds[card.Buildout], card.Number)
	}
	return jobs, builds, runs, err
}

// archivedRuns returns the unfinished runs in archived workspaces, conversations and documents, oldest first.
func (v *Views) archivedRuns(ctx context.Context, by access.Principal) ([]run.ID, error) {
	threads, err := column[string](ctx, v, v.runs, `SELECT DISTINCT queue FROM {due}`)
	if err != nil || len(threads) == 0 {
		return nil, err
	}
	f := OnlyArchived.documents(by, "t").and("t.resource IN list(?)", asJSON(threads))
	documents, err := column[string](ctx, v, v.threads, `SELECT t.resource FROM {documents} t`+f.String(), f.args...)
	if err != nil {
		return nil, err
	}
	f = OnlyArchived.filter(by, "t",
		filter{}.and("t.thread || '' IN list(?)", asJSON(documents)),
		filter{}.and("EXISTS (SELECT 1 FROM {conversations} c WHERE c.resource = t.thread AND c.archived = 1)"))
	return column[run.ID](ctx, v, v.runs, `SELECT d.run FROM {due} d JOIN {runs} t ON t.resource = d.run`+f.String()+` ORDER BY d.position`, f.args...)
}
