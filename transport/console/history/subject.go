package history

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/prose"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/console/ui"
)

// A subject is what a stream is about. It has no URL if it has no page, or no longer has one.
type subject struct {
	kind string
	ui.Link
}

// A line is an event as a person reads it.
type line struct {
	eventstore.Event
	sentence, who string
	about         subject
}

// A narrator names things for one visit, looking each up once. What it cannot look up goes by the end of its id.
type narrator struct {
	*ui.Visit
	subjects map[string]subject
}

func narratorFor(v *ui.Visit) narrator { return narrator{v, map[string]subject{}} }

func (n narrator) lines(events []eventstore.Event) (lines []line) {
	for _, e := range events {
		l := line{e, n.sentence(e), n.who(e.Actor.ID), n.subject(e.Stream)}
		l.about.URL = within(l.about.URL, e)
		lines = append(lines, l)
	}
	return lines
}

// sentence falls back on the type of an event that this release cannot read, which the history must still show.
func (n narrator) sentence(e eventstore.Event) string {
	if e.Type == eventstore.Tombstone {
		return "Erased it"
	} else if e.Erased {
		return "What this event said has been erased"
	} else if category, body := ui.Decode(e); body != nil {
		return category.Sentence(body, n.who)
	}
	return e.Type
}

// within leads on from a subject's page to the version or the folio that an event names.
func within(page string, e eventstore.Event) string {
	category, id := e.Subject()
	var part struct {
		Number int    `json:"number"`
		Folio  string `json:"folio_id"`
		Anchor string `json:"anchor_id"`
	}
	switch {
	case page == "" || category != buildout.Buildouts.Name && category != folio.Documents.Name || json.Unmarshal(e.Data, &part) != nil:
		return page
	case part.Number > 0:
		return ui.VersionPage(buildout.ID(id), part.Number)
	case part.Folio+part.Anchor != "":
		return page + "#folio-" + cmp.Or(part.Folio, part.Anchor)
	}
	return page
}

// who also knows retired coworkers, and buildouts, which act in their own evals.
func (n narrator) who(id string) string {
	name := n.Name(id)
	for _, category := range []event.Category{buildout.Buildouts, roster.Bots} {
		if name == ui.Short(id) {
			name = n.subject(category.Stream(id)).Text
		}
	}
	return ui.Excerpt(name)
}

func (n narrator) subject(stream string) subject {
	s, known := n.subjects[stream]
	if !known {
		category, id, _ := strings.Cut(stream, "-")
		name, page := n.lookUp(category, id)
		s = subject{kindOf(category), ui.Link{Text: cmp.Or(ui.Excerpt(name), ui.Short(cmp.Or(id, stream))), URL: page}}
		n.subjects[stream] = s
	}
	return s
}

func kindOf(category string) string {
	switch category {
	case roster.Bots.Name:
		return "coworker"
	case file.Catalogs.Name:
		return "list of files"
	}
	return category
}

func (n narrator) lookUp(category, id string) (name, page string) {
	switch category {
	case roster.Bots.Name:
		if bot, err := n.Views.Bot(n.Ctx, n.By, roster.BotID(id)); err == nil {
			return bot.Name, ui.Roster.At(id)
		}
	case folio.Documents.Name:
		if document, err := n.Views.DocumentCover(n.Ctx, n.By, folio.DocumentID(id)); err == nil {
			return document.Title, ui.Documents.At(id)
		}
	case buildout.Buildouts.Name:
		if first, err := n.Views.Version(n.Ctx, n.By, buildout.ID(id), 1); err == nil {
			return first.Name, ui.VersionPage(first.Buildout, 1)
		}
	case access.Workspaces.Name:
		if workspace, err := n.Views.Workspace(n.Ctx, n.By, access.WorkspaceID(id)); err == nil {
			return workspace.Name, ui.Settings.At("members")
		}
	case access.Projects.Name:
		if project, err := n.Views.Project(n.Ctx, n.By, access.ProjectID(id)); err == nil {
			return project.Name, ui.Documents.At()
		}
	case access.People.Name:
		return n.Name(id), n.forAdmins(ui.Settings.At("people"))
	case access.Deployments.Name:
		return access.System.Name, ""
	case access.Audits.Name:
		return "of reading", ""
	case tool.Connectors.Name:
		return id, n.forAdmins(ui.Settings.At("connectors"))
	case roster.Skills.Name:
		_, slug, _ := strings.Cut(id, ".")
		return slug, ""
	}
	if name, page = n.asFounded(category, id); n.By.Auditor {
		page = "" // they see its events, and not always the thing
	}
	return name, page
}

func (n narrator) forAdmins(page string) string {
	if !n.By.Admin {
		return ""
	}
	return page
}

// asFounded names a thing by its first event, which is cheaper than a whole run or job, and outlasts a retirement.
func (n narrator) asFounded(category, id string) (name, page string) {
	_, first := n.FirstEvent(projections.EventFilter{Stream: category + "-" + id})
	switch e := first.(type) {
	case roster.BotCreated:
		return e.Name, ""
	case roster.ConfigurationChanged: // it was made private, and the visitor sees it from later on
		return e.Profile.Name, ""
	case folio.DocumentCreated:
		return e.Title, ""
	case access.WorkspaceCreated:
		return e.Name, ""
	case access.ProjectCreated:
		return e.Name, ""
	case lane.HostRegistered:
		return e.Name, ui.Jobs.At("hosts")
	case lane.Submitted:
		return e.Objective, ui.Jobs.At(id)
	case access.TokenIssued:
		return cmp.Or(e.Name, "of "+n.who(e.Holder.ID)), ""
	case run.ConversationStarted:
		return "with " + n.who(string(e.Bot)), ui.Conversations.At(id)
	case run.Opened:
		return n.purpose(e.Ticket), ui.RunPage(id)
	}
	return "", ""
}

// purpose says in a few words what a run is for.
func (n narrator) purpose(t run.Ticket) string {
	switch t.Kind() {
	case run.TrialRun:
		return fmt.Sprintf("Case %d of %s, version %d", t.Trial.Case+1, n.who(string(t.Bot)), t.Trial.Number)
	case run.LaneRun:
		return "Lane " + t.Lane.Task + " of " + prose.Quoted(n.subject(lane.Jobs.Stream(t.Lane.Job)).Text)
	default:
		return cmp.Or(ui.Excerpt(t.Text), ui.Excerpt(string(t.Input)), ui.Short(string(t.ID)))
	}
}
