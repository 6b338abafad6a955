package history

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/postgres"
	"docket/eventstore/sqlite"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestWhyAndBlameLeadFromAClauseToWhoAgreed(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Builder)
		bot := c.Coworker(c.Builder, l.Rent)
		rival := l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Rent is optional.")).OK().ID()
		proposal := l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Rent is due within 45 days.")).OK()
		c.Owner.Post(l.Path+"/proposals/"+proposal.ID()+"/accept", nil)
		l.Change(c.Admin, doctest.TextEdit(l.Roof, "The tenant mends the roof."))
		l.Change(c.Owner, harness.Obj{"op": "move", "folio_id": l.Repairs, "parent_id": l.Root})

		outdated := c.Viewer.Get("/events?type=proposal.outdated").At("items.0")
		expect.Equal(t, "what went stale", outdated.Str("data.proposal_ids.0"), rival)
		chain := c.Viewer.Get("/events/" + outdated.ID() + "/why").List("items")
		expect.List(t, "causes", harness.Column(chain, "type"), "proposal.filed", "proposal.accepted", "folio.text_edited", "proposal.outdated")
		expect.List(t, "their actors", harness.Column(chain, "actor.id"), bot.ID, c.Owner.ID, c.Owner.ID, c.Owner.ID)

		blame := map[string]string{}
		for _, b := range c.Viewer.Get(l.Path + "/blame").List("items") {
			blame[b.ID()] = strings.Join([]string{b.Str("type"), b.Str("changed_by.id"), b.Str("proposal_id"), b.Str("accepted_by"), b.Str("via")}, " ")
			if b.ID() == l.Due {
				expect.Equal(t, "the event", b.Str("event_id"), chain[2].ID())
			}
		}
		expect.Equal(t, "a proposed clause", blame[l.Due], fmt.Sprint("folio.text_edited ", bot.ID, " ", proposal.ID(), " ", c.Owner.ID, " explicit"))
		expect.Equal(t, "an edited clause", blame[l.Roof], "folio.text_edited "+c.Admin.ID+"   ")
		expect.Equal(t, "a moved module", blame[l.Repairs], "folio.inserted "+c.Builder.ID+"   ")

		user := clitest.User{T: t, URL: c.Node.URL, Token: c.Builder.Token}
		lines := harness.Lines(user.Run("doc", "blame", l.ID))
		expect.Contains(t, lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, l.Due) })], "Scout", proposal.ID(), "Test owner", "explicit")
		expect.Contains(t, user.Run("events", "why", outdated.ID()), "proposal.filed")

		filed := c.Viewer.Get("/events?type=proposal.filed").At("items.1")
		for _, moment := range []string{proposal.Str("position"), filed.Str("time")} {
			expect.Contains(t, c.Viewer.Get(l.Path+"/markdown?as_of="+moment).Text, "within 30 days", "landlord")
		}
		c.Viewer.Do(http.MethodGet, l.Path+"?as_of=2001-01-01", nil).Problem(http.StatusNotFound, "not_found")
	})
}

func TestTheHistoryExportsAsCSVAndCloudEvents(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	c.Admin.Post("/bots", harness.Obj{"name": "Hidden", "title": "T", "role_description": "R", "workspace_id": c.Workspace})
	hostile := harness.Obj{"name": `=1+1;=2+2","é`, "title": "T", "role_description": "Two\nlines"}
	c.Builder.Post("/bots", hostile, "X-Correlation-Id", "=cmd")
	c.Builder.Post("/bots", harness.Obj{"name": "Long", "title": "T", "role_description": strings.Repeat("é", 30_000)})
	user := clitest.User{T: t, URL: c.Node.URL, Token: c.Builder.Token}
	want := c.Builder.All("/events?type=bot.created")

	file, hasMark := strings.CutPrefix(user.Run("events", "export", "--type", "bot.created"), "\ufeff")
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	if err != nil || !hasMark || len(rows) != len(want)+1 || strings.Contains(file, ";") || strings.Contains(file, "Hidden") {
		t.Fatalf("%v: %d rows for %d events: %.900s", err, len(rows), len(want), file)
	}
	cell := func(row int, column string) string { return rows[len(rows)-row][slices.Index(rows[0], column)] }
	expect.Equal(t, "a formula", cell(2, "correlation_id"), "'=cmd")
	expect.Equal(t, "a payload", harness.Parse(t, cell(2, "data")).String(), want[len(want)-2].At("data").String())
	expect.List(t, "truncation", []string{cell(2, "data_truncated"), cell(1, "data_truncated")}, "false", "true")

	batch := c.Builder.Get("/events/export?format=cloudevents&type=bot.created")
	expect.Equal(t, "media type", batch.Header.Get("Content-Type"), "application/cloudevents-batch+json")
	expect.Equal(t, "events", len(batch.Value.([]any)), len(want))
	for i, e := range want {
		got := batch.At(fmt.Sprint(i))
		expect.List(t, "a CloudEvent", []string{got.Str("specversion"), got.ID(), got.Str("type"), got.Str("subject"), got.Str("time"), got.At("data").String()},
			"1.0", e.ID(), e.Str("type"), e.Str("stream"), e.Str("time"), e.At("data").String())
	}
	expect.Equal(t, "an empty batch", c.Builder.Get("/events/export?format=cloudevents&type=bot.retired").Text, "[]\n")
	expect.Invalid(t, c.Builder.Do(http.MethodGet, "/events/export?from=yesterday", nil), "from")
	expect.Invalid(t, c.Builder.Do(http.MethodGet, "/events/export?format=xml", nil), "format")
}

// Whichever index a search walks, it must give what reading everything would. Some events carry clocks that are hours out.
func TestFiltersGiveWhatAFullScanWould(t *testing.T) {
	for name, deploy := range map[string]func(testing.TB) *harness.Deployment{"sqlite": harness.SQLite, "postgres": harness.Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, d := rand.New(rand.NewPCG(3, 4)), deploy(t)
			c := cast.New(t, d)
			l := doctest.NewLease(c.Builder)
			bot := c.Coworker(c.Builder, l.Due)
			streams := []string{"document-" + l.ID, "bot-" + bot.ID, "bot-" + c.Coworker(c.Outsider).ID, "bot-goldie"}
			versions := map[string]int64{}
			for _, stream := range streams {
				versions[stream] = int64(len(c.Admin.All("/events?stream=" + stream)))
			}
			c.Node.Stop()

			var log eventstore.Log
			var err error
			if d.DB == "" {
				log, err = sqlite.Open(t.Context(), d.Data+"/log.db")
			} else {
				log, err = postgres.Open(t.Context(), d.DB)
			}
			if err != nil {
				t.Fatal(err)
			}
			for i := range 300 {
				events, stream := logtest.Events(8), streams[random.IntN(len(streams))]
				for j := range events {
					e := &events[j]
					e.Type, e.Actor.ID, e.CorrelationID = "request.noted", fmt.Sprint("actor", random.IntN(3)), fmt.Sprint("c", i/40)
					e.Time = time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC).Add(time.Duration(i)*time.Minute + time.Duration(random.IntN(5000))*time.Millisecond)
					if random.IntN(200) == 0 {
						e.Time = e.Time.Add(time.Duration(random.IntN(7)-3) * time.Hour)
					}
				}
				logtest.Append(t, log, stream, versions[stream], events...)
				versions[stream] += int64(len(events))
			}
			_ = log.Close()

			node := d.Start(t)
			all := c.Admin.On(node).All("/events")
			timeOf := func(text string) time.Time {
				parsed, _ := time.Parse(time.RFC3339Nano, text)
				return parsed
			}
			for _, caller := range []cast.Actor{c.Admin, c.Builder, c.Viewer, c.Outsider, bot} {
				client := caller.On(node)
				visible := client.All("/events")
				expect.Equal(t, "rows exported", strings.Count(client.Get("/events/export").Text, "\r\n"), len(visible)+1)
				for range 25 {
					query, want := url.Values{}, slices.Clone(visible)
					maybe := func(name, field string, excludes func(got, value string) bool) {
						if value := all[random.IntN(len(all))].Str(field); random.IntN(3) == 0 && !query.Has(name) {
							query.Set(name, value)
							want = slices.DeleteFunc(want, func(e harness.JSON) bool { return excludes(e.Str(field), value) })
						}
					}
					for _, filter := range [][2]string{{"type", "type"}, {"stream", "stream"}, {"actor", "actor.id"}, {"correlation", "correlation_id"}} {
						maybe(filter[0], filter[1], func(got, value string) bool { return got != value })
					}
					maybe("from", "time", func(got, value string) bool { return timeOf(got).Before(timeOf(value)) })
					maybe("to", "time", func(got, value string) bool { return timeOf(got).After(timeOf(value)) })
					maybe("from", "position", func(got, value string) bool { return got < value })
					maybe("to", "position", func(got, value string) bool { return got > value })
					if got := client.All("/events?" + query.Encode()); !slices.Equal(harness.Column(got, "id"), harness.Column(want, "id")) {
						t.Fatalf("%s: got %d events, want %d", query.Encode(), len(got), len(want))
					}
				}
			}
		})
	}
}
