package documents

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

func showBlame(v *ui.Visit) (ui.Page, error) {
	cover, err := v.Views.DocumentCover(v.Ctx, v.By, documentID(v))
	if err != nil {
		return ui.Page{}, err
	}
	blame, err := v.Views.Blame(v.Ctx, v.By, cover.ID)
	folios := make([]projections.Folio, len(blame.Items))
	for i, b := range blame.Items {
		folios[i] = b.Folio
	}
	return pageOf(cover, blamePage(cover, cardsOf(folios), blame.Items)), err
}

func blamePieces(cards []card, blame []projections.Blame) (pieces []ui.Piece) {
	for i, c := range cards {
		pieces = append(pieces, ui.Piece{Body: blamed(c, blame[i].Authorship)})
	}
	return pieces
}

// A step is a document just after one of its changes.
type step struct {
	projections.DocumentChange
	number, last int
	cards        []card
	subject      card                   // the folio that changed; if it was removed, as it had been
	diff         []projections.DiffPart // of an edit
}

func (s step) pieces() []ui.Piece {
	return drawer(func(r row) []templ.Component { return []templ.Component{pastCard(r.card, s, r.is(s.Folio))} }).pieces(layOut(s.cards, nil))
}

var deeds = map[folio.Op]string{
	"": "created", folio.EditText: "edited", folio.EditFields: "changed the fields of", folio.Insert: "inserted",
	folio.Move: "moved", folio.Remove: "removed", folio.Rename: "renamed a folio to", folio.SetGuide: "set the guide of",
}

func showHistory(v *ui.Visit) (ui.Page, error) {
	cover, err := v.Views.DocumentCover(v.Ctx, v.By, documentID(v))
	if err != nil {
		return ui.Page{}, err
	}
	changes, err := v.Views.DocumentChanges(v.Ctx, v.By, cover.ID)
	if err != nil {
		return ui.Page{}, err
	}
	asked, _ := strconv.Atoi(v.Query.Get("step")) // anything else means the latest
	s := step{number: min(max(cmp.Or(asked, len(changes)), 1), len(changes)), last: len(changes)}
	s.DocumentChange = changes[s.number-1]

	after := func(c projections.DocumentChange) (cards []card, subject card, _ error) {
		d, err := v.Views.DocumentAsOf(v.Ctx, v.By, cover.ID, projections.Moment(c.Position))
		cards = cardsOf(d.Folios)
		if i := slices.IndexFunc(cards, func(c card) bool { return c.is(s.Folio) }); i >= 0 {
			subject = cards[i]
		}
		return cards, subject, err
	}
	if s.cards, s.subject, err = after(s.DocumentChange); err != nil {
		return ui.Page{}, err
	}
	var before card
	switch s.Op {
	case folio.Remove:
		_, s.subject, err = after(changes[s.number-2])
	case folio.EditText, folio.EditFields:
		_, before, err = after(changes[s.number-2])
		if s.subject.Kind.IsBlock() { // and not a module whose heading was a block
			s.diff = s.subject.DiffFrom(before.Folio)
		}
	default:
	}
	return pageOf(cover, historyPage(cover, s), "documents-history.js"), err
}
