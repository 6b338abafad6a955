package wordtest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	dt "docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/folio/word"
)

// Us is who a desk's revisions are by.
const Us = "Our counsel"

// A Desk is a document that is negotiated in memory, with no server.
type Desk struct {
	folio.Document
	// Filed are the proposals of the last file, and Comments its comments.
	Filed    []folio.ProposalFiled
	Comments []folio.CommentAdded

	t       testing.TB
	version int64
	files   map[int][]byte
}

// Must stops a test's goroutine on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Open imports a Word file.
func Open(t testing.TB, file []byte) *Desk {
	t.Helper()
	d := &Desk{t: t, files: map[int][]byte{1: file}}
	m, delivery, err := word.Import(Must(word.Read(file)), "d", func(*folio.Outline) error { return nil })
	for Must(0, err); d.NextRound() == 1; {
		d.apply(slices.Concat(Must(d.CreateFrom(m, delivery, dt.Workspace, "", d.newID()))...))
	}
	return d
}

// OpenMarkdown imports a Markdown file.
func OpenMarkdown(t testing.TB, text string) *Desk {
	d := &Desk{t: t, files: map[int][]byte{}}
	created, _, err := d.Create(Must(folio.NewManuscript("d", Must(markdown.Import([]byte(text), "")))), dt.Workspace, "")
	d.apply(Must([]event.Event{created}, err))
	return d
}

func (d *Desk) newID() func() string {
	n := 0
	return func() string {
		n++
		return fmt.Sprint(d.version, "-", n)
	}
}

func (d *Desk) apply(events []event.Event) {
	for _, e := range events {
		kind, stored, err := folio.Documents.Encode(e)
		e = Must(folio.Documents.Decode(e.EventType(), Must(kind, err), stored))
		d.version++
		d.Evolve(e, d.version)
		switch e := e.(type) {
		case folio.ProposalFiled:
			d.Filed = append(d.Filed, e)
		case folio.CommentAdded:
			d.Comments = append(d.Comments, e)
		}
	}
}

// Try makes a builder's change, if it can be made.
func (d *Desk) Try(ch folio.Change) error {
	_, events, err := d.Edit(dt.Builder, ch, 0)
	d.apply(events)
	return err
}

// Find returns the first folio that has some text.
func (d *Desk) Find(text string) folio.Folio {
	d.t.Helper()
	folios := d.Standing().Folios[1:]
	i := slices.IndexFunc(folios, func(f folio.Folio) bool {
		return strings.Contains(f.Text, text) || f.Kind == folio.Module && f.Name == text
	})
	if i < 0 {
		d.t.Fatalf("no folio has %q", text)
	}
	return folios[i]
}

// Reword replaces some words in the first block that has them.
func (d *Desk) Reword(from, to string) {
	d.t.Helper()
	f := d.Find(from)
	Must(0, d.Try(folio.Change{Op: folio.EditText, FolioID: f.ID, Text: new(strings.Replace(f.Text, from, to, 1))}))
}

// Remark comments on a folio.
func (d *Desk) Remark(anchor folio.ID, text string, external bool) {
	d.apply(Must(d.Comment(dt.Builder, folio.CommentID(d.newID()()), anchor, text, external)))
}

// Decide accepts or rejects a proposal, if it is still pending.
func (d *Desk) Decide(id folio.ProposalID, accept bool) error {
	decide := d.Reject
	if accept {
		decide = d.Accept
	}
	events, err := decide(dt.Builder, id, "")
	d.apply(events)
	return err
}

func (d *Desk) write(folios []folio.Folio) ([]byte, []int) {
	var base *word.File
	s := d.Standing()
	if s.Base.Number > 0 {
		base = Must(word.Read(d.files[s.Base.Number]))
	}
	file, paragraphs, err := word.Export(base, s.Base, word.Draft{Folios: folios, Comments: s.External, Author: Us, Time: time.Unix(1<<31, 0)})
	return Must(file, err), paragraphs
}

// Clean returns the export with no revisions.
func (d *Desk) Clean() []byte {
	file, _ := d.write(d.Standing().Folios)
	return Must(word.Accepted(file))
}

// Send records the export as sent, and returns it.
func (d *Desk) Send() []byte {
	file, paragraphs := d.write(d.Outward())
	d.files[d.NextRound()] = file
	d.apply(d.Document.Send(folio.Round{Author: Us, Paragraphs: paragraphs}))
	return file
}

// Receive takes in what came back of the last file sent.
func (d *Desk) Receive(file []byte) folio.RoundReport {
	s := d.Standing()
	delivery := Must(word.Receive(Must(word.Read(file)), Must(word.Read(d.files[s.Last.Number])), s.Last, s))
	d.Filed, d.Comments, d.files[d.NextRound()] = nil, nil, file
	d.apply(slices.Concat(Must(d.Document.Receive(delivery, d.newID()))...))
	return d.Standing().Base.RoundReport
}

var marks = regexp.MustCompile(`</?[bi]>|[*\\]`)

// Reading returns each paragraph's label and text, less its emphasis.
func Reading(folios []folio.Folio) (paragraphs []string) {
	settings := folio.Settings(folios)
	for i, f := range folios {
		text := f.Text
		if f.Kind == folio.Module {
			text = f.Name
		}
		if text = strings.Join(strings.Fields(settings[i].Label+" "+marks.ReplaceAllString(text, "")), " "); f.IsParagraph() && text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	return paragraphs
}

// Scramble makes some changes at random, and decides some of the other side's.
func (d *Desk) Scramble(r *rand.Rand, changes int) {
	for _, p := range d.Filed {
		if choice := r.IntN(3); choice < 2 {
			_ = d.Decide(p.ID, choice == 0) // it may have gone stale
		}
	}
	phrase := func() string {
		return []string{"promptly", "**in writing**", "R&D \"costs\" < 5%", "within *ten* days", "naïve café 契約"}[r.IntN(5)]
	}
	for range changes {
		folios := d.Standing().Folios
		settings := folio.Settings(folios)
		i, j := r.IntN(len(folios)), r.IntN(len(folios))
		f, other, in := folios[i], folios[j], settings[i]
		words := strings.Split(f.Text, " ")
		at := r.IntN(len(words))
		var ch folio.Change
		switch choice := r.IntN(10); {
		case choice < 5 && f.Kind == folio.Content && !strings.ContainsAny(words[at], "*<>\\_"):
			words[at] = []string{phrase(), words[at] + " " + phrase(), "revised", ""}[r.IntN(4)]
			if strings.Contains(f.Text, "*") {
				words[at] = marks.ReplaceAllString(words[at], "")
			}
			ch = folio.Change{Op: folio.EditText, FolioID: f.ID, Text: new(strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ") + ".")}
		case choice < 5 && f.Kind == folio.Module && f.IsParagraph():
			ch = folio.Change{Op: folio.Rename, FolioID: f.ID, Name: "Amended heading"}
		case choice < 7 && in.Role == folio.Row:
			ch = folio.Change{Op: folio.Insert, AfterID: f.ID, Kind: folio.Module, Children: []folio.Outline{{Body: folio.Body{Kind: folio.Content, Text: "A new row"}}}}
		case choice < 7:
			ch = folio.Change{Op: folio.Insert, AfterID: f.ID, Kind: folio.Content, Text: new("Each party will act " + phrase() + ".")}
		case choice < 9 && in.Role != folio.Notes && (in.Column == 0 || in.Role != ""):
			ch = folio.Change{Op: folio.Remove, FolioID: f.ID}
		case in.Column+settings[j].Column == 0 && in.Role != folio.Notes && settings[j].Role != folio.Notes && (in.Role == folio.Row) == (settings[j].Role == folio.Row):
			ch = folio.Change{Op: folio.Move, FolioID: f.ID, ParentID: other.ParentID, AfterID: other.ID}
		}
		if in.Role != folio.Notes {
			_ = d.Try(ch) // some make no sense
		}
	}
}
