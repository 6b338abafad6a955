package projections

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/delivery"
	"docket/domain/fault"
)

// The orders of the history.
const (
	OldestFirst = "asc"
	NewestFirst = "desc"
)

// An EventFilter narrows the history, and orders it.
type EventFilter struct {
	Type        string             `query:"type" doc:"A type of event, or a family of them such as version.*."`
	Stream      string             `query:"stream"`
	Workspace   access.WorkspaceID `query:"workspace_id"`
	Actor       string             `query:"actor" doc:"An actor's id."`
	Correlation string             `query:"correlation"`
	From        Moment             `query:"from" doc:"A time, a day or a position, itself included."`
	To          Moment             `query:"to" doc:"A time, a day or a position, itself included."`
	Order       string             `query:"order" enum:"asc,desc" doc:"By default, asc: oldest first."`
}

// Query returns the filter as the API takes it.
func (f EventFilter) Query() url.Values {
	query := url.Values{}
	for name, value := range map[string]string{
		"type": f.Type, "stream": f.Stream, "workspace_id": string(f.Workspace), "actor": f.Actor, "correlation": f.Correlation,
		"from": string(f.From), "to": string(f.To), "order": f.Order,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

var eventTypes = EventTypes()

// EventFamilies returns the wildcards that match several types of event, in order.
func EventFamilies() (families []string) {
	for _, eventType := range eventTypes {
		if family, _, _ := strings.Cut(eventType, "."); len(typesMatching(family+".*")) > 1 {
			families = append(families, family+".*")
		}
	}
	return slices.Compact(families)
}

// typesMatching reads a wildcard as a subscription does.
func typesMatching(pattern string) []string {
	wanted := delivery.Terms{Types: []string{pattern}}
	return slices.DeleteFunc(slices.Clone(eventTypes), func(eventType string) bool { return !wanted.Wants(eventType) })
}

// keys checks the filter, and returns the parts of it that have indexes. A value that no event could ever have is a slip.
func (f EventFilter) keys() (ks keys, _ error) {
	var c fault.Check
	for _, k := range []struct{ name, column, value string }{
		{"stream", "t.stream", f.Stream}, {"correlation", "t.correlation", f.Correlation}, {"actor", "t.actor", f.Actor}, {"workspace_id", "t.workspace", string(f.Workspace)},
	} {
		if c.OptionalLine(k.name, k.value); k.value != "" {
			ks = append(ks, anyKey{{k.column, []string{k.value}}})
		}
	}
	category, id, _ := strings.Cut(f.Stream, "-")
	if _, known := CategoryNamed(category); f.Stream != "" && (id == "" || !known) {
		c.Fail("stream", "is %.100q, which names no stream; give a kind and an id, as in document-ID", f.Stream)
	}
	if types := typesMatching(cmp.Or(f.Type, "*")); len(types) == 0 {
		c.Fail("type", "is %.100q, which matches no type of event; give one such as bot.created, or a family such as version.*", f.Type)
	} else if len(types) < len(eventTypes) {
		ks = append(ks, anyKey{{"t.type", types}})
	}
	fault.OneOf(&c, "order", cmp.Or(f.Order, OldestFirst), OldestFirst, NewestFirst)
	return ks, c.Err()
}
