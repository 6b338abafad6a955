package ui

import (
	"fmt"
	"net/url"
	"strings"

	"docket/domain/folio"
	"docket/transport/api"
)

// A Section is one entry of the navigation. Its value is its address.
type Section string

// The sections.
const (
	Inbox     Section = "/"
	Roster    Section = dashboard + "bots"
	Documents Section = dashboard + "documents"
	Buildouts Section = dashboard + "buildouts"
	Jobs      Section = dashboard + "jobs"
	History   Section = dashboard + "history"
	Settings  Section = dashboard + "settings"
)

// These have no entry of their own, and are reached from the roster and the history.
const (
	Conversations Section = dashboard + "conversations"
	Runs          Section = dashboard + "runs"
)

var navigation = []struct {
	Section
	name string
}{{Inbox, "Inbox"}, {Roster, "Roster"}, {Documents, "Documents"}, {Buildouts, "Buildouts"}, {Jobs, "Jobs"}, {History, "History"}, {Settings, "Settings"}}

// At returns the address of a page in the section.
func (s Section) At(segments ...any) string { return string(s) + join(segments) }

// RunPage returns the address of a run's steps.
func RunPage(id any) string { return Runs.At(id) }

// LanePage returns the address of a lane's work: its diff, its checks and its review.
func LanePage(job, task any) string { return Jobs.At(job, "lanes", task) }

// FolioPage returns the address of a document's canvas, at one folio.
func FolioPage(id folio.ID) string { return Documents.At(id.Document()) + "#folio-" + string(id) }

// VersionPage returns the address of a page about one version of a buildout.
func VersionPage(buildout, number any, rest ...any) string {
	return Buildouts.At(buildout, "versions", number) + join(rest)
}

// API returns a form's data-api: a method, and a route from its segments.
func API(method string, segments ...any) string { return method + " " + api.Prefix + join(segments) }

// join escapes each segment but a slot.
func join(segments []any) string {
	var path strings.Builder
	for _, segment := range segments {
		if field, filled := segment.(Slot); filled {
			path.WriteString("/{" + string(field) + "}")
		} else {
			path.WriteString("/" + url.PathEscape(fmt.Sprint(segment)))
		}
	}
	return path.String()
}

// A Slot is a segment of an address that the script fills in: in data-api from the form's field, and in data-then from the answer's.
type Slot string
