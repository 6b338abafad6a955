// Package cast fills a deployment with people and coworkers for a test to act as.
package cast

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/harness"
)

// An Actor is a person or a coworker, with a token.
type Actor struct {
	*harness.Client
	ID, TokenID string
}

// A Cast is one workspace with a person in each role, and an outsider who owns another.
type Cast struct {
	Node                                    *harness.Node
	Admin, Owner, Builder, Viewer, Outsider Actor
	Workspace, Elsewhere                    string
}

// New starts a node, and adds the people.
func New(t *testing.T, d *harness.Deployment, flags ...string) *Cast {
	t.Helper()
	c := &Cast{Node: d.Start(t, flags...)}
	c.Admin = Actor{Client: c.Node.Admin()}
	c.Admin.ID, c.Workspace = c.Admin.Get("/me").ID(), c.Admin.Get("/workspaces").Str("items.0.id")
	c.Owner, c.Builder, c.Viewer = c.Member(c.Workspace, "owner"), c.Member(c.Workspace, "builder"), c.Member(c.Workspace, "viewer")
	c.Elsewhere = c.Admin.Post("/workspaces", harness.Obj{"name": "Elsewhere"}).ID()
	c.Outsider = c.Member(c.Elsewhere, "owner")
	c.Leave(c.Elsewhere, c.Admin)
	return c
}

// Member returns a new person who has a role in a workspace.
func (c *Cast) Member(workspace, role string) Actor {
	id := c.Admin.Post("/people", harness.Obj{"name": "Test " + role}).ID()
	c.Admin.Do(http.MethodPut, "/workspaces/"+workspace+"/members/"+id, harness.Obj{"role": role}).OK()
	return c.SignIn("/people/", id)
}

// Leave takes someone out of a workspace.
func (c *Cast) Leave(workspace string, a Actor) {
	c.Admin.Do(http.MethodDelete, "/workspaces/"+workspace+"/members/"+a.ID, nil).OK()
}

// SignIn issues a token to a member of "/people/" or "/bots/".
func (c *Cast) SignIn(collection, id string) Actor {
	issued := c.Admin.Post(collection+id+"/tokens", harness.Obj{})
	return Actor{c.Node.As(issued.Str("token")), id, issued.ID()}
}

// Coworker returns a new private coworker that is granted some folios.
func (c *Cast) Coworker(owner Actor, folios ...string) Actor {
	id := owner.Post("/bots", BotProfile("private")).ID()
	for _, folio := range folios {
		owner.Post("/bots/"+id+"/grants", harness.Obj{"kind": "folio", "ref": folio})
	}
	return c.SignIn("/bots/", id)
}

// Head returns the position of the log's last event.
func (c *Cast) Head() string { return c.Admin.Get("/workspaces").Str("position") }

// Restart kills the cast's node, lets something happen on another address, and starts it again on the same one.
func (c *Cast) Restart(t *testing.T, d *harness.Deployment, meanwhile func(*harness.Node)) {
	t.Helper()
	c.Node.Kill()
	away := d.Start(t)
	meanwhile(away)
	away.Kill()
	c.Node = d.Start(t, "--listen", strings.TrimPrefix(c.Node.URL, "http://"))
}

// StruckToken is what stands where a token was taken out of a text.
const StruckToken = "[Docket token removed]"
