package projections_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
	"docket/projections"
)

// A pager gives a page of one list, with each item as the position at which it came to be.
type pager func(access.Principal, projections.Page) (positions []string, next string, err error)

func FuzzACursorIsRefusedOrGivesWhatLiesPastIt(f *testing.F) {
	ctx := f.Context()
	db := must(sqldb.OpenSQLite(ctx, filepath.Join(f.TempDir(), "views.db"), sqlitefile.Disposable))
	f.Cleanup(func() { _ = db.Close() })
	tail := scatteredLog(f, rand.New(rand.NewPCG(5, 6)), 15)
	views := must(projections.Open(ctx, db, tail))
	logtest.Follow(f, tail, views.Handlers()...)
	logtest.Background(f, views.Supervise)

	admin := access.Principal{ID: "admin", Person: "admin", Kind: access.KindPerson, Admin: true}
	member := access.Principal{ID: "member", Person: "member", Kind: access.KindPerson, Roles: map[access.WorkspaceID]access.Role{"w": access.Builder, "x": access.Viewer}}
	created := map[string]eventstore.Position{}
	for _, e := range must(views.Events(ctx, admin, projections.EventQuery{EventFilter: projections.EventFilter{Type: "bot.created"}})).Items {
		created[e.Stream] = e.Position
	}
	// The history has a search of its own, and every other list is paged as the roster is.
	lists := map[string]pager{
		"history": func(by access.Principal, page projections.Page) (positions []string, next string, err error) {
			list, err := views.Events(ctx, by, projections.EventQuery{Page: page})
			for _, e := range list.Items {
				positions = append(positions, string(e.Position))
			}
			return positions, list.Next, err
		},
		"roster": func(by access.Principal, page projections.Page) (positions []string, next string, err error) {
			list, err := views.Bots(ctx, by, projections.Scope{Page: page})
			for _, bot := range list.Items {
				positions = append(positions, string(created[roster.Bots.Stream(string(bot.ID))]))
			}
			return positions, list.Next, err
		},
	}

	for _, after := range []string{"", "0", "0000000000000007", "00000000000000070001", "ffffffffffffffff", "000000000000000A", "g", "\x00"} {
		f.Add(after, 2, false)
		f.Add(after, 1, true)
	}
	f.Add("", 0, false)
	f.Fuzz(func(t *testing.T, after string, limit int, backward bool) {
		for name, list := range lists {
			for _, by := range []access.Principal{admin, member} {
				all, _, err := list(by, projections.Page{Limit: new(1000)})
				if err != nil || len(all) < 3 {
					t.Fatalf("%s, as %s: the whole list is %v, %v", name, by.ID, all, err)
				}
				got, next, err := list(by, projections.Page{After: after, Limit: &limit, Backward: backward})
				if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Kind == fault.Invalid {
					if limit >= 1 && limit <= 1000 && (after == "" || slices.Contains(all, after)) {
						t.Fatalf("%s, as %s: a good cursor is refused: %v", name, by.ID, err)
					}
					continue
				}
				want, wantNext := pageOf(all, after, limit, backward)
				if err != nil || !slices.Equal(got, want) || next != wantNext {
					t.Fatalf("%s, as %s: got %v then %q, %v; want %v then %q", name, by.ID, got, next, err, want, wantNext)
				}
			}
		}
	})
}

// pageOf cuts a page from a whole list.
func pageOf(all []string, after string, limit int, backward bool) (page []string, next string) {
	for _, position := range all {
		if after == "" || backward && position < after || !backward && position > after {
			page = append(page, position)
		}
	}
	if backward {
		slices.Reverse(page)
	}
	if len(page) > limit {
		return page[:limit], page[limit-1]
	}
	return page, ""
}
