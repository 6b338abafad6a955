package word

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/redline"
)

// A node is one of a document's folios, in its tree.
type node struct {
	folio.Folio
	setting  folio.Setting
	depth    int
	parent   *node
	children []*node
}

// treeOf returns the nodes by their folios' numbers.
func treeOf(folios []folio.Folio) map[int]*node {
	tree, settings := make(map[int]*node, len(folios)), folio.Settings(folios)
	for i, f := range folios {
		n := &node{Folio: f}
		if tree[f.ID.Number()] = n; settings != nil {
			n.setting = settings[i]
		}
		if i > 0 {
			n.parent = tree[f.ParentID.Number()]
			n.depth, n.parent.children = n.parent.depth+1, append(n.parent.children, n)
		}
	}
	return tree
}

// A reception turns the differences between a file and what its senders had been sent into proposals.
type reception struct {
	drafter
	file     *File
	units    []*unit
	id       folio.DocumentID
	tree     map[int]*node
	standing folio.Standing
	us       string // the author of our own revisions

	// These are by folios' numbers.
	sent     map[int][]*line
	blamed   map[int]*blame
	outcomes map[int]folio.Outcome
	gone     map[int]bool

	untracked map[*paragraph]bool
	memos     map[*paragraph]string
	proposed  []proposed
	delivery  folio.Delivery
}

type blame struct {
	authors   []string
	untracked bool
}

// A proposed change knows its place in the file, by the index of a paragraph.
type proposed struct {
	folio.Incoming
	at int
}

func newReception(f *File, document folio.Standing) *reception {
	return &reception{
		drafter: drafter{next: document.Issued}, file: f, units: f.units(), id: document.Folios[0].ID.Document(), tree: treeOf(document.Folios), standing: document,
		sent: map[int][]*line{}, blamed: map[int]*blame{}, outcomes: map[int]folio.Outcome{}, gone: map[int]bool{},
		untracked: map[*paragraph]bool{}, memos: map[*paragraph]string{},
	}
}

func (r *reception) blame(n int, authors []string, untracked bool) {
	if r.blamed[n] == nil {
		r.blamed[n] = &blame{}
	}
	r.blamed[n].add(blame{authors, untracked})
	if open, is := r.standing.Open[n]; is {
		r.blamed[n].add(blame{strings.Split(open.Author, ", "), open.Undisclosed})
	}
}

func (b *blame) add(more blame) {
	for _, name := range more.authors {
		if !slices.Contains(b.authors, name) {
			b.authors = append(b.authors, name)
		}
	}
	b.untracked = b.untracked || more.untracked
}

func (r *reception) isWord() bool { return r.tree[0].IsWord() }

func (r *reception) deliver(sent *File) (folio.Delivery, error) {
	if !r.isWord() {
		r.adoptNewLines()
	}
	for n := range r.standing.Open { // what they have removed may be in neither file
		if f := r.tree[n]; f != nil && f.IsParagraph() && r.blamed[n] == nil {
			r.blame(n, nil, false)
		}
	}
	theirs, places, at := map[int][]*line{}, map[int]int{}, 0
	for _, u := range r.units {
		n := r.folios[u.index]
		if places[n] = u.index; u.after != nil {
			theirs[n] = append(theirs[n], u.after)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(r.blamed)) {
		if at = cmp.Or(places[n], at); n != folio.NoFolio {
			places[n] = at
			r.compare(n, theirs[n], at)
		}
	}
	r.proposeRemovals(r.tree[0], places)
	r.proposeInsertions()

	slices.SortStableFunc(r.proposed, func(a, b proposed) int { return a.at - b.at })
	for _, p := range r.proposed {
		outline := p.Change.Outline()
		if err := outline.Fits(); err != nil {
			return folio.Delivery{}, err
		}
		r.delivery.Proposals = append(r.delivery.Proposals, p.Incoming)
	}
	r.delivery.Comments = r.newComments(sent)
	r.delivery.Paragraphs, r.delivery.Kept = r.folios, r.file.Kept()
	return r.delivery, nil
}

// compare proposes what they did to one folio, on top of whatever we have done to it since it was sent.
func (r *reception) compare(n int, theirs []*line, at int) {
	f, sent := r.tree[n], r.sent[n]
	_, open := r.standing.Open[n]
	changed := !slices.EqualFunc(sent, theirs, func(was, now *line) bool {
		reformatted := slices.ContainsFunc(now.shown, func(p *piece) bool { return p.reformatted != nil })
		return was.text() == now.text() && (!reformatted || sameSpans(was.spans, now.spans))
	})
	switch {
	case !changed && !open:
	case f == nil: // we have removed it, or never took it
		for _, l := range theirs {
			r.folios[l.index], r.untracked[l.paragraph] = folio.NoFolio, r.blamed[n].untracked
			if r.memos[l.paragraph] = memos[r.outcomes[n]]; sent != nil && !open {
				r.memos[l.paragraph] = "They changed this, and we have removed it since it was sent."
			}
		}
	case theirs == nil:
		r.gone[n] = f.Kind != folio.Root
	default:
		ours := wording(f)
		base, onto := ours, ours
		if pending, is := r.standing.Reworded[n]; is && sent != nil && !r.isWord() { // it has the Markdown that a file cannot hold
			base, onto = r.render(f, sent), pending
		} else if !open && sent != nil {
			base = r.render(f, sent)
		}
		merged, clashed := redline.Merge(base, onto, r.render(f, theirs))
		if !r.isWord() && !strings.Contains(ours, "\t") {
			merged = strings.Replace(merged, "\t", " ", 1) // the one after its number
		}
		if merged != ours {
			memo := memos[r.outcomes[n]]
			if clashed && r.isWord() {
				memo = strings.TrimSpace(memo + " We have changed the same words since it was sent, and this takes theirs.")
			}
			r.propose(at, f.ID, rewording(f, merged), *r.blamed[n], memo)
		}
	}
}

var memos = map[folio.Outcome]string{folio.Refused: "They rejected our change.", folio.Altered: "They altered our change."}

func (r *reception) propose(at int, anchor folio.ID, change folio.Change, by blame, memo string) *folio.Incoming {
	const longest = 200
	authors := strings.Join(slices.DeleteFunc(by.authors, func(name string) bool { return name == r.us || name == "" }), ", ")
	if by.untracked {
		memo = strings.TrimSpace("Some or all of this was not tracked. " + memo)
	}
	r.proposed = append(r.proposed, proposed{folio.Incoming{
		Filing: folio.Filing{Anchor: anchor, Change: change, Memo: memo},
		Origin: folio.Origin{Author: strings.ToValidUTF8(authors[:min(len(authors), longest)], ""), Undisclosed: by.untracked},
	}, at})
	return &r.proposed[len(r.proposed)-1].Incoming
}

// proposeRemovals proposes each of the largest subtrees of which they have deleted every paragraph, and marks all of it as gone.
func (r *reception) proposeRemovals(root *node, places map[int]int) {
	var mark func(f *node) bool
	whole := map[*node]bool{}
	mark = func(f *node) bool {
		n := f.ID.Number()
		all := r.gone[n] || r.blamed[n] == nil && f.Kind == folio.Module && len(f.children) > 0 && (!f.IsParagraph() || !r.isWord())
		for _, child := range f.children {
			all = mark(child) && all
		}
		whole[f] = all
		return all
	}
	mark(root)
	var visit func(f *node)
	visit = func(f *node) {
		n := f.ID.Number()
		if !whole[f] {
			if r.gone[n] { // only its heading
				r.propose(places[n], f.ID, folio.Change{Op: folio.Rename, FolioID: f.ID}, *r.blamed[n], memos[r.outcomes[n]])
			}
			r.gone[n] = false
			for _, child := range f.children {
				visit(child)
			}
			return
		}
		var (
			by   blame
			at   int
			memo string
		)
		f.walk(func(d *node) {
			n := d.ID.Number()
			if r.gone[n], at, memo = true, cmp.Or(at, places[n]), cmp.Or(memo, memos[r.outcomes[n]]); r.blamed[n] != nil {
				by.add(*r.blamed[n])
			}
		})
		r.propose(at, f.ID, folio.Change{Op: folio.Remove, FolioID: f.ID}, by, memo)
	}
	visit(root)
}

func (f *node) walk(visit func(*node)) {
	visit(f)
	for _, child := range f.children {
		child.walk(visit)
	}
}
