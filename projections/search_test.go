package projections_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
	"docket/projections"
	"docket/projections/projector"
	"docket/tests/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A library is a workspace, with the sample agreement in it.
type library struct {
	*testing.T
	views    *projections.Views
	commands *commands.Service
	call     commands.Call
	shelf    commands.Shelf
	document folio.DocumentID
}

func inEachLibrary(t *testing.T, test func(*library)) {
	for name, open := range map[string]func(*testing.T) (sqldb.DB, error){
		"sqlite": func(t *testing.T) (sqldb.DB, error) {
			return sqldb.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "views.db"), sqlitefile.Disposable)
		},
		"postgres": func(t *testing.T) (sqldb.DB, error) { return sqldb.OpenPostgres(t.Context(), pgtest.Database(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			db, log := must(open(t)), must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db")))
			t.Cleanup(func() { _, _ = db.Close(), log.Close() })
			tail := logtest.Tail(t, log)
			l := &library{T: t, views: must(projections.Open(t.Context(), db, tail))}
			logtest.Follow(t, tail, l.views.Handlers()...)
			logtest.Background(t, l.views.Supervise)
			l.commands, l.call.By = commands.New(tail, l.views), access.Principal{ID: "ada", Person: "ada", Kind: access.KindPerson, Admin: true}
			l.shelf.Workspace = access.WorkspaceID(must(l.commands.CreateWorkspace(t.Context(), l.call, access.Cover{Name: "Legal"})).ID)
			l.document = l.add(string(must(os.ReadFile("../examples/services-agreement.md"))))
			test(l)
		})
	}
}

func (l *library) add(file string) folio.DocumentID {
	return folio.DocumentID(must(l.commands.ImportDocument(l.Context(), l.call, l.shelf, "", []byte(file))).ID)
}

func (l *library) read() projections.Document {
	return must(l.views.Document(l.Context(), l.call.By, l.document))
}

func (l *library) change(change folio.Change) folio.ID {
	return folio.ID(must(l.commands.ChangeDocument(l.Context(), l.call, l.document, change, l.read().Version)).ID)
}

// expect checks the best answer to a question, or with no want, that there is none.
func (l *library) expect(by access.Principal, question, want string) (best projections.Folio) {
	l.Helper()
	chunks := must(l.views.Retrieve(l.Context(), by, l.document, question, 3))
	if len(chunks) > 3 || (len(chunks) == 0) != (want == "") || want != "" && !strings.Contains(chunks[0].Text, want) {
		l.Fatalf("%.80q: got %.200v, want %q first", question, chunks, want)
	}
	if want != "" {
		all := l.read().Folios
		best = all[slices.IndexFunc(all, func(f projections.Folio) bool { return f.ID == chunks[0].Folio })]
		if chunks[0].Revision != best.Revision || chunks[0].Name != best.Name || chunks[0].Document != l.document {
			l.Errorf("%q: %+v does not cite %+v", question, chunks[0], best)
		}
	}
	return best
}

func TestSearchAnswersQuestions(t *testing.T) {
	inEachLibrary(t, func(l *library) {
		l.add("Zebras have liability.")
		for question, want := range map[string]string{
			"How many days does the customer have to pay an invoice?": "within 30 days",
			"What is the cap on liability?":                           "12 months",
			"How much notice is needed to end the agreement?":         "60 days",
			"Can a party be in ARREARS?":                              "in arrears",
			`"disclosing* OR (NEAR: -x & !y | \ '`:                    "disclose",
			"zebras":                                                  "", "what is the": "", "?! \x00\xff": "", "": "", "ᦰ": "",
		} {
			l.expect(l.call.By, question, want)
		}
		stranger := access.Principal{ID: "bo", Person: "bo", Kind: access.KindPerson}
		if _, err := l.views.Retrieve(l.Context(), stranger, l.document, "", 3); !errors.Is(err, fault.NotFound("")) {
			l.Errorf("a stranger got %v", err)
		}
	})
}

func TestSearchFollowsChanges(t *testing.T) {
	inEachLibrary(t, func(l *library) {
		ada := l.call.By
		limit, invoices := l.expect(ada, "exceed", "12 months"), l.expect(ada, "arrears", "arrears")
		bot := ada
		bot.Kind, bot.Readable, bot.Folios = access.KindBot, []string{string(l.document)}, []string{string(limit.ParentID)}
		l.expect(bot, "arrears", "")
		l.expect(bot, "monthly invoices in arrears exceed", "12 months")

		l.change(folio.Change{Op: folio.EditText, FolioID: limit.ID, Text: new(`A <span class="blank">café</span> if 1 < 2 or tea > 3.`)})
		l.expect(ada, "exceed span blank", "")
		l.expect(ada, "cafes", "café")
		l.expect(ada, "tea", "café")
		data := l.change(folio.Change{Op: folio.Insert, ParentID: limit.ParentID, Kind: folio.Data, Name: "Venue", Fields: jsontext.Value(`{"city":"In\nOslo"}`)})
		l.expect(bot, "oslo", "Oslo")
		l.change(folio.Change{Op: folio.EditFields, FolioID: data, Fields: jsontext.Value(`{"city":"Lima"}`)})
		l.expect(bot, "venue", "Lima")
		l.change(folio.Change{Op: folio.Rename, FolioID: data, Name: "Seat"})
		l.expect(bot, "oslo venue", "")
		l.change(folio.Change{Op: folio.Move, FolioID: invoices.ParentID, ParentID: limit.ParentID})
		l.expect(bot, "arrears", "arrears")

		for status := must(l.views.Rebuild(l.Context(), "search")); status.State != projector.Live; {
			l.expect(bot, "seat", "Lima")
			all := must(l.views.Statuses(l.Context())).Items
			if status = all[slices.IndexFunc(all, func(s projector.Status) bool { return s.Name == "search" })]; status.Failure != nil {
				l.Fatal(status.Failure)
			}
		}
		l.expect(bot, "arrears", "arrears")
		l.change(folio.Change{Op: folio.Remove, FolioID: limit.ParentID})
		l.expect(ada, "arrears lima cafe", "")
		l.expect(ada, "arrears lima cafe tea seat party", "party")
	})
}

func TestSearchTakesAnyText(t *testing.T) {
	inEachLibrary(t, func(l *library) {
		block := l.expect(l.call.By, "arrears", "arrears").ID
		var distinct, han strings.Builder
		for i := int64(0); distinct.Len() < folio.MaxFolioSize-20; i++ {
			distinct.WriteString(strconv.FormatInt(i, 36) + "-")
		}
		for i := range folio.MaxFolioSize/3 - 10 {
			fmt.Fprintf(&han, "%c", 0x4e00+i%20000)
		}
		for _, text := range []string{distinct.String(), han.String(), strings.Repeat("한", 80_000), strings.Repeat("x ", 130_000), "&#0; &#xD800;"} {
			l.change(folio.Change{Op: folio.EditText, FolioID: block, Text: new("Walrus " + text)})
			l.expect(l.call.By, "walrus "+text, "Walrus")
		}
	})
}
