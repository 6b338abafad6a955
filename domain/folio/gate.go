package folio

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// ErrOutOfScope is the filing gate's refusal.
var ErrOutOfScope = fault.New(fault.Invalid, "out_of_scope", "The change is outside the anchor's scope.")

// A Filing asks for a change on the authority of an anchor.
type Filing struct {
	Anchor ID     `json:"anchor_id"`
	Change Change `json:"change"`
	Memo   string `json:"memo,omitempty" example:"The playbook gives 45 days."`
}

// Propose files a proposal that answers nobody's turn, and so needs an explicit accept.
// A builder may anchor anywhere; a coworker only at or beneath a folio that it was granted.
// A refusal at the gate returns both its event and ErrOutOfScope, ErrLocked or ErrProposalStale.
func (d *Document) Propose(by access.Principal, id ProposalID, f Filing, basis Basis) ([]event.Event, error) {
	if d.ID == "" || !by.Sees(d.audience) {
		return nil, fault.NotFound("document")
	}
	if !by.Holds(access.Builder, d.audience.Workspace) {
		return nil, fault.Denied("Proposing needs the builder role in the workspace; a coworker needs its owner to have it.")
	}
	return d.file(id, f, basis, "", func(anchor *node) bool {
		return !by.Confined() ||
			slices.ContainsFunc(by.Folios, func(granted string) bool { return anchor.within(d.nodes[ID(granted)]) })
	})
}

// Answer files a proposal in answer to a turn. The anchor is the turn's, whatever the filer would like.
func (d *Document) Answer(turn TurnID, id ProposalID, change Change, memo string, basis Basis) ([]event.Event, error) {
	sent, ok := d.turns[turn]
	if !ok {
		return nil, fault.NotFound("turn")
	}
	f := Filing{Anchor: sent.Anchor, Change: change, Memo: memo}
	if sent.Review != nil {
		var err error
		if f, err = d.finding(change, memo); err != nil {
			return nil, err
		}
	}
	return d.file(id, f, basis, turn, func(*node) bool { return true })
}

func (d *Document) file(id ProposalID, f Filing, basis Basis, turn TurnID, granted func(anchor *node) bool) ([]event.Event, error) {
	refuse := func(as *fault.Error, reason, advice string) ([]event.Event, error) {
		return []event.Event{ProposalRefused{Filing: f, Turn: turn, Reason: reason}}, fault.New(as.Kind, as.Code, "%s%s", reason, advice)
	}
	var c fault.Check
	f.Change.check(&c)
	if f.Change.rewrites() && f.Change.renames() {
		c.Fail("change.name", "cannot be proposed; leave it out")
	}
	c.Prose("memo", f.Memo)
	basis.check(&c)
	if c.Err() == nil && basis.pins() && d.removed(f.Change.pin()) {
		return refuse(ErrProposalStale, "The folio has been removed since it was read.", "")
	}
	anchor := d.find(&c, "anchor_id", f.Anchor)
	d.locate(&c, f.Change)
	if err := c.Err(); err != nil {
		return nil, err
	}

	reason := "The coworker was granted neither this anchor nor a folio above it."
	if granted(anchor) {
		reason = d.oversteps(anchor, f.Change, turn)
	}
	if reason != "" {
		return refuse(ErrOutOfScope, reason, "")
	}
	if d.breaksLock(f.Change) {
		return refuse(ErrLocked, "The change would reach a locked clause, which takes no proposal.", "")
	}
	target := d.nodes[f.Change.pin()]
	if reason := basis.outdatedBy(target, f.Change.Op); reason != "" {
		return refuse(ErrProposalStale, reason, target.present())
	}

	filed := ProposalFiled{ID: id, Filing: f, Base: target.revision, Turn: turn, InReview: d.turns[turn].Review != nil, Removes: d.wouldRemove(f.Change)}
	trial := d.draft()
	switch err := trial.apply(f.Change, id); {
	case err != nil:
		return nil, err
	case len(trial.events) == 0:
		return nil, fault.InField("change", "would change nothing; the folio already says that")
	case !fitsOneAppend(trial.events[0]), filed.Removes != "" && !fitsOneAppend(filed):
		return nil, fault.New(fault.TooLarge, "too_large", "The change is too large to be accepted in one step. Propose it in parts.")
	case len(d.pending) >= MaxPending:
		return nil, fault.New(fault.Conflict, "too_many_pending", "The document has %d pending proposals. Decide some first.", MaxPending)
	}
	return []event.Event{filed}, nil
}

// fitsOneAppend leaves room for the acceptance that would go with a change.
func fitsOneAppend(change event.Event) bool {
	_, stored, err := Documents.Encode(change)
	return err == nil && len(stored) <= maxPart
}

// oversteps is the filing gate. It returns why an anchor does not cover a change, or "" if it does.
//
//	anchor    may edit or remove          may insert
//	block     itself                      a block right after itself; a module right after the module it sits in
//	module    itself and all beneath it   a module right after itself
//	document  everything                  nothing
//
// An empty module or document may also be given children.
func (d *Document) oversteps(anchor *node, ch Change, turn TurnID) string {
	target := d.nodes[ch.Target()]
	switch {
	case ch.rewrites(), ch.Op == Rename && target.folio().IsNumberedHeading():
		return unless(target.within(anchor), "Only the anchor and the folios beneath it may be edited.")
	case ch.Op == Remove:
		return unless(target.within(anchor) && target.Kind != Root, "Only the anchor and the folios beneath it may be removed, and never the document itself.")
	case d.drafts(anchor, ch, turn):
		return ""
	case ch.Op != Insert:
		return "Only edit_text, edit_fields, insert, remove and the rename of a numbered heading can be proposed. A builder makes other changes."
	case anchor.Kind == Root:
		return "Nothing may be inserted from the document's own anchor. Anchor at the folio that the new one should follow."
	case anchor.Kind == Module:
		return unless(ch.Kind == Module && target == anchor, "From a module, only a module may be inserted, right after it.")
	case ch.Kind == Module:
		return unless(target == anchor.parent && target.Kind == Module,
			"From a block, a module may be inserted only right after the module that the block sits in.")
	default:
		return unless(target == anchor, "From a block, another block may be inserted only right after it.")
	}
}

func unless(allowed bool, reason string) string {
	if allowed {
		return ""
	}
	return reason
}
