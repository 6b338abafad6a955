package folio

import (
	"slices"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
)

func manuscript(t *testing.T, blocks int, letter string) Manuscript {
	t.Helper()
	block := Outline{Body: content(strings.Repeat(letter, MaxFolioSize))}
	m, err := NewManuscript("d", Outline{Body: Body{Kind: Root}, Children: slices.Repeat([]Outline{block}, blocks)})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestALargeImportIsStagedAndResumesFromAnyPart(t *testing.T) {
	var stream events
	for more := true; more; {
		// Each part is decided as a retry would be: from the stream, with the file read afresh.
		d := dt.Fold[Document](t, Documents, stream)
		if _, err := d.Comment(dt.Admin, "c", root, "Hm.", false); dt.Refusal(err) != "not_found" || d.Has(root) {
			t.Fatalf("the document shows after %d parts: %v", len(stream), err)
		}
		if _, _, err := d.Create(manuscript(t, 7, "y"), dt.Workspace, ""); len(stream) > 0 && dt.Refusal(err) != "idempotency_key_reused" {
			t.Fatalf("another file went on from part %d: %v", len(stream), err)
		}
		part, again, err := d.Create(manuscript(t, 7, "x"), dt.Workspace, "")
		if err != nil {
			t.Fatal(err)
		}
		if _, data, _ := Documents.Encode(part); len(data) > 1<<20 {
			t.Errorf("part %d has %d bytes", len(stream), len(data))
		}
		stream, more = append(stream, part), again
	}
	var ids []ID
	dt.Fold[Document](t, Documents, stream).Walk(func(f Folio, _ int64) { ids = append(ids, f.ID) })
	if want := []ID{"d.0", "d.1", "d.2", "d.3", "d.4", "d.5", "d.6", "d.7"}; len(stream) != 3 || !slices.Equal(ids, want) {
		t.Errorf("%d parts made %v, want 3 that make %v", len(stream), ids, want)
	}
}

func TestABlockThatEscapesPastOneAppendIsRefusedBeforeAnyPart(t *testing.T) {
	block := Outline{Body: content(strings.Repeat("\x01", MaxFolioSize))}
	_, err := NewManuscript("d", Outline{Body: Body{Kind: Root}, Children: []Outline{block}})
	if got := dt.Refusal(err); got != "invalid file" {
		t.Errorf("refused with %q", got)
	}
}

func TestABlankDocument(t *testing.T) {
	creates := func(title string) command {
		return func(d *Document) (events, error) {
			outline, err := Blank(title, "Be brief.")
			if err != nil {
				return nil, err
			}
			m, _ := NewManuscript("d", outline)
			part, _, err := d.Create(m, dt.Workspace, "j")
			return events{part}, err
		}
	}
	dt.Run(t, Documents, nil, []example{
		{Name: "has only its root", When: creates("Terms"), Then: events{DocumentCreated{
			ID: "d", Workspace: dt.Workspace, Project: "j", Title: "Terms",
			Folios: []Folio{{ID: root, Body: Body{Kind: Root, Name: "Terms", Guide: "Be brief."}}},
		}}},
		{Name: "needs a title", When: creates(" "), Refused: "invalid title"},
	})
}
