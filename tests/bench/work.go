package main

import (
	"fmt"
	"net/http"
	"strings"

	"docket/tests/harness"
)

// bundle returns the nth revision of a buildout that needs no model.
func bundle(n int) harness.Obj {
	var evals []harness.Obj
	for _, kind := range []string{"happy", "edge", "abuse"} {
		evals = append(evals, harness.Obj{
			"description": kind, "metadata": harness.Obj{"kind": kind}, "vars": harness.Obj{"text": "ok"}, "assert": []harness.Obj{{"type": "contains", "value": "ok"}},
		})
	}
	return harness.Obj{
		"name": fmt.Sprint("echo-", n), "manifest": harness.Obj{"threshold": 1}, "evals": evals,
		"body": harness.Obj{"steps": []harness.Obj{{"id": "saved", "type": "checkpoint"}}, "output": "{{ input.text }}"},
	}
}

// A day is the paths of what a team made in one.
type day struct{ bot, document string }

// workDay does a team's work in all four areas, in a workspace.
func (sc *script) workDay(s server, workspace string) (made day) {
	in := harness.Obj{"workspace_id": workspace}
	where := "?workspace_id=" + workspace
	made.document = "/documents/" + sc.do(s, http.MethodPost, "/documents"+where, harness.Markdown(contract(4<<10))).ID()
	clause := sc.firstClause(s, made.document)
	for n := range 20 {
		bot := sc.do(s, http.MethodPost, "/bots"+where, newBot).ID()
		made.bot = "/bots/" + bot
		sc.do(s, http.MethodPatch, made.bot, asJSON(harness.Obj{"visibility": "public"}))
		sc.post(s, made.bot+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
		if sc.redraft(s, made.document, clause, n); n%4 == 0 {
			sc.await(s, sc.ask(s, bot, in), "state", "succeeded")
		}
	}
	for n := range 2 {
		version := "/buildouts/" + sc.post(s, "/buildouts"+where, bundle(n)).ID() + "/versions/1"
		sc.post(s, version+"/build", harness.Obj{})
		sc.await(s, version, "stage", "qa")
		sc.post(s, version+"/promote", harness.Obj{"hash": sc.get(s, version+"/gate").Str("hash")})
	}
	sc.runJobs(s, where)
	return made
}

func (sc *script) firstClause(s server, document string) string {
	for _, f := range sc.get(s, document).List("folios") {
		if f.Str("kind") == "content" {
			return f.ID()
		}
	}
	return ""
}

func rewording(clause string, n int) harness.Obj {
	return harness.Obj{"op": "edit_text", "folio_id": clause, "text": fmt.Sprintf("1. **Scope.** The Supplier will provide the service for %d months, with skill and care.", n)}
}

// redraft comments on a clause, has a change to it proposed and rejected, and edits it.
func (sc *script) redraft(s server, document, clause string, n int) {
	sc.post(s, document+"/comments", harness.Obj{"anchor_id": clause, "text": "Should this name a term?"})
	proposal := sc.post(s, document+"/proposals", harness.Obj{"anchor_id": clause, "change": rewording(clause, -1)}).ID()
	sc.post(s, document+"/proposals/"+proposal+"/reject", harness.Obj{"reason": "Too short."})
	sc.post(s, document+"/changes", harness.Obj{"change": rewording(clause, n)})
}

// runJobs plays a host that completes a few jobs, and is blocked on one, which its person gives up. It then retires the host.
func (sc *script) runJobs(s server, where string) {
	enrolled := sc.post(s, "/hosts"+where, harness.Obj{"name": "Builder"})
	host, path := s.as(enrolled.Str("token")), "/hosts/"+enrolled.ID()
	sc.do(host, http.MethodPut, path+"/capability", asJSON(harness.Obj{"schema_version": "guild.host_capability.v1", "host_kind": "claude"}))
	for _, status := range []string{"ok", "ok", "ok", "ok", "blocked"} {
		job := "/jobs/" + sc.post(s, "/jobs"+where, harness.Obj{"objective": "Ship the importer.", "lanes": []harness.Obj{
			{"task_id": "only", "specialist": "writer", "tier": "cheap", "prompt": "Write its manual."},
		}}).ID()
		lease := sc.post(host, path+"/claim?wait=15", harness.Obj{}).Str("lease")
		sc.do(host, http.MethodPost, job+"/lanes/only/receipt?lease="+lease, harness.Markdown(fmt.Sprintf(receipt, status)))
	}
	blocked := sc.get(s, "/approvals"+where+"&state=pending").At("items.0")
	sc.post(s, "/approvals/"+blocked.ID()+"/deny", harness.Obj{"hash": blocked.Str("hash"), "reason": "Leave it."})
	sc.do(s, http.MethodDelete, path, harness.File{})
}

var receipt = strings.Join([]string{
	"---", "schema_version: guild.handoff_receipt.v1", "task_id: only", "---", "", "```guild.handoff.v2",
	`{"schema_version": "guild.handoff.v2", "task_id": "only", "tier": "cheap", "status": %q, "summary": "Written.", "artifacts": []}`, "```", "",
}, "\n")
