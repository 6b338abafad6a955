//go:build record

package keptlogs

import (
	"net/http"
	"strings"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// studioBundle uses every field of a bundle. Only a run that is told to send takes more than its first step.
const studioBundle = `
name: follow-up
manifest:
  description: Drafts a follow-up, and sends it once a person agrees.
  threshold: 0.6
  sources: [{name: terms, document: DOCUMENT_ID}]
  tools:
    - {name: crm.find, description: Finds a contact., policy: auto, args: {type: object}, result: {type: object}}
body:
  handlers: {sends: has(input.send)}
  steps:
    - {id: saved, type: checkpoint}
    - {id: read, type: retrieval, source: terms, query: invoices, limit: 1, when: handlers.sends}
    - {id: draft, type: llm, prompt: hello unmetered, tier: cheap, tools: [crm.find], when: handlers.sends}
    - {id: review, type: human, approver: anyone, preview: "{{ steps.draft.text }}", when: handlers.sends}
    - {id: find, type: tool, tool: crm.find, args: {name: "{{ input.text }}"}, when: handlers.sends}
  output: "{{ input.text }}"
evals:
  - description: Answers
    vars: {text: ok}
    threshold: 0.5
    metadata: {kind: happy, must_pass: true, repeat: 1, answers: {review: approve}, tool_results: [{tool: crm.find, result: {name: Example Ltd}}]}
    assert: [{type: assert-set, threshold: 0.5, weight: 2, assert: [{type: contains, value: ok}]}]
  - {description: Fails, vars: {text: wrong}, metadata: {kind: edge}, assert: [{type: equals, value: ok}]}
  - {description: Keeps quiet, vars: {text: ok}, metadata: {kind: abuse}, assert: [{type: not-contains, value: secret}]}`

func (s *studio) buildouts() {
	document := s.Builder.Post("/documents", harness.Markdown("# Billing\n\nInvoices are due within 30 days.\n")).ID()
	first := buildtest.NewRelease(s.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...))
	first.Do(http.MethodPut, first.Path+"/evals", harness.YAML(strings.Repeat("- assert: [{type: javascript, value: 'true'}]\n", 3))).OK()
	expect.Equal(s.t, "a build that cannot run", first.Build().Str("stage"), "planning")
	first.Do(http.MethodPut, first.Path, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).OK()
	bot := first.Publish().Post(first.Path+"/install", nil).Str("bot_id")

	second := first.Next(harness.YAML(strings.Replace(studioBundle, "DOCUMENT_ID", document, 1)))
	trial := second.Build().Str("results.cases.0.run_ids.0")
	s.Owner.Post(second.Path+"/findings", harness.Obj{"text": "Who asked for this?"})
	s.Builder.Post("/runs/"+trial+"/case", harness.Obj{"kind": "happy"})
	second.Promote().Problem(http.StatusConflict, "gate_blocked")
	for _, finding := range second.Get(second.Path + "/gate").List("findings") {
		s.Owner.Post(second.Path+"/findings/"+finding.ID()+"/resolve", harness.Obj{"note": "Meant."})
	}
	second.Promote().OK()
	second.Do(http.MethodPut, second.Path+"/listing", harness.Obj{"listed": true}).OK()

	upgrade := harness.Obj{"bindings": harness.Obj{"review": s.Viewer.ID}}
	s.Builder.Post("/bots/"+bot+"/upgrade", upgrade)
	s.Builder.Post("/bots/"+bot+"/rollback", nil)
	s.Builder.Post("/bots/"+bot+"/upgrade", upgrade)
	first.Post(first.Path+"/deprecate", harness.Obj{"reason": "The second is better."})

	// The connector's tool is not granted, so the last step fails the run.
	s.Builder.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": document + ".0"})
	run := runtest.RunWith(s.Builder, bot, harness.Obj{"text": "Example Ltd", "send": true}).ID()
	cast.DecideOnly(s.Viewer, "human", "approve", "Polite enough.")
	runtest.Await(s.Builder, run, "failed")
}
