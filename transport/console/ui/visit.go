package ui

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/projections"
)

// A Visit is one person's request for a page.
type Visit struct {
	Sources
	Request *http.Request
	Ctx     context.Context // the request's, from which a component gets the visit
	By      access.Principal
	Query   url.Values

	names map[string]string
	held  map[string]int // the revisions of the pieces that the browser has, with their places
}

type visitKey struct{}

// From returns the visit for which a component is being rendered.
func From(ctx context.Context) *Visit { return ctx.Value(visitKey{}).(*Visit) }

// Path returns a path parameter as a typed id.
func Path[ID ~string](v *Visit, name string) ID { return ID(v.Request.PathValue(name)) }

// pageSize is how many items a page lists.
const pageSize = 50

// Oldest asks for the part of a list that the address names.
func (v *Visit) Oldest() projections.Page {
	return projections.Page{Limit: new(pageSize), After: v.Query.Get("after")}
}

// Newest is Oldest from the other end.
func (v *Visit) Newest() projections.Page {
	page := v.Oldest()
	page.Backward = true
	return page
}

// Everything asks for as much of a list as one query gives, for a menu.
func Everything() projections.Page { return projections.Page{Limit: new(1000)} }

// With returns the page's own address with one parameter changed or, if the value is empty, left out.
func (v *Visit) With(name, value string) string {
	query := maps.Clone(v.Query)
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return (&url.URL{Path: v.Request.URL.Path, RawQuery: query.Encode()}).String()
}

// Writes reports whether the visitor may change anything at all.
func (v *Visit) Writes() bool { return v.By.RequireWriter() == nil }

// Builds reports whether the visitor may change things in a workspace or, with none named, in any.
// It only spares them a button that would be refused: the API decides.
func (v *Visit) Builds(in access.WorkspaceID) bool {
	return v.Writes() && !v.By.Archives.Hold(in, "") && (v.By.Holds(access.Builder, in) || in == "" && len(v.By.BuildsIn()) > 0)
}

// Name returns what the visitor may know a person, a coworker or a host as. Failing that, it is the end of the id.
func (v *Visit) Name(id string) string {
	if id == "" || id == access.System.ID {
		return access.System.Name
	}
	if v.names[id] == "" {
		// A name that cannot be had just now is no reason to lose the page.
		name, _ := v.Views.Colleague(v.Ctx, v.By, access.PersonID(id))
		if name == "" {
			bot, _ := v.Views.Bot(v.Ctx, v.By, roster.BotID(id))
			host, _ := v.Views.Host(v.Ctx, v.By, lane.HostID(id))
			name = cmp.Or(bot.Name, host.Name)
		}
		if name == "" { // a host that has been retired is in no list
			_, first := v.FirstEvent(projections.EventFilter{Stream: lane.Hosts.Stream(id)})
			registered, _ := first.(lane.HostRegistered)
			name = cmp.Or(registered.Name, Short(id))
		}
		v.names[id] = name
	}
	return v.names[id]
}

// WorkspaceName returns a workspace's name, or nothing.
func (v *Visit) WorkspaceName(id access.WorkspaceID) string {
	w, _ := v.Views.Workspace(v.Ctx, v.By, id) // a name is no reason to lose the page
	return w.Name
}

// Short returns the end of an id or a hash, which is the part that tells it from its neighbours.
func Short(id string) string {
	if letters := []rune(id); len(letters) > 12 {
		return "…" + string(letters[len(letters)-8:])
	}
	return id
}

// workspaces returns those in which the visitor can make something.
func (v *Visit) workspaces() []projections.Workspace {
	list, _ := v.Views.Workspaces(v.Ctx, v.By, Everything()) // with none, the API asks for one
	return slices.DeleteFunc(list.Items, func(w projections.Workspace) bool { return !v.Builds(w.ID) })
}

// Absent reports whether a query failed only because its subject is gone, or hidden from the visitor.
func Absent(err error) bool {
	refusal, refused := errors.AsType[*fault.Error](err)
	return refused && refusal.Kind == fault.Missing
}
