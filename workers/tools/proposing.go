package tools

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/input"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/briefing"
)

// A Filing has no anchor: that comes from the turn or the grant, whatever the model sends.
type Filing struct {
	Change folio.Change
	Memo   string
	// Base is the revision that the author says it read, if it says.
	Base *int64
}

// AtItsTarget files a proposal that answers no turn.
func (f Filing) AtItsTarget(ctx context.Context, svc *commands.Service, call commands.Call, basis folio.Basis) (commands.Answer, error) {
	anchor := cmp.Or(f.Change.Target(), f.Change.ParentID)
	return svc.Propose(ctx, call, anchor.Document(), folio.Filing{Anchor: anchor, Change: f.Change, Memo: f.Memo}, basis)
}

// Proposing returns the tool that files a proposal: at the anchor of a turn or, with none, under the actor's grants.
func Proposing(views *projections.Views, actor access.Principal, anchor folio.ID, file func(ctx context.Context, f Filing, cause string) (commands.Answer, error)) Tool {
	type (
		arguments struct {
			Change jsontext.Value `json:"change"`
			Memo   string         `json:"memo"`
			Base   *int64         `json:"base_revision"`
		}
		filed struct {
			ID    string      `json:"proposal_id"`
			State folio.State `json:"state"`
			Note  string      `json:"note"`
		}
	)
	t := builtIn("file_proposal", func(ctx context.Context, args arguments, cause string) (run.Result, error) {
		f := Filing{Memo: args.Memo, Base: args.Base}
		if err := input.JSON(args.Change, &f.Change); err != nil {
			return run.Result{}, fault.InField("change", "is wrong: %v", err)
		}
		answer, err := file(ctx, f, cause)
		if errors.Is(err, folio.ErrProposalStale) {
			return staleResult(ctx, views, actor, f.Change.Target(), err)
		} else if err != nil {
			return run.Result{}, err
		}
		return showing(filed{answer.ID, folio.Pending, "It is filed. Nothing changes until a person accepts it."}, nil)
	})
	if anchor != "" {
		t.Description += " Your briefing says what your anchor lets you change."
		return t
	}
	granted := actor.Folios[:min(len(actor.Folios), maxListed)]
	t.Description += " You may change only these folios and what is beneath them: " + cmp.Or(strings.Join(granted, ", "), "none")
	if len(granted) < len(actor.Folios) {
		t.Description += ", and any others that you were granted"
	}
	return t
}

// staleResult gives a refused author the folio as it is now, which is then what they have been shown.
func staleResult(ctx context.Context, views *projections.Views, actor access.Principal, id folio.ID, refused error) (run.Result, error) {
	d, err := views.Document(ctx, actor, id.Document())
	if err != nil {
		return run.Result{}, err
	}
	passage, shown, err := briefing.Open(d, id, maxPassage)
	if err != nil { // it has gone, as the refusal says
		return run.Refused(run.ProposalStale, "%v", refused), nil //nolint:nilerr // a refusal is a result
	}
	result, err := showing(struct {
		Error  run.Outcome `json:"error"`
		Detail string      `json:"detail"`
		briefing.Passage
	}{
		run.ProposalStale, "Nothing was filed: someone changed or moved the folio after you read it. Here it is now. " +
			"If your change is still needed, draft it again from this text, and keep theirs.", passage,
	}, shown)
	result.Outcome = run.ProposalStale
	return result, err
}
