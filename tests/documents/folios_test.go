package documents

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestABuilderChangesAndReordersFolios(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.Actor{Client: d.Start(t).Admin()}
		l := doctest.NewLease(by)
		for _, step := range []struct {
			change harness.Obj
			order  string
		}{
			{harness.Obj{"op": "insert", "after_id": l.Due, "kind": "content", "name": "Late", "text": "Interest."}, "Lease Rent Due Late Figures Repairs Roof"},
			{harness.Obj{"op": "move", "folio_id": l.Repairs, "parent_id": l.Root}, "Lease Repairs Roof Rent Due Late Figures"},
			{harness.Obj{"op": "move", "folio_id": l.Due, "parent_id": l.Rent, "after_id": l.Figures}, "Lease Repairs Roof Rent Late Figures Due"},
			{harness.Obj{"op": "move", "folio_id": l.Figures, "parent_id": l.Repairs, "after_id": l.Roof}, "Lease Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "rename", "folio_id": l.Root, "name": "Tenancy"}, "Tenancy Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "set_guide", "folio_id": l.Rent, "guide": "Be exact."}, "Tenancy Repairs Roof Figures Rent Late Due"},
			{harness.Obj{"op": "remove", "folio_id": l.Repairs}, "Tenancy Rent Late Due"},
		} {
			changed := l.Change(by, step.change)
			now := by.Get(l.Path)
			expect.Equal(t, fmt.Sprint(step.change), strings.Join(harness.Column(now.List("folios"), "name"), " "), step.order)
			expect.Equal(t, "version", now.Int("version"), changed.Int("version"))
			expect.Equal(t, "the same, folded from the log", by.Get(l.Path+"?as_of="+changed.Str("position")).Text, now.Text)
		}
		expect.List(t, "titles", harness.Column(by.All("/documents"), "title"), "Tenancy")
		for field, change := range map[string]harness.Obj{
			"change.op":        {"op": "shred"},
			"change.folio_id":  doctest.TextEdit(l.Roof, "Gone."),
			"change.parent_id": {"op": "move", "folio_id": l.Rent, "parent_id": l.Rent},
			"change.text":      doctest.TextEdit(l.Due, strings.Repeat("a", 256<<10+1)),
		} {
			expect.Invalid(t, by.Do(http.MethodPost, l.Path+"/changes", harness.Obj{"change": change}), field)
		}
	})
}

func TestProposalsAreShownDecidedAndOutdated(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.Actor{Client: d.Start(t).Admin()}
		l := doctest.NewLease(by)
		blank := by.Get(l.Path + "/markdown").Text
		comment := by.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Too short."}).ID()
		file := func(anchor string, change harness.Obj, diff string) string {
			t.Helper()
			id := l.Propose(by, anchor, change).OK().ID()
			expect.Equal(t, "diff", by.Get(l.Path+"/proposals/"+id).At("diff").String(), diff)
			return id
		}
		decide := func(id, verb string) harness.Reply {
			return by.Do(http.MethodPost, l.Path+"/proposals/"+id+"/"+verb, harness.Obj{"reason": "Because."})
		}
		const wordDiff = `[{"op":"equal","text":"Rent is due within "},{"op":"delete","text":"30"},{"op":"insert","text":"35"},{"op":"equal","text":" days."}]`
		words := file(l.Rent, doctest.TextEdit(l.Due, "Rent is due within 35 days."), wordDiff)
		rival := l.Propose(by, l.Due, doctest.TextEdit(l.Due, "Rent is never due.")).OK().ID()
		fields := file(l.Figures, harness.Obj{"op": "edit_fields", "folio_id": l.Figures, "fields": harness.Obj{"amount": 950, "currency": "EUR", "day": 1}},
			`[{"after":950,"before":900,"field":"amount","op":"replace"},{"after":"EUR","before":"EUR","field":"currency","op":"equal"},`+
				`{"before":true,"field":"deposit","op":"delete"},{"after":1,"field":"day","op":"insert"}]`)
		pets := harness.Obj{"op": "insert", "after_id": l.Repairs, "kind": "module", "name": "Pets", "children": []harness.Obj{{"kind": "content", "text": "No cats."}}}
		insertion := file(l.Roof, pets, `[{"op":"insert","text":"Pets"},{"op":"insert","text":"No cats."}]`)
		by.Post(l.Path+"/focus", harness.Obj{"folio_id": l.Root, "seen": by.Get(l.Path).Int("version")})
		expect.Equal(t, "before any decision", by.Get(l.Path+"/markdown").Text, blank)

		decide(words, "accept").OK()
		decide(fields, "reject").OK()
		decide(insertion, "accept").OK()
		for _, verb := range []string{"accept", "reject"} {
			decide(words, verb).Problem(409, "proposal_decided")
			decide(fields, verb).Problem(409, "proposal_decided")
			decide(rival, verb).Problem(409, "proposal_stale")
			decide(comment, verb).Problem(404, "not_found")
		}
		document := by.Get(l.Path)
		expect.List(t, "texts", harness.Column(document.List("folios"), "text"), "", "", "Rent is due within 35 days.", "", "", "The landlord mends the roof.", "", "No cats.")
		expect.Equal(t, "rejected amount", document.Int("folios.3.fields.amount"), 900)
		expect.Equal(t, "the diff once accepted", by.Get(l.Path+"/proposals/"+words).At("diff").String(), wordDiff)
		expect.List(t, "via", harness.Column(by.All("/events?type=proposal.accepted"), "data.via"), "explicit", "explicit")
		for query, want := range map[string][]string{
			"/thread": {comment, words, rival, fields, insertion}, "/thread?folio=" + l.Due: {comment, words, rival},
			"/proposals": {words, rival, fields, insertion}, "/proposals?state=pending": nil, "/proposals?state=accepted": {words, insertion},
			"/proposals?state=rejected": {fields}, "/proposals?state=stale": {rival},
		} {
			expect.List(t, query, harness.Column(by.All(l.Path+query), "id"), want...)
		}
	})
}

func TestTheGateRecordsWhatItRefusesACoworker(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Builder)
		bot := c.Coworker(c.Builder, l.Rent)
		l.Propose(bot, l.Rent, doctest.TextEdit(l.Due, "Soon.")).OK()
		l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Later.")).OK()
		refused := []struct {
			anchor string
			change harness.Obj
		}{
			{l.Roof, doctest.TextEdit(l.Roof, "Not granted.")},
			{l.Root, doctest.TextEdit(l.Due, "Above the grant.")},
			{l.Rent, doctest.TextEdit(l.Roof, "Outside the anchor.")},
			{l.Due, harness.Obj{"op": "insert", "after_id": l.Figures, "kind": "content", "text": "Not right after."}},
			{l.Rent, harness.Obj{"op": "remove", "folio_id": l.Roof}},
		}
		for _, filing := range refused {
			l.Propose(bot, filing.anchor, filing.change).Problem(422, "out_of_scope")
		}
		expect.Invalid(t, l.Propose(bot, "absent", doctest.TextEdit(l.Due, "Malformed, so not recorded.")), "anchor_id")
		events := c.Viewer.All("/events?type=proposal.refused&actor=" + bot.ID)
		expect.Equal(t, "refusals", len(events), len(refused))
		for _, e := range events {
			expect.List(t, "actor", []string{e.Str("actor.kind"), e.Str("actor.on_behalf_of"), e.Str("actor.via")}, "bot", c.Builder.ID, "token:"+bot.TokenID)
		}
		expect.Equal(t, "proposals", len(c.Viewer.All(l.Path+"/proposals")), 2)
	})
}

func TestRealContractsChangeOnlyWhereAProposalIsAccepted(t *testing.T) {
	files := harness.Samples(t, "documents/*.md")
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.Actor{Client: d.Start(t).Admin()}
		paths := []string{"/documents", "/events"}
		for _, file := range files {
			name, source := filepath.Base(file), strings.TrimRight(harness.Read(t, file), "\n")
			l := doctest.Lease{Path: "/documents/" + by.Post("/documents", harness.Markdown(source)).ID()}
			export := func() string { return strings.TrimRight(by.Get(l.Path+"/markdown").Text, "\n") }
			expect.Equal(t, name, export(), source)

			// The clause to change is the deepest that can be told from the rest.
			var clause harness.JSON
			depth, folios := map[string]int{}, by.Get(l.Path).List("folios")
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
				proposal := l.Path + "/proposals/" + l.Propose(by, clause.ID(), doctest.TextEdit(clause.ID(), was+" Zebras excepted.")).OK().ID()
				expect.List(t, "diff", harness.Column(by.Get(proposal).List("diff"), "text"), was, " Zebras excepted.")
				by.Post(proposal+"/"+step[0], nil)
				expect.Equal(t, name+" after "+step[0], export(), step[1])
			}
			paths = append(paths, l.Path, l.Path+"/markdown", l.Path+"/thread")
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
			expect.Equal(t, path+" after a rebuild", by.Get(path).Text, before)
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
		expect.Equal(t, "export", admin.Get("/documents/"+made.ID()+"/markdown").Text, source)
		expect.Equal(t, "retry", admin.Post("/documents?title=Long", harness.Markdown(source), "Idempotency-Key", "long").Text, made.Text)
		admin.Do(http.MethodPost, "/documents", harness.Markdown(source+"a")).Problem(413, "too_large")
		expect.Equal(t, "the log's head", admin.Get("/documents").Str("position"), made.Str("position"))
	})
}

func TestAClientThatSendsEverythingBeforeReadingLearnsOfTheLimit(t *testing.T) {
	t.Parallel()
	const size = 24 << 20
	for _, sent := range []int{size, 0} {
		upload := harness.StartUpload(t, harness.SQLite(t).Start(t).Admin(), "/documents", size)
		if _, err := upload.Write(make([]byte, sent)); err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, "status", upload.Status(), 413)
	}
}
