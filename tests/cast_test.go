package tests

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
)

// An actor is a person or a coworker, with a token.
type actor struct {
	*harness.Client
	id, tokenID string
}

// A cast is one workspace with a person in each role, and an outsider who owns another.
type cast struct {
	node                                    *harness.Node
	admin, owner, builder, viewer, outsider actor
	workspace, elsewhere                    string
}

func newCast(t *testing.T, d *harness.Deployment, flags ...string) *cast {
	t.Helper()
	c := &cast{node: d.Start(t, flags...)}
	c.admin = actor{Client: c.node.Admin()}
	c.admin.id, c.workspace = c.admin.Get("/me").ID(), c.admin.Get("/workspaces").Str("items.0.id")
	c.owner, c.builder, c.viewer = c.member(c.workspace, "owner"), c.member(c.workspace, "builder"), c.member(c.workspace, "viewer")
	c.elsewhere = c.admin.Post("/workspaces", harness.Obj{"name": "Elsewhere"}).ID()
	c.outsider = c.member(c.elsewhere, "owner")
	c.leave(c.elsewhere, c.admin)
	return c
}

func (c *cast) member(workspace, role string) actor {
	id := c.admin.Post("/people", harness.Obj{"name": "Test " + role}).ID()
	c.admin.Do(http.MethodPut, "/workspaces/"+workspace+"/members/"+id, harness.Obj{"role": role}).OK()
	return c.signIn("/people/", id)
}

func (c *cast) leave(workspace string, a actor) {
	c.admin.Do(http.MethodDelete, "/workspaces/"+workspace+"/members/"+a.id, nil).OK()
}

func (c *cast) signIn(collection, id string) actor {
	issued := c.admin.Post(collection+id+"/tokens", harness.Obj{})
	return actor{c.node.As(issued.Str("token")), id, issued.ID()}
}

// coworker returns a new private coworker that is granted some folios.
func (c *cast) coworker(owner actor, folios ...string) actor {
	id := owner.Post("/bots", botProfile("private")).ID()
	for _, folio := range folios {
		owner.Post("/bots/"+id+"/grants", harness.Obj{"kind": "folio", "ref": folio})
	}
	return c.signIn("/bots/", id)
}

// head returns the position of the log's last event.
func (c *cast) head() string { return c.admin.Get("/workspaces").Str("position") }

func botProfile(visibility string) harness.Obj {
	return harness.Obj{"name": "Scout", "title": "Researcher", "role_description": "Finds sources.", "visibility": visibility}
}

// A lease is a small document: a module of a content block and a data block, then a module of one content block.
type lease struct{ id, path, root, rent, due, figures, repairs, roof string }

func newLease(by actor) (l lease) {
	l.id = by.Post("/documents", harness.Obj{"title": "Lease"}).ID()
	l.path = "/documents/" + l.id
	l.root = by.Get(l.path).Str("folios.0.id")
	l.rent = l.change(by, harness.Obj{"op": "insert", "parent_id": l.root, "kind": "module", "name": "Rent", "children": []harness.Obj{
		{"kind": "content", "name": "Due", "text": "Rent is due within 30 days."},
		{"kind": "data", "name": "Figures", "fields": harness.Obj{"amount": 900, "currency": "EUR", "deposit": true}},
	}}).ID()
	l.repairs = l.change(by, harness.Obj{"op": "insert", "after_id": l.rent, "kind": "module", "name": "Repairs", "children": []harness.Obj{
		{"kind": "content", "name": "Roof", "text": "The landlord mends the roof."},
	}}).ID()
	ids := harness.Column(by.Get(l.path).List("folios"), "id")
	l.due, l.figures, l.roof = ids[2], ids[3], ids[5]
	return l
}

func (l lease) change(by actor, change harness.Obj) harness.Reply {
	by.T.Helper()
	return by.Post(l.path+"/changes", harness.Obj{"change": change})
}

func (l lease) propose(by actor, anchor string, change harness.Obj, headers ...string) harness.Reply {
	by.T.Helper()
	return by.Do(http.MethodPost, l.path+"/proposals", harness.Obj{"anchor_id": anchor, "change": change}, headers...)
}

func textEdit(folio, text string) harness.Obj {
	return harness.Obj{"op": "edit_text", "folio_id": folio, "text": text}
}

func rawJSON(text string) harness.File { return harness.File{Type: "application/json", Content: text} }

// An upload is a POST whose body the test writes when it likes.
type upload struct {
	net.Conn
	t       *testing.T
	replies *bufio.Reader
}

func startUpload(t *testing.T, c *harness.Client, path string, length int, headerLines ...string) upload {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: docket\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n",
		harness.Route(path), c.Token, length, strings.Join(headerLines, ""))
	return upload{conn, t, bufio.NewReader(conn)}
}

// status reads the next response.
func (u upload) status() int {
	u.t.Helper()
	response, err := http.ReadResponse(u.replies, nil)
	if err == nil {
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return response.StatusCode
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.600s, want %.600s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %.80q\nwant %.80q", what, got, want)
	}
}

// wantInvalid checks that a reply is a 422 that names exactly some fields.
func wantInvalid(t *testing.T, r harness.Reply, fields ...string) {
	t.Helper()
	wantList(t, r.Str("detail"), harness.Column(r.Problem(422, "invalid").List("errors"), "field"), fields...)
}
