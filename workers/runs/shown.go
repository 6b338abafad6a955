package runs

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/run"
)

// basis returns what the model had been shown of a folio: in this run or else, in a conversation, in an earlier turn.
func (w *worker) basis(ctx context.Context, now moment, id folio.ID) (folio.Basis, error) {
	if version := now.VersionShown(id); version > 0 || w.order.Anchor != "" || w.order.Lane != nil {
		return folio.Basis{Version: version}, nil
	}
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	for _, earlier := range slices.Backward(ids[max(0, len(ids)-threadMemory):]) {
		r, err := w.Commands.Run(ctx, earlier)
		if version := r.VersionShown(id); version > 0 || err != nil {
			return folio.Basis{Version: version}, err
		}
	}
	return folio.Basis{}, err
}

// basis returns what an outside agent had read. One that names a revision is taken at its word, as it may have read by other means.
func (d Desk) basis(ctx context.Context, f filing) (folio.Basis, error) {
	if f.Base != nil {
		return folio.Basis{Revision: f.Base}, nil
	}
	version, err := d.Views.Shown.Version(ctx, d.By.Token, f.Change.Target())
	return folio.Basis{Version: version}, err
}

// useAndNote makes an outside agent's call, and notes what the result shows it before it can act on that.
func (d Desk) useAndNote(ctx context.Context, t usable, args jsontext.Value) (run.Result, error) {
	result, err := t.use(ctx, args)
	if err != nil || d.By.ReadOnly {
		return result, err
	}
	return result, d.Views.Shown.Note(ctx, d.By.Token, result.Shown)
}
