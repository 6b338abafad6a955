// Package restore holds the rules for what a backup brings back. The log that it was taken from may have gone on to revoke any
// of its tokens, and to decide any of its approvals, so each counts only once an admin has confirmed it.
package restore

import (
	"slices"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// Restores is the category of the streams that say what has been confirmed since one restore.
var Restores = event.NewCategory("restore", event.On(event.SettingsTopic),
	event.Of(Confirmed{}, func(e Confirmed) string {
		return "Confirmed " + prose.Count(len(e.Tokens), "token") + " and " + prose.Count(len(e.Approvals), "approval") + " after a restore"
	}),
)

// An ID identifies one restore.
type ID string

// maxPerEvent keeps each list of ids within one append.
const maxPerEvent = 4000

// Confirmed says that some tokens have not been revoked since the backup, and that some approvals have not been decided.
type Confirmed struct {
	Tokens    []access.TokenID `json:"token_ids,omitempty"`
	Approvals []approval.ID    `json:"approval_ids,omitempty"`
}

func (Confirmed) EventType() string { return "restore.confirmed" }

// What meets those who come with something that has not been confirmed.
var (
	ErrTokenUnconfirmed = fault.New(fault.Unauthenticated, "unauthenticated",
		"This token was restored from a backup, and may have been revoked since. An admin can confirm it with docket restored confirm, or issue a new one.")
	ErrApprovalUnconfirmed = fault.New(fault.Conflict, "unconfirmed",
		"This approval was restored from a backup, and may have been decided since. Deny it, or have an admin confirm that it is still open, with docket restored confirm.")
)

// A Restore is what has been confirmed since one.
type Restore struct{ confirmed map[string]bool }

// Evolve implements event.State.
func (r *Restore) Evolve(e event.Event, _ int64) {
	if r.confirmed == nil {
		r.confirmed = map[string]bool{}
	}
	c, _ := e.(Confirmed)
	for _, id := range c.Tokens {
		r.confirmed[string(id)] = true
	}
	for _, id := range c.Approvals {
		r.confirmed[string(id)] = true
	}
}

// Has reports whether a token or an approval has been confirmed.
func (r *Restore) Has(id string) bool { return r.confirmed[id] }

// Unconfirmed returns those of some that have not been.
func (r *Restore) Unconfirmed(c Confirmed) Confirmed {
	return Confirmed{
		Tokens:    slices.DeleteFunc(slices.Clone(c.Tokens), func(id access.TokenID) bool { return r.Has(string(id)) }),
		Approvals: slices.DeleteFunc(slices.Clone(c.Approvals), func(id approval.ID) bool { return r.Has(string(id)) }),
	}
}

// A Confirmation names what an admin vouches for.
type Confirmation struct {
	Tokens       []access.TokenID `json:"token_ids,omitempty"`
	Approvals    []approval.ID    `json:"approval_ids,omitempty"`
	AllTokens    bool             `json:"all_tokens,omitzero" example:"true"`
	AllApprovals bool             `json:"all_approvals,omitzero"`
}

// Confirm is for admins. It takes only what the backup brought back, and says whether there is more than fits in one event.
func (r *Restore) Confirm(by access.Principal, c Confirmation, restored Confirmed) (_ []event.Event, more bool, _ error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, false, err
	}
	var check fault.Check
	wanted := r.Unconfirmed(Confirmed{
		Tokens:    choose(&check, "token_ids", c.Tokens, c.AllTokens, restored.Tokens),
		Approvals: choose(&check, "approval_ids", c.Approvals, c.AllApprovals, restored.Approvals),
	})
	tokens, approvals := len(wanted.Tokens), len(wanted.Approvals)
	if err := check.Err(); err != nil || tokens+approvals == 0 {
		return nil, false, err
	}
	return []event.Event{Confirmed{wanted.Tokens[:min(tokens, maxPerEvent)], wanted.Approvals[:min(approvals, maxPerEvent)]}}, max(tokens, approvals) > maxPerEvent, nil
}

func choose[ID ~string](check *fault.Check, field string, named []ID, all bool, restored []ID) []ID {
	known := slices.Sorted(slices.Values(restored))
	for _, id := range named {
		if _, found := slices.BinarySearch(known, id); !found {
			check.Fail(field, "has %.80q, which is nothing that a restore brought back and that is still open", id)
			break
		}
	}
	if all {
		return restored
	}
	return named
}
