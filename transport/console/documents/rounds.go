package documents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/console/ui"
)

// negotiation is the page of a document's rounds.
type negotiation struct {
	projections.Document
	rounds []folio.RoundReport // newest first
	labels map[folio.ID]string
	// from and to are the rounds that are being compared, if any are.
	from, to    int
	differences []word.Difference
}

func showRounds(v *ui.Visit) (ui.Page, error) {
	d, err1 := v.Views.Document(v.Ctx, v.By, documentID(v))
	rounds, err2 := v.Commands.Rounds(v.Ctx, v.By, documentID(v))
	if err := errors.Join(err1, err2); err != nil {
		return ui.Page{}, err
	}
	slices.Reverse(rounds)
	n := negotiation{Document: d, rounds: rounds, labels: map[folio.ID]string{}}
	for _, f := range d.Folios {
		n.labels[f.ID] = cmp.Or(strings.TrimSpace(f.Label+" "+f.Name), "A paragraph")
	}
	n.from, _ = strconv.Atoi(v.Query.Get("from"))
	if n.to, _ = strconv.Atoi(v.Query.Get("to")); n.to != 0 {
		n.differences, err1 = v.Commands.CompareRounds(v.Ctx, v.By, d.ID, n.from, n.to)
	}
	return pageOf(d.DocumentCover, roundsPage(n)), err1
}

func fileURL(id folio.DocumentID, path ...any) string {
	return api.Prefix + "/documents/" + string(id) + fmt.Sprint(path...)
}

func redlined(d word.Difference) projections.Entry {
	return projections.Entry{Change: folio.Change{Op: folio.EditText}, Diff: projections.RedlinePhrases(d.Before, d.After)}
}
