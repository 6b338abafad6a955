package tests

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
)

func TestABuilderChangesAndReordersFolios(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := actor{Client: d.Start(t).Admin()}
		l := newLease(by)
		for _, step := range []struct {
			change harness.Obj
			order  string
		}{
			{harness.Obj{"op": "insert", "after_id": l.due, "kind": "content", "name": "Late", "text": "Interest."}, "Lease Rent Due Late Figures Repairs Roof"},
			{harness.Obj{"op": "move", "folio_id": l.repairs, "parent_id": l.root}, "Lease Repairs Roof Rent Due Late Figures"},
			{harness.Obj{"op": "move", "folio_id": l.due, "parent_id": l.rent, "after_id": l.figures}, "Lease Repairs Roof Rent Late Figures Due"},
			{harness.Obj{"op": "move", "folio_id": l.figures, "parent_id": l.repairs, "after_id": l.roof}, "Lease Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "rename", "folio_id": l.root, "name": "Tenancy"}, "Tenancy Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "set_guide", "folio_id": l.rent, "guide": "Be exact."}, "Tenancy Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "remove", "folio_id": l.repairs}, "Tenancy Rent Late Due"},
		} {
			changed := l.change(by, step.change)
			now := by.Get(l.path)
			wantEqual(t, fmt.Sprint(step.change), strings.Join(harness.Column(now.List("folios"), "name"), " "), step.order)
			wantEqual(t, "version", now.Int("version"), changed.Int("version"))
			wantEqual(t, "the same, folded from the log", by.Get(l.path+"?as_of="+changed.Str("position")).Text, now.Text)
		}
		wantList(t, "titles", harness.Column(by.All("/documents"), "title"), "Tenancy")
		for field, change := range map[string]harness.Obj{
			"change.op":        {"op": "shred"},
			"change.folio_id":  textEdit(l.roof, "Gone."),
			"change.parent_id": {"op": "move", "folio_id": l.rent, "parent_id": l.rent},
			"change.text":      textEdit(l.due, strings.Repeat("a", 256<<10+1)),
		} {
			wantInvalid(t, by.Do(http.MethodPost, l.path+"/changes", harness.Obj{"change": change}), field)
		}
	})
}

func TestProposalsAreShownDecidedAndOutdated(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		by := actor{Client: d.Start(t).Admin()}
		l := newLease(by)
		blank := by.Get(l.path + "/markdown").Text
		comment := by.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "Too short."}).ID()
		file := func(anchor string, change harness.Obj, diff string) string {
			t.Helper()
			id := l.propose(by, anchor, change).OK().ID()
			wantEqual(t, "diff", by.Get(l.path+"/proposals/"+id).At("diff").String(), diff)
			return id
		}
		decide := func(id, verb string) harness.Reply {
			return by.Do(http.MethodPost, l.path+"/proposals/"+id+"/"+verb, harness.Obj{"reason": "Because."})
		}
		const wordDiff = `[{"op":"equal","text":"Rent is due within "},{"op":"delete","text":"30"},{"op":"insert","text":"35"},{"op":"equal","text":" days."}]`
		words := file(l.rent, textEdit(l.due, "Rent is due within 35 days."), wordDiff)
		rival := l.propose(by, l.due, textEdit(l.due, "Rent is never due.")).OK().ID()
		fields := file(l.figures, harness.Obj{"op": "edit_fields", "folio_id": l.figures, "fields": harness.Obj{"amount": 950, "currency": "EUR", "day": 1}},
			`[{"after":950,"before":900,"field":"amount","op":"replace"},{"after":"EUR","before":"EUR","field":"currency","op":"equal"},`+
				`{"before":true,"field":"deposit","op":"delete"},{"after":1,"field":"day","op":"insert"}]`)
		pets := harness.Obj{"op": "insert", "after_id": l.repairs, "kind": "module", "name": "Pets", "children": []harness.Obj{{"kind": "content", "text": "No cats."}}}
		insertion := file(l.roof, pets, `[{"op":"insert","text":"Pets"},{"op":"insert","text":"No cats."}]`)
		by.Post(l.path+"/focus", harness.Obj{"folio_id": l.root, "seen": by.Get(l.path).Int("version")})
		wantEqual(t, "before any decision", by.Get(l.path+"/markdown").Text, blank)

		decide(words, "accept").OK()
		decide(fields, "reject").OK()
		decide(insertion, "accept").OK()
		for _, verb := range []string{"accept", "reject"} {
			decide(words, verb).Problem(409, "proposal_decided")
			decide(fields, verb).Problem(409, "proposal_decided")
			decide(rival, verb).Problem(409, "proposal_stale")
			decide(comment, verb).Problem(404, "not_found")
		}
		document := by.Get(l.path)
		wantList(t, "texts", harness.Column(document.List("folios"), "text"), "", "", "Rent is due within 35 days.", "", "", "The landlord mends the roof.", "", "No cats.")
		wantEqual(t, "rejected amount", document.Int("folios.3.fields.amount"), 900)
		wantEqual(t, "the diff once accepted", by.Get(l.path+"/proposals/"+words).At("diff").String(), wordDiff)
		wantList(t, "via", harness.Column(by.All("/events?type=proposal.accepted"), "data.via"), "explicit", "explicit")
		for query, want := range map[string][]string{
			"/thread": {comment, words, rival, fields, insertion}, "/thread?folio=" + l.due: {comment, words, rival},
			"/proposals": {words, rival, fields, insertion}, "/proposals?state=pending": nil, "/proposals?state=accepted": {words, insertion},
			"/proposals?state=rejected": {fields}, "/proposals?state=stale": {rival},
		} {
			wantList(t, query, harness.Column(by.All(l.path+query), "id"), want...)
		}
	})
}

func TestTheGateRecordsWhatItRefusesACoworker(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		l := newLease(c.builder)
		bot := c.coworker(c.builder, l.rent)
		l.propose(bot, l.rent, textEdit(l.due, "Soon.")).OK()
		l.propose(bot, l.due, textEdit(l.due, "Later.")).OK()
		refused := []struct {
			anchor string
			change harness.Obj
		}{
			{l.roof, textEdit(l.roof, "Not granted.")},
			{l.root, textEdit(l.due, "Above the grant.")},
			{l.rent, textEdit(l.roof, "Outside the anchor.")},
			{l.due, harness.Obj{"op": "insert", "after_id": l.figures, "kind": "content", "text": "Not right after."}},
			{l.rent, harness.Obj{"op": "remove", "folio_id": l.due}},
		}
		for _, filing := range refused {
			l.propose(bot, filing.anchor, filing.change).Problem(422, "out_of_scope")
		}
		wantInvalid(t, l.propose(bot, "absent", textEdit(l.due, "Malformed, so not recorded.")), "anchor_id")
		events := c.viewer.All("/events?type=proposal.refused&actor=" + bot.id)
		wantEqual(t, "refusals", len(events), len(refused))
		for _, e := range events {
			wantList(t, "actor", []string{e.Str("actor.kind"), e.Str("actor.on_behalf_of"), e.Str("actor.via")}, "bot", c.builder.id, "token:"+bot.tokenID)
		}
		wantEqual(t, "proposals", len(c.viewer.All(l.path+"/proposals")), 2)
	})
}

func TestRealContractsChangeOnlyWhereAProposalIsAccepted(t *testing.T) {
	files := harness.Samples(t, "documents/*.md")
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		by := actor{Client: d.Start(t).Admin()}
		paths := []string{"/documents", "/events"}
		for _, file := range files {
			name, source := filepath.Base(file), strings.TrimRight(harness.Read(t, file), "\n")
			l := lease{path: "/documents/" + by.Post("/documents", harness.Markdown(source)).ID()}
			export := func() string { return strings.TrimRight(by.Get(l.path+"/markdown").Text, "\n") }
			wantEqual(t, name, export(), source)

			// The clause to change is the deepest that can be told from the rest.
			var clause harness.JSON
			depth, folios := map[string]int{}, by.Get(l.path).List("folios")
			for _, f := range folios {
				depth[f.ID()] = depth[f.Str("parent_id")] + 1
				if text := f.Str("text"); depth[f.ID()] > depth[clause.ID()] && !strings.Contains(text, "\n") && strings.Count(source, text) == 1 {
					clause = f
				}
			}
			if nested := strings.Contains(source, "\n    1. ") || strings.Contains(source, "**2.1"); len(folios) < 10 || nested && depth[clause.ID()] < 3 {
				t.Errorf("%s has %d folios, %d deep", name, len(folios), depth[clause.ID()])
			}
			was := clause.Str("text")
			for _, step := range [][2]string{{"reject", source}, {"accept", strings.Replace(source, was, was+" Zebras excepted.", 1)}} {
				proposal := l.path + "/proposals/" + l.propose(by, clause.ID(), textEdit(clause.ID(), was+" Zebras excepted.")).OK().ID()
				wantList(t, "diff", harness.Column(by.Get(proposal).List("diff"), "text"), was, " Zebras excepted.")
				by.Post(proposal+"/"+step[0], nil)
				wantEqual(t, name+" after "+step[0], export(), step[1])
			}
			paths = append(paths, l.path, l.path+"/markdown", l.path+"/thread")
		}
		answers := map[string]string{}
		for _, path := range paths {
			answers[path] = by.Get(path).Text
		}
		for _, projection := range by.All("/projections") {
			by.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
		}
		harness.Eventually(t, "every projection is live", func() bool {
			return !slices.ContainsFunc(by.All("/projections"), func(p harness.JSON) bool { return p.Str("state") != "live" })
		})
		for path, before := range answers {
			wantEqual(t, path+" after a rebuild", by.Get(path).Text, before)
		}
	})
}

func TestTheLargestDocumentIsImportedAndALargerOneRefused(t *testing.T) {
	const limit = 4 << 20
	var text strings.Builder
	for n := 1; text.Len() < limit; n++ {
		fmt.Fprintf(&text, "## Part %d\n\n%s\n\n", n, strings.Repeat(`The "goods" are sold as seen. `, 100)+"Agreed.")
	}
	source := text.String()[:limit-2] + ".\n"
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		made := admin.Post("/documents?title=Long", harness.Markdown(source), "Idempotency-Key", "long")
		wantEqual(t, "export", admin.Get("/documents/"+made.ID()+"/markdown").Text, source)
		wantEqual(t, "retry", admin.Post("/documents?title=Long", harness.Markdown(source), "Idempotency-Key", "long").Text, made.Text)
		admin.Do(http.MethodPost, "/documents", harness.Markdown(source+"a")).Problem(413, "too_large")
		wantEqual(t, "the log's head", admin.Get("/documents").Str("position"), made.Str("position"))
	})
}

func TestAClientThatSendsEverythingBeforeReadingLearnsOfTheLimit(t *testing.T) {
	t.Parallel()
	const size = 24 << 20
	for _, sent := range []int{size, 0} {
		upload := startUpload(t, harness.SQLite(t).Start(t).Admin(), "/documents", size)
		if _, err := upload.Write(make([]byte, sent)); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "status", upload.status(), 413)
	}
}
