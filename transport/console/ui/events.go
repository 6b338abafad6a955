package ui

import (
	"docket/domain/event"
	"docket/eventstore"
	"docket/projections"
)

// FirstEvent returns the oldest event that matches, and its body or nil.
func (v *Visit) FirstEvent(f projections.EventFilter) (eventstore.Event, event.Event) {
	list, err := v.Views.Events(v.Ctx, v.By, projections.EventQuery{EventFilter: f, Page: projections.Page{Limit: new(1)}})
	if err != nil || len(list.Items) == 0 {
		return eventstore.Event{}, nil
	}
	_, body := Decode(list.Items[0])
	return list.Items[0], body
}

// Decode returns no body for an event that this release cannot read.
func Decode(e eventstore.Event) (event.Category, event.Event) {
	name, _ := e.Subject()
	category, _ := projections.CategoryNamed(name)
	if body, err := category.Decode(e.Type, e.Schema, e.Data); err == nil {
		return category, body
	}
	return category, nil
}
