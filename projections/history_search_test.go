package projections_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"docket/domain/access"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
	"docket/projections"
	"docket/tests/pgtest"
)

// scatteredLog has five coworkers' streams, with different audiences, and clocks that are sometimes hours out.
func scatteredLog(t testing.TB, random *rand.Rand, batches int) *eventstore.Tail {
	log := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db")))
	t.Cleanup(func() { _ = log.Close() })
	bots := []roster.BotCreated{
		{ID: "a", Workspace: "w", Owner: "member", Profile: roster.Profile{Visibility: roster.Private}},
		{ID: "b", Workspace: "w", Owner: "other", Profile: roster.Profile{Visibility: roster.Private}},
		{ID: "c", Workspace: "w", Owner: "other", Profile: roster.Profile{Visibility: roster.Public}},
		{ID: "d", Workspace: "x", Owner: "member", Profile: roster.Profile{Visibility: roster.Public}},
		{ID: "e", Workspace: "y", Owner: "other", Profile: roster.Profile{Visibility: roster.Public}},
	}
	versions := map[roster.BotID]int64{}
	for i := range batches {
		bot, events := bots[random.IntN(len(bots))], logtest.Events(6)
		for j := range events {
			e := &events[j]
			e.Type, e.Schema, e.Actor.ID, e.CorrelationID = "request.noted", 1, fmt.Sprint("actor", random.IntN(3)), fmt.Sprint("c", i/15)
			e.Time = time.Date(2026, 3, 1, 22, 3*i, j, 0, time.UTC)
			if random.IntN(40) == 0 {
				e.Time = e.Time.Add(time.Duration(random.IntN(7)-3) * time.Hour)
			}
		}
		if versions[bot.ID] == 0 {
			events[0].Type = bot.EventType()
			events[0].Schema, events[0].Data, _ = roster.Bots.Encode(bot)
		}
		logtest.Append(t, log, roster.Bots.Stream(string(bot.ID)), versions[bot.ID], events...)
		versions[bot.ID] += int64(len(events))
	}
	return logtest.Tail(t, log)
}

func TestASearchOfTheHistoryFindsWhatAScanWouldInEitherDirection(t *testing.T) {
	for name, open := range map[string]func(*testing.T) (sqldb.DB, error){
		"sqlite": func(t *testing.T) (sqldb.DB, error) {
			return sqldb.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "views.db"), sqlitefile.Disposable)
		},
		"postgres": func(t *testing.T) (sqldb.DB, error) { return sqldb.OpenPostgres(t.Context(), pgtest.Database(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, db := rand.New(rand.NewPCG(5, 6)), must(open(t))
			t.Cleanup(func() { _ = db.Close() })
			tail := scatteredLog(t, random, 60)
			views := must(projections.Open(t.Context(), db, tail))
			logtest.Follow(t, tail, views.Handlers()...)
			logtest.Background(t, views.Supervise)

			admin := access.Principal{ID: "admin", Person: "admin", Kind: access.KindPerson, Admin: true}
			member := access.Principal{ID: "member", Person: "member", Kind: access.KindPerson, Roles: map[access.WorkspaceID]access.Role{"w": access.Builder, "x": access.Viewer}}
			all := logtest.All(t, tail, eventstore.Start)
			read := func(by access.Principal, q projections.EventQuery) (ids []string) {
				for {
					page := must(views.Events(t.Context(), by, q))
					for _, e := range page.Items {
						ids = append(ids, e.ID)
					}
					if q.After = page.Next; q.After == "" {
						return ids
					}
				}
			}
			some := func() eventstore.Event { return all[random.IntN(len(all))] }
			maybe := func(values ...string) string { return append(values, "", "", "")[random.IntN(len(values)+3)] }
			// moment returns a bound, and whether an event is before it, at it or after it.
			moment := func() (projections.Moment, func(eventstore.Event) int) {
				at := some()
				switch instant := at.Time.Add(time.Duration(random.IntN(3)-1) * time.Second / 2); random.IntN(6) {
				case 0:
					return projections.Moment(at.Position), func(e eventstore.Event) int { return cmp.Compare(e.Position, at.Position) }
				case 1:
					day := at.Time.Format(time.DateOnly)
					return projections.Moment(day), func(e eventstore.Event) int { return cmp.Compare(e.Time.Format(time.DateOnly), day) }
				case 2, 3:
					return projections.Moment(instant.Format(time.RFC3339Nano)), func(e eventstore.Event) int { return e.Time.Compare(instant) }
				}
				return "", func(eventstore.Event) int { return 0 }
			}
			fits := func(filter, value string) bool { return filter == "" || filter == value }
			paged := 0
			for i := range 120 {
				by := []access.Principal{admin, member}[i%2]
				from, sinceFrom := moment()
				to, sinceTo := moment()
				f := projections.EventFilter{
					Type: maybe(some().Type), Stream: maybe(some().Stream), Actor: maybe(some().Actor.ID), Correlation: maybe(some().CorrelationID),
					From: from, To: to,
				}
				var want []string
				for _, e := range all {
					seen := by.Admin || slices.Contains([]string{"bot-a", "bot-c", "bot-d"}, e.Stream)
					if seen && sinceFrom(e) >= 0 && sinceTo(e) <= 0 &&
						fits(f.Type, e.Type) && fits(f.Stream, e.Stream) && fits(f.Actor, e.Actor.ID) && fits(f.Correlation, e.CorrelationID) {
						want = append(want, e.ID)
					}
				}
				limit := 1 + len(want)/4
				for _, backward := range []bool{false, true} {
					if got := read(by, projections.EventQuery{EventFilter: f, Page: projections.Page{Limit: &limit, Backward: backward}}); !slices.Equal(got, want) {
						t.Fatalf("%+v as %s, backward=%v: got %d events, want %d", f, by.ID, backward, len(got), len(want))
					}
					slices.Reverse(want)
				}
				if len(want) > limit {
					paged++
				}
			}
			if paged < 30 {
				t.Errorf("only %d searches went past one page", paged)
			}
		})
	}
}
