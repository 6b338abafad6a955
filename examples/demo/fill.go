package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/platform/wait"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

// A filler makes one call after another, and after a failure makes no more.
type filler struct {
	*demo
	err error
}

func (f *filler) send(as *client.Client, method, route string, body any) (answer commands.Answer) {
	if f.err == nil {
		if answer, f.err = client.Call[commands.Answer](f.ctx, as, client.Request{Method: method, Route: route, Body: body}); f.err != nil {
			f.err = fmt.Errorf("%s %s: %w", method, route, f.err)
		}
	}
	return answer
}

func (f *filler) post(route string, body any) commands.Answer {
	return f.send(f.admin, http.MethodPost, route, body)
}

// await reads something until it is as wanted.
func await[T any](f *filler, route string, done func(T) bool) (value T) {
	for deadline := time.Now().Add(time.Minute); f.err == nil; wait.Sleep(f.ctx, 50*time.Millisecond) {
		if value, f.err = client.Call[T](f.ctx, f.admin, client.Request{Route: route}); f.err != nil || done(value) {
			break
		} else if time.Now().After(deadline) {
			f.err = errors.New("gave up waiting for " + route)
		}
	}
	return value
}

func get[T any](f *filler, route string) T { return await(f, route, func(T) bool { return true }) }

// file returns an example, with each of some pairs of texts replaced.
func (f *filler) file(name, mediaType string, replacing ...string) client.File {
	content, err := os.ReadFile(filepath.Join(f.examples, name))
	f.err = cmp.Or(f.err, err)
	return client.File{MediaType: mediaType, Content: []byte(strings.NewReplacer(replacing...).Replace(string(content)))}
}

// fill returns the secret of a link to the result.
func (d *demo) fill() (string, error) {
	f := &filler{demo: d}
	me := get[api.Me](f, "/me").ID
	contract := f.file("services-agreement.md", "text/markdown")
	document := get[projections.Document](f, "/documents/"+f.post("/documents", contract).ID)
	f.proposals(document)
	f.buildouts(string(document.ID))
	f.host(contract.Content)
	f.jobs(access.PersonID(me))
	link := f.post("/people/"+me+"/sign-in-links", api.NewLink{Name: "demo"})
	return link.Token, f.err
}

// proposals makes a coworker, grants it a clause, and files with its token, as an outside agent would.
func (f *filler) proposals(d projections.Document) {
	clause := func(words string) (found projections.Folio) {
		for _, candidate := range d.Folios {
			if strings.Contains(candidate.Text, words) {
				found = candidate
			}
		}
		return found
	}
	payment, document := clause("within 30 days"), "/documents/"+string(d.ID)
	bot := "/bots/" + f.post("/bots", roster.Profile{
		Name: "Terms Checker", Title: "Reviews payment terms", Visibility: roster.Public,
		RoleDescription: "You review payment clauses against the playbook. You propose the smallest change that meets it, and say why.",
	}).ID
	skill := f.post("/skills", f.file("package/skills/clause-review/SKILL.md", "text/markdown")).ID
	f.post(bot+"/grants", roster.Grant{Kind: roster.GrantSkill, Ref: skill})
	f.post(bot+"/grants", roster.Grant{Kind: roster.GrantFolio, Ref: string(payment.ParentID)})
	coworker, err := client.New(f.url, f.post(bot+"/tokens", access.TokenTerms{Name: "demo"}).Token)
	f.err = cmp.Or(f.err, err)

	f.post(document+"/comments", api.NewComment{Remark: api.Remark{Anchor: payment.ID, Text: "Our playbook asks for 45 days, counted from receipt."}})
	for _, filing := range []folio.Filing{{
		Anchor: payment.ID, Memo: "The playbook gives 45 days, and the clause does not say when they begin.",
		Change: folio.Change{Op: folio.EditText, FolioID: payment.ID, Text: new(strings.Replace(payment.Text, "30 days", "45 days of receiving it", 1))},
	}, {
		Anchor: payment.ID, Memo: "Nothing says what happens when a payment is late.",
		Change: folio.Change{Op: folio.Insert, AfterID: payment.ID, Kind: folio.Content, Text: new("2A. **Late payment.** Overdue amounts bear interest at 2% a year.")},
	}} {
		f.send(coworker, http.MethodPost, document+"/proposals", filing)
	}
}

// buildouts leaves a version that is published, one that waits at its gate, and two that are planned.
func (f *filler) buildouts(document string) {
	bundle := func(replacing ...string) client.File {
		return f.file("contract-answers/buildout.yaml", "application/yaml", append(replacing, "DOCUMENT_ID", document)...)
	}
	versions := "/buildouts/" + f.post("/buildouts", bundle()).ID + "/versions"
	f.post(versions, bundle("limit: 2", "limit: 3"))
	f.post(versions, bundle("does not say", "is silent on that"))
	for _, number := range []string{"/1", "/2", "/3"} {
		f.send(f.admin, http.MethodPut, versions+number+"/evals", f.file("contract-answers/evals.csv", "text/csv"))
	}
	for _, number := range []string{"/1", "/2"} {
		f.post(versions+number+"/build", nil)
		await(f, versions+number, func(v projections.Version) bool { return v.Stage == buildout.QA })
	}
	f.post(versions+"/1/promote", api.Promotion{Hash: get[buildout.Gate](f, versions+"/1/gate").Hash})
	f.post(versions+"/1/install", nil)
	f.post("/buildouts", f.file("sales-followup.yaml", "application/yaml"))
}
