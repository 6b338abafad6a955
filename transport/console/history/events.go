package history

import (
	"cmp"
	"errors"
	"strings"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/console/ui"
)

// A listing is one page of the history.
type listing struct {
	filter projections.EventFilter
	lines  []line
	next   string
	about  subject // of the filter's stream
	// actors and workspaces fill the filter's menus.
	actors, workspaces []ui.Option
	// newer is how many events have come since a held list's end.
	newer string
	// mistake is what is wrong with the filter. It is said beside the form, so that the rest is not lost.
	mistake string
}

func showEvents(v *ui.Visit) (ui.Page, error) {
	get := func(name string) string { return strings.TrimSpace(v.Query.Get(name)) }
	n, l := narratorFor(v), listing{filter: projections.EventFilter{
		Type: get("type"), Stream: get("stream"), Workspace: access.WorkspaceID(get("workspace_id")), Actor: get("actor"), Correlation: get("correlation"),
		From: projections.Moment(get("from")), To: projections.Moment(get("to")), Order: get("order"),
	}}
	page := v.Newest()
	if l.oldestFirst() {
		page = v.Oldest()
	}
	var list projections.List[eventstore.Event]
	_, err := api.ParseQuery(v.Request, "type", "stream", "workspace_id", "actor", "correlation", "from", "to", "order", "after")
	if err == nil {
		list, err = v.Views.Events(v.Ctx, v.By, projections.EventQuery{EventFilter: l.filter, Page: page})
	}
	if refusal, refused := errors.AsType[*fault.Error](err); refused && refusal.Kind == fault.Invalid {
		l.mistake, err = refusal.Detail, nil
	} else if err == nil && l.held() {
		l.newer, err = countNewer(v, l.filter)
	}
	if err != nil {
		return ui.Page{}, err
	}
	l.lines, l.next, l.actors, l.workspaces = n.lines(list.Items), list.Next, n.actors(l.filter.Actor, list.Items), n.workspaces()
	if l.filter.Stream != "" {
		l.about = n.subject(l.filter.Stream)
	}
	return framed("History", eventsPage(l), "all"), nil
}

// oldestFirst is not the page's default, though it is the API's.
func (l listing) oldestFirst() bool { return l.filter.Order == projections.OldestFirst }

// held reports whether the list ends at a position, and so can never change. A day or a time has hyphens.
func (l listing) held() bool {
	return l.filter.To != "" && !strings.Contains(string(l.filter.To), "-") && l.mistake == ""
}

func countNewer(v *ui.Visit, f projections.EventFilter) (string, error) {
	page := projections.Page{Limit: new(20), After: string(f.To)}
	f.To, f.Order = "", ""
	list, err := v.Views.Events(v.Ctx, v.By, projections.EventQuery{EventFilter: f, Page: page})
	if list.Next != "" {
		return "More than " + ui.Count(len(list.Items), "newer event"), err
	}
	return ui.Count(len(list.Items), "newer event"), err
}

// endingAt returns the address of the list held at a position or, given none, following the log.
func (l listing) endingAt(position eventstore.Position) string {
	l.filter.To = projections.Moment(position)
	return strings.TrimSuffix(ui.History.At()+"?"+l.filter.Query().Encode(), "?")
}

func (l listing) export(format string) string {
	query := l.filter.Query()
	query.Set("format", format)
	return download("events", "export") + "?" + query.Encode()
}

// An explanation is one event, and what led to it.
type explanation struct {
	line
	chain                 []line // first cause first, and the event last
	onBehalfOf, workspace string
}

func showEvent(v *ui.Visit) (ui.Page, error) {
	why, err := v.Views.Why(v.Ctx, v.By, ui.Path[string](v, "id"))
	if err != nil {
		return ui.Page{}, err
	}
	n := narratorFor(v)
	chain := n.lines(why.Items)
	x := explanation{line: chain[len(chain)-1], chain: chain}
	if person := cmp.Or(x.Actor.OnBehalfOf, x.Actor.ID); person != x.Actor.ID {
		x.onBehalfOf = n.who(person)
	}
	if x.WorkspaceID != "" {
		x.workspace = n.subject(access.Workspaces.Stream(x.WorkspaceID)).Text
	}
	// An event never changes, but the names in it and who may see it can.
	return framed(x.Type, explanationPage(x), "roster"), nil
}

// hiddenBefore reports whether the cause of a link in the chain is left out of it.
func (x explanation) hiddenBefore(i int) bool {
	cause := x.chain[i].CausationID
	return cause != "" && (i == 0 || x.chain[i-1].ID != cause)
}
