package seal

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type memoryAnchor struct {
	sync.Mutex
	last Checkpoint
}

func (a *memoryAnchor) Load() (Checkpoint, error) {
	a.Lock()
	defer a.Unlock()
	return a.last, nil
}

func (a *memoryAnchor) Save(c Checkpoint) error {
	a.Lock()
	defer a.Unlock()
	a.last = c
	return nil
}

// A site is what one node has: a database that may be tampered with, and a key and an anchor that may not.
type site struct {
	t      testing.TB
	log    eventstore.Log
	db     sqldb.DB
	key    Key
	anchor *memoryAnchor
}

func newSite(t testing.TB) *site {
	s := &site{t: t, key: must(ParseKey(must(NewKey()))), anchor: &memoryAnchor{}}
	s.replaceLog(nil)
	s.replaceTree()
	return s
}

func (s *site) replaceLog(events []eventstore.Event) {
	log := must(sqlite.Open(s.t.Context(), filepath.Join(s.t.TempDir(), "log.db")))
	s.t.Cleanup(func() { _ = log.Close() })
	if err := load(s.t.Context(), log, events); err != nil {
		s.t.Fatal(err)
	}
	s.log = log
}

func (s *site) replaceTree() {
	db := must(sqldb.OpenSQLite(s.t.Context(), filepath.Join(s.t.TempDir(), "seal.db"), sqlitefile.Disposable))
	s.t.Cleanup(func() { _ = db.Close() })
	s.db = db
}

func (s *site) run() (seal *Seal, stop func()) {
	tail := logtest.Tail(s.t, s.log)
	seal = must(Open(s.t.Context(), s.db, tail, s.key, s.anchor))
	unfollow, unguard := logtest.Follow(s.t, tail, seal.Handler()), logtest.Background(s.t, seal.Guard)
	return seal, func() { unguard(); unfollow() }
}

func (s *site) add(n int) {
	for ; n > 0; n -= 1000 {
		logtest.Append(s.t, s.log, logtest.NewStream(), 0, logtest.Events(min(n, 1000))...)
	}
}

func (s *site) events() []eventstore.Event { return logtest.All(s.t, s.log, eventstore.Start) }

func (s *site) export(seal *Seal) string {
	var out bytes.Buffer
	if err := must(seal.Export(s.t.Context(), 0))(&out); err != nil {
		s.t.Fatal(err)
	}
	return out.String()
}

func (s *site) verify(export string, since tlog.Tree) error {
	_, err := Verify(chainOf(export), s.key.Public, since, nil)
	return err
}

// plainRoot is RFC 6962's definition, with none of the tiles or the frontier.
func plainRoot(events []eventstore.Event) tlog.Hash {
	if len(events) == 1 {
		return events[0].Leaf()
	}
	split := 1
	for 2*split < len(events) {
		split *= 2
	}
	return tlog.NodeHash(plainRoot(events[:split]), plainRoot(events[split:]))
}

// The record is spelled out here as the manual has it. Stored seals depend on it never changing.
func TestALeafIsTheDocumentedRecord(t *testing.T) {
	e := eventstore.Event{
		ID: "e", Type: "a.b", Stream: "a-é", Version: 2, Position: "ignored", Time: time.UnixMicro(1_500_000).In(time.FixedZone("", 3600)), Data: []byte(`{}`),
		Metadata: eventstore.Metadata{
			Schema: 1, WorkspaceID: "w", Actor: eventstore.Actor{ID: "i", Kind: "bot", OnBehalfOf: "p", Via: "v"}, CorrelationID: "c",
			Request: &eventstore.Request{Key: "k", Hash: "h", Answer: []byte(`{"id":"x"}`)},
		},
	}
	const record = `1:e,3:a.b,4:a-é,1:2,7:1500000,1:1,1:w,1:i,3:bot,1:p,1:v,1:c,0:,` +
		`64:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a,1:k,1:h,10:{"id":"x"},`
	if e.Leaf() != tlog.RecordHash([]byte(record)) {
		t.Error("the leaf has changed")
	}
	e.Traceparent = "00-t-s-01"
	if e.Leaf() != tlog.RecordHash([]byte(record+`9:00-t-s-01,`)) {
		t.Error("the leaf of a traced event has changed")
	}
}

func TestTwoNodesGrowOneTreeAcrossEveryTileBoundary(t *testing.T) {
	s := newSite(t)
	here, _ := s.run()
	other := *s
	other.anchor = &memoryAnchor{}
	there, _ := other.run()
	size := 0
	for _, next := range []int{1, 2, 3, 255, 256, 257, 1300, 65_535, 65_536, 65_537} {
		s.add(next - size)
		size = next
		events := s.events()
		want := tlog.Tree{N: int64(size), Hash: plainRoot(events)}
		for _, node := range []*Seal{here, there} {
			if got := must(s.key.Public.Open(must(node.Checkpoint(t.Context())))); got != want {
				t.Fatalf("at %d events the tree is %v, want %v", size, got, want)
			}
		}
		for _, i := range []int{0, size / 2, size - 1} {
			proof := must(here.Prove(t.Context(), events[i].Stream, events[i].Version))
			if _, err := must(ParseProof(string(must(json.Marshal(proof))))).Check(s.key.Public); err != nil || proof.Number != int64(i+1) {
				t.Fatalf("event %d of %d is proved as number %d: %v", i+1, size, proof.Number, err)
			}
			proof.Event.Actor.ID = "someone else"
			if _, err := proof.Check(s.key.Public); err == nil {
				t.Fatal("an edited event was proved")
			}
		}
	}
}

func TestVerifyNamesTheFirstBadEvent(t *testing.T) {
	s := newSite(t)
	s.add(1200)
	seal, _ := s.run()
	events, lines := s.events(), strings.SplitAfter(s.export(seal), "\n")
	if err := s.verify(strings.Join(lines, ""), tlog.Tree{}); err != nil {
		t.Fatal(err)
	}
	edit := func(old, with string) func([]string, int) []string {
		return func(l []string, i int) []string {
			if !strings.Contains(l[i], old) {
				t.Fatalf("no %s in %s", old, l[i])
			}
			l[i] = strings.Replace(l[i], old, with, 1)
			return l
		}
	}
	for name, c := range map[string]struct {
		tamper func(lines []string, i int) []string
		says   string
	}{
		"payload":     {edit(`"data":{}`, `"data":{"a":1}`), "edited"},
		"spacing":     {edit(`"data":{}`, `"data":{ }`), "edited"},
		"actor":       {edit(`"tester"`, `"nobody"`), "edited"},
		"time":        {edit(`"time":"2`, `"time":"1`), "edited"},
		"removed":     {func(l []string, i int) []string { return slices.Delete(l, i, i+1) }, "removed|cut off"},
		"swapped":     {func(l []string, i int) []string { i = min(i, 1198); l[i], l[i+1] = l[i+1], l[i]; return l }, "swapped"},
		"repeated":    {func(l []string, i int) []string { return slices.Insert(l, i, l[i]) }, "repeated"},
		"tail cut":    {func(l []string, i int) []string { return slices.Delete(l, max(i, 1), 1200) }, "cut off"},
		"file cut":    {func(l []string, i int) []string { return l[:max(i, 1)] }, "cut off"},
		"line cut":    {func(l []string, i int) []string { i = max(i, 1); return append(l[:i], l[i][:90]) }, "cut off"},
		"field added": {func(l []string, i int) []string { return edit(`"data"`, `"note":1,"data"`)(l, max(i, 1)) }, "edited"},
	} {
		for _, i := range []int{0, 1, 1000, 1199} {
			tampered := c.tamper(slices.Clone(lines), i)
			first := 0
			for first < len(tampered) && tampered[first] == lines[first] {
				first++
			}
			if name == "repeated" {
				first--
			}
			found, _ := errors.AsType[*Finding](s.verify(strings.Join(tampered, ""), tlog.Tree{}))
			if found == nil || found.ID != events[first].ID || found.Number != int64(first+1) ||
				!slices.ContainsFunc(strings.Split(c.says, "|"), func(word string) bool { return strings.Contains(found.What, word) }) {
				t.Errorf("%s at %d: got %v, want event %d (%s)", name, i, found, first+1, events[first].ID)
			}
		}
	}
}

func TestNoChangeOfOneByteGoesUnseen(t *testing.T) {
	s := newSite(t)
	e := logtest.Event(`{"b":"é\u003c","a":1.0}`)
	e.Request = &eventstore.Request{Key: "k", Hash: "h", Answer: []byte(`{"id":"x"}`)}
	logtest.Append(t, s.log, logtest.NewStream(), 0, e, logtest.Event(`{}`))
	seal, _ := s.run()
	export, want := s.export(seal), s.events()
	if !strings.Contains(export, `"data":`+string(e.Data)+"}\n") {
		t.Fatalf("the payload was respelled: %s", export)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range len(export) {
		changed := []byte(export)
		changed[i] ^= 1 << random.IntN(7)
		var got []eventstore.Event
		_, err := Verify(chainOf(string(changed)), s.key.Public, tlog.Tree{}, func(e *eventstore.Event) error {
			got = append(got, *e)
			return nil
		})
		// Positions, and the hints that only name things, may change. What the events say may not.
		for j := range got {
			got[j].Position = want[j].Position
		}
		if err == nil && !bytes.Equal(must(json.Marshal(got)), must(json.Marshal(want))) {
			t.Fatalf("byte %d changed unseen: %s", i, changed)
		}
	}
}

func TestVerifySaysWhenTheKeyOrTheFileIsWrong(t *testing.T) {
	s, stranger := newSite(t), newSite(t)
	s.add(3)
	seal, _ := s.run()
	export := s.export(seal)
	lines := strings.SplitAfter(export, "\n")
	for want, err := range map[string]error{
		"signed with this key":       stranger.verify(export, tlog.Tree{}),
		"empty":                      s.verify("\n", tlog.Tree{}),
		"checkpoint that should":     s.verify(strings.Join(lines[:3], ""), tlog.Tree{}),
		"after the checkpoint":       s.verify(export+lines[0], tlog.Tree{}),
		"closing checkpoint: it was": s.verify(strings.Replace(export, `docket\n3\n`, `docket\n2\n`, 1), tlog.Tree{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if err := s.verify("\r\n"+strings.ReplaceAll(export, "\n", "\r\n\r\n"), tlog.Tree{}); err != nil {
		t.Errorf("with CRLF and blank lines: %v", err)
	}
}

// The operator has the key, and can sign anything. Only a checkpoint kept by someone else catches them.
func TestAKeptCheckpointCatchesARewriteThatWasSignedAgain(t *testing.T) {
	s := newSite(t)
	s.add(10)
	seal, stop := s.run()
	kept := must(s.key.Public.Open(must(seal.Checkpoint(t.Context()))))
	s.add(5)
	if err := s.verify(s.export(seal), kept); err != nil {
		t.Fatalf("a log that only grew: %v", err)
	}
	stop()
	events := s.events()
	events[4].Data = []byte(`{"forged":true}`)
	for _, rewritten := range [][]eventstore.Event{events, events[:3]} {
		s.replaceLog(rewritten)
		s.replaceTree()
		s.anchor = &memoryAnchor{}
		seal, _ = s.run()
		export := s.export(seal)
		if err := s.verify(export, tlog.Tree{}); err != nil {
			t.Fatalf("the forgery should be sound in itself: %v", err)
		}
		if err := s.verify(export, kept); !errors.Is(err, ErrNotSince) {
			t.Errorf("with %d events: %v", len(rewritten), err)
		}
	}
}

func TestAnAlteredPastIsNeverSigned(t *testing.T) {
	alterations := map[string]func([]eventstore.Event) []eventstore.Event{
		"edited": func(e []eventstore.Event) []eventstore.Event { e[300].Data = []byte(`{"forged":true}`); return e },
		"cut":    func(e []eventstore.Event) []eventstore.Event { return e[:300] },
	}
	for name, alter := range alterations {
		for _, treeToo := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " with its tree: ", treeToo), func(t *testing.T) {
				s := newSite(t)
				s.add(600)
				seal, stop := s.run()
				signed, victim := must(seal.Checkpoint(t.Context())), s.events()[300].ID
				stop()
				s.replaceLog(alter(s.events()))
				if treeToo {
					s.replaceTree()
				}
				s.add(1)

				seal, _ = s.run()
				_, err := seal.Checkpoint(t.Context())
				if _, breached := errors.AsType[*Breach](err); !breached || seal.Status().State != Broken || must(s.anchor.Load()) != signed {
					t.Fatalf("got %v, with status %+v", err, seal.Status())
				}
				if _, err := seal.Export(t.Context(), 0); treeToo != (err != nil) {
					t.Fatalf("the export got %v", err)
				}
				if !treeToo {
					found, _ := errors.AsType[*Finding](s.verify(s.export(seal), tlog.Tree{}))
					if found == nil || found.Number != 301 || name == "edited" && found.ID != victim {
						t.Errorf("the auditor finds %v", found)
					}
				}
			})
		}
	}
}

func TestALostTreeIsMadeAgainFromAnUnalteredLog(t *testing.T) {
	s := newSite(t)
	s.add(600)
	seal, stop := s.run()
	before := must(seal.Checkpoint(t.Context()))
	stop()
	s.replaceTree()
	seal, _ = s.run()
	if after, err := seal.Checkpoint(t.Context()); after != before || err != nil {
		t.Errorf("got %q, %v", after, err)
	}
}

func TestRestoreResumesAndRefusesAnotherLog(t *testing.T) {
	s := newSite(t)
	s.add(1500)
	seal, stop := s.run()
	export, events := s.export(seal), s.events()
	stop()

	s.replaceLog(events[:700])
	// Hiding Load leaves only what every Log has.
	if err := Restore(t.Context(), struct{ eventstore.Log }{s.log}, chainOf(export), s.key.Public, Verified{}); err != nil {
		t.Fatal(err)
	}
	if got := s.events(); len(got) != len(events) || plainRoot(got) != plainRoot(events) {
		t.Errorf("%d events were restored", len(got))
	}
	s.add(1)
	other := newSite(t)
	other.add(1)
	for _, log := range []eventstore.Log{s.log, other.log} {
		if err := Restore(t.Context(), log, chainOf(export), s.key.Public, Verified{}); err == nil || !strings.Contains(err.Error(), "empty log") {
			t.Errorf("got %v", err)
		}
	}
}

func TestEventsCannotBeKeptOutOfTheTree(t *testing.T) {
	for _, position := range []string{"0000000000000007", "0000000000999999"} {
		s := newSite(t)
		s.add(5)
		seal, stop := s.run()
		must(seal.Checkpoint(t.Context()))
		stop()
		s.add(2)
		if err := (tiles{s.db}).run(t.Context(), `UPDATE docket_seal SET position = '`+position+`'`); err != nil {
			t.Fatal(err)
		}
		seal, _ = s.run()
		if _, err := seal.Checkpoint(t.Context()); err == nil || seal.Status().State != Broken {
			t.Errorf("with the seal moved on to %s: %v", position, err)
		}
	}
}
