package tests

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"docket/tests/harness"
)

// A player issues random commands, many of which are refused.
type player struct {
	*rand.Rand
	admin                      *harness.Client
	bots, documents, buildouts []string
	proposals                  []string
}

func pick[T any](p *player, from ...T) T { return from[p.IntN(len(from))] }

func (p *player) word() string { return pick(p, "fee", "term", "notice", "cap", "délai", "<b>") }

func (p *player) do(method, path string, body any) (id string, ok bool) {
	var headers []string
	if p.IntN(4) == 0 {
		headers = []string{"Idempotency-Key", fmt.Sprint(p.IntN(20))}
	}
	reply := p.admin.Do(method, path, body, headers...)
	if reply.Status >= http.StatusInternalServerError {
		p.admin.T.Fatalf("%s %s: %s", method, path, reply.Text)
	}
	return reply.ID(), reply.Status < http.StatusMultipleChoices
}

func (p *player) make(list *[]string, prefix, path string, body any) {
	if id, ok := p.do(http.MethodPost, path, body); ok && !slices.Contains(*list, prefix+id) {
		*list = append(*list, prefix+id)
	}
}

func (p *player) bundle() harness.Obj {
	return harness.Obj{"name": p.word(), "body": harness.Obj{"steps": []any{harness.Obj{"id": "a", "type": "llm", "prompt": p.word()}}}}
}

func (p *player) change(folios []harness.JSON, target string) harness.Obj {
	other := pick(p, folios...)
	fields := harness.Obj{p.word(): p.IntN(3), "kept": true}
	return pick(p,
		harness.Obj{"op": "edit_text", "folio_id": target, "text": p.word()},
		harness.Obj{"op": "edit_text", "folio_id": target, "text": "1. " + p.word()},
		harness.Obj{"op": "edit_fields", "folio_id": target, "fields": fields},
		harness.Obj{"op": "insert", "after_id": target, "kind": "content", "text": p.word()},
		harness.Obj{"op": "insert", "after_id": target, "kind": "data", "fields": fields},
		harness.Obj{"op": "insert", "parent_id": target, "kind": "data", "fields": fields},
		harness.Obj{"op": "insert", "after_id": target, "kind": "module", "name": p.word(), "children": []any{
			harness.Obj{"kind": "content", "text": p.word()}, harness.Obj{"kind": "module", "name": p.word()},
		}},
		harness.Obj{"op": "move", "folio_id": target, "parent_id": other.ID()},
		harness.Obj{"op": "move", "folio_id": target, "parent_id": other.Str("parent_id"), "after_id": other.ID()},
		harness.Obj{"op": "remove", "folio_id": target},
		harness.Obj{"op": "rename", "folio_id": target, "name": p.word()},
		harness.Obj{"op": "set_guide", "folio_id": target, "guide": p.word()},
	)
}

func (p *player) play() {
	bot, document, buildout := pick(p, p.bots...), pick(p, p.documents...), pick(p, p.buildouts...)
	folios := p.admin.Get(document).List("folios")
	target := pick(p, folios...).ID()
	grant := pick(p, [2]string{"skill", "bot-creator"}, [2]string{"tool", "crm.find"}, [2]string{"tool", "crm.send"}, [2]string{"folio", target})
	switch n := p.IntN(40); {
	case n == 0:
		p.make(&p.bots, "/bots/", "/bots", crashBot(p.word()))
	case n == 1:
		p.make(&p.bots, "/bots/", pick(p, bot, "/bots/goldie")+"/duplicate", nil)
	case n == 2:
		p.do(http.MethodDelete, bot, nil)
	case n < 5:
		p.do(http.MethodPatch, bot, harness.Obj{"role_description": p.word(), "visibility": pick(p, "public", "private")})
	case n < 8:
		p.do(http.MethodPost, bot+"/grants", harness.Obj{"kind": grant[0], "ref": grant[1]})
	case n < 10:
		p.do(http.MethodDelete, bot+"/grants?kind="+grant[0]+"&ref="+grant[1], nil)
	case n == 10:
		p.do(http.MethodPost, buildout+"/versions", p.bundle())
	case n == 11:
		p.do(http.MethodPut, fmt.Sprint(buildout, "/versions/", 1+p.IntN(3)), p.bundle())
	case n == 12:
		p.do(http.MethodPost, document+"/comments", harness.Obj{"anchor_id": target, "text": p.word()})
	case n < 23:
		p.do(http.MethodPost, document+"/changes", harness.Obj{"change": p.change(folios, target)})
	case n < 36 || len(p.proposals) == 0:
		p.make(&p.proposals, document+"/proposals/", document+"/proposals", harness.Obj{"anchor_id": target, "change": p.change(folios, target)})
	default:
		p.do(http.MethodPost, pick(p, p.proposals...)+pick(p, "/accept", "/accept", "/reject"), nil)
	}
}

// as_of reads no read model: it folds the stream through the domain. So it is an oracle for the tables.
func (p *player) compareWithFold(t *testing.T) {
	t.Helper()
	paths := slices.Concat(p.bots, p.documents)
	for _, document := range p.documents {
		paths = append(paths, document+"/markdown")
	}
	for _, card := range p.admin.All("/board") {
		paths = append(paths, fmt.Sprint("/buildouts/", card.Str("buildout_id"), "/versions/", card.Int("number")))
	}
	head := p.admin.Get("/bots").Str("position")
	for _, path := range paths {
		table, fold := p.admin.Do(http.MethodGet, path, nil), p.admin.Do(http.MethodGet, path+"?as_of="+head, nil)
		if table.Status != fold.Status || table.Status == http.StatusOK && table.Text != fold.Text {
			t.Fatalf("%s\nthe table: %s\nthe fold:  %s", path, table.Text, fold.Text)
		}
	}
}

// everything returns every answer that the API gives an admin.
func everything(admin *harness.Client) (answers []string) {
	list := func(path string) []harness.JSON {
		items := admin.All(path)
		answers = append(answers, fmt.Sprint(path, items))
		return items
	}
	for _, path := range []string{"/people", "/tokens", "/workspaces", "/projects", "/bots", "/skills", "/board", "/events"} {
		list(path)
	}
	for _, document := range list("/documents") {
		path := "/documents/" + document.ID()
		answers = append(answers, admin.Get(path).Text, admin.Get(path+"/markdown").Text, admin.Get(path+"/blame").At("items").String())
		list(path + "/thread")
	}
	return answers
}

func expectSameAnswers(t *testing.T, before, after []string) {
	t.Helper()
	if len(before) != len(after) {
		t.Fatalf("%d answers became %d", len(before), len(after))
	}
	for i := range before {
		if before[i] != after[i] {
			t.Fatalf("before: %.2000s\nafter:  %.2000s", before[i], after[i])
		}
	}
}

// playRandomly fills a deployment, checking it against the fold as it goes.
func playRandomly(t *testing.T, admin *harness.Client, seed uint64, steps int) *player {
	p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), admin: admin}
	p.bots = []string{"/bots/" + admin.Post("/bots", crashBot("First")).ID()}
	p.buildouts = []string{"/buildouts/" + admin.Post("/buildouts", p.bundle()).ID()}
	p.documents = []string{
		"/documents/" + admin.Post("/documents", harness.Markdown(harness.Read(t, harness.Root("examples", "services-agreement.md")))).ID(),
		"/documents/" + admin.Post("/documents", harness.Markdown("---\ntitle: Terms\n---\n\n## One\n\nText.\n")).ID(),
	}
	for step := 1; step <= steps; step++ {
		if p.play(); step%50 == 0 {
			p.compareWithFold(t)
		}
	}
	return p
}

func TestProjectionsEqualAFreshFoldOfRandomCommands(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		for seed := range uint64(4) {
			p := playRandomly(t, admin, seed, 250)

			// A decision reads the stream, so its answer is an oracle for the state in the table.
			for _, proposal := range p.proposals {
				state, verdict := admin.Get(proposal).Str("state"), admin.Do(http.MethodPost, proposal+"/reject", nil).Str("code")
				if want := map[string]string{"stale": "proposal_stale", "accepted": "proposal_decided", "rejected": "proposal_decided"}[state]; verdict != want {
					t.Fatalf("seed %d: a %s proposal answered %q", seed, state, verdict)
				}
			}
		}
		if types := slices.Compact(slices.Sorted(slices.Values(harness.Column(admin.All("/events"), "type")))); len(types) < 29 {
			t.Errorf("the commands reached only these events: %v", types)
		}

		before := everything(admin)
		for _, projection := range admin.Get("/projections").List("items") {
			admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
		}
		awaitLiveProjections(t, admin)
		expectSameAnswers(t, before, everything(admin))
	})
}
