package cli

import (
	"net/url"

	"docket/transport/client"
)

var archivedFlag = flag{name: "archived", kind: switchFlag, query: "archived", help: "list what is archived instead"}

// archiveCommand and unarchiveCommand declare those of one kind of thing, whose routes are under its plural.
func archiveCommand(what string, thing arg, flags ...flag) command {
	return change(command{name: "archive", summary: "Take a " + what + " out of the lists, and make it read-only", args: []arg{thing}, flags: flags},
		"POST /"+what+"s/{}/archive", noBody)
}

func unarchiveCommand(what string, thing arg, flags ...flag) command {
	list := "/" + what + "s"
	if what == "buildout" {
		list = "/board"
	}
	thing.complete = asking(func(c *call) []suggestion {
		return suggestFrom(c, client.Request{Route: list, Query: url.Values{"archived": {"true"}}}, archivedThing.suggestion)
	})
	return change(command{name: "unarchive", summary: "Bring an archived " + what + " back", args: []arg{thing}, flags: flags},
		"POST /"+what+"s/{}/unarchive", noBody)
}

// An archivedThing is what the items of those lists are known by.
type archivedThing struct {
	ID       string `json:"id"`
	Buildout string `json:"buildout_id"`
	Name     string `json:"name"`
	Title    string `json:"title"`
}

func (t archivedThing) suggestion() suggestion {
	return suggestion{t.ID + t.Buildout, t.Name + t.Title}
}

// ifSo is a line of a record that is left out unless it holds.
func ifSo(holds bool) string {
	if holds {
		return "true"
	}
	return ""
}
