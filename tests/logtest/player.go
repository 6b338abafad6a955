package logtest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"docket/tests/cast"
	"docket/tests/harness"
)

// A Player issues random commands, many of which are refused.
type Player struct {
	*rand.Rand
	Admin                      *harness.Client
	Bots, Documents, buildouts []string
	Proposals                  []string
}

// PlayRandomly fills a deployment, checking it against the fold as it goes.
func PlayRandomly(t *testing.T, admin *harness.Client, seed uint64, steps int) *Player {
	p := &Player{Rand: rand.New(rand.NewPCG(seed, 0)), Admin: admin}
	p.Bots = []string{"/bots/" + admin.Post("/bots", cast.NamedProfile("First")).ID()}
	p.buildouts = []string{"/buildouts/" + admin.Post("/buildouts", p.bundle()).ID()}
	p.Documents = []string{
		"/documents/" + admin.Post("/documents", harness.Markdown(harness.Read(t, harness.Root("examples", "services-agreement.md")))).ID(),
		"/documents/" + admin.Post("/documents", harness.Markdown("---\ntitle: Terms\n---\n\n## One\n\nText.\n")).ID(),
	}
	for step := 1; step <= steps; step++ {
		if p.Play(); step%50 == 0 {
			p.CompareWithFold(t)
		}
	}
	return p
}

func (p *Player) word() string { return pick(p, "fee", "term", "notice", "cap", "délai", "<b>") }

func (p *Player) do(method, path string, body any) (id string, ok bool) {
	var headers []string
	if p.IntN(4) == 0 {
		headers = []string{"Idempotency-Key", fmt.Sprint(p.IntN(20))}
	}
	reply := p.Admin.Do(method, path, body, headers...)
	if reply.Status >= http.StatusInternalServerError {
		p.Admin.T.Fatalf("%s %s: %s", method, path, reply.Text)
	}
	return reply.ID(), reply.Status < http.StatusMultipleChoices
}

func (p *Player) make(list *[]string, prefix, path string, body any) {
	if id, ok := p.do(http.MethodPost, path, body); ok && !slices.Contains(*list, prefix+id) {
		*list = append(*list, prefix+id)
	}
}

func (p *Player) bundle() harness.Obj {
	return harness.Obj{"name": p.word(), "body": harness.Obj{"steps": []any{harness.Obj{"id": "a", "type": "llm", "prompt": p.word()}}}}
}

func (p *Player) change(folios []harness.JSON, target string) harness.Obj {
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

// Play issues one random command.
func (p *Player) Play() {
	bot, document, buildout := pick(p, p.Bots...), pick(p, p.Documents...), pick(p, p.buildouts...)
	folios := p.Admin.Get(document).List("folios")
	target := pick(p, folios...).ID()
	grant := pick(p, [2]string{"skill", "bot-creator"}, [2]string{"tool", "crm.find"}, [2]string{"tool", "crm.send"}, [2]string{"folio", target})
	switch n := p.IntN(40); {
	case n == 0:
		p.make(&p.Bots, "/bots/", "/bots", cast.NamedProfile(p.word()))
	case n == 1:
		p.make(&p.Bots, "/bots/", pick(p, bot, "/bots/goldie")+"/duplicate", nil)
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
	case n < 36 || len(p.Proposals) == 0:
		p.make(&p.Proposals, document+"/proposals/", document+"/proposals", harness.Obj{"anchor_id": target, "change": p.change(folios, target)})
	default:
		p.do(http.MethodPost, pick(p, p.Proposals...)+pick(p, "/accept", "/accept", "/reject"), nil)
	}
}

// CompareWithFold holds the tables to as_of, which reads no read model: it folds the stream through the domain.
func (p *Player) CompareWithFold(t *testing.T) {
	t.Helper()
	paths := slices.Concat(p.Bots, p.Documents)
	for _, document := range p.Documents {
		paths = append(paths, document+"/markdown")
	}
	for _, card := range p.Admin.All("/board") {
		paths = append(paths, fmt.Sprint("/buildouts/", card.Str("buildout_id"), "/versions/", card.Int("number")))
	}
	head := p.Admin.Get("/bots").Str("position")
	for _, path := range paths {
		table, fold := p.Admin.Do(http.MethodGet, path, nil), p.Admin.Do(http.MethodGet, path+"?as_of="+head, nil)
		if table.Status != fold.Status || table.Status == http.StatusOK && table.Text != fold.Text {
			t.Fatalf("%s\nthe table: %s\nthe fold:  %s", path, table.Text, fold.Text)
		}
	}
}

func pick[T any](p *Player, from ...T) T { return from[p.IntN(len(from))] }
