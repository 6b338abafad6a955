package folio

import "docket/domain/event"

// A change to a clause is caused by an acceptance, that by a filing, and that by a builder's turn.

func (e TurnSent) Label() event.Label         { return label("turn", e.ID) }
func (e ProposalFiled) Label() event.Label    { return label("filed", e.ID) }
func (e ProposalAccepted) Label() event.Label { return label("accepted", e.ID) }

func (e ProposalFiled) Cause() event.Label    { return label("turn", e.Turn) }
func (e ProposalRefused) Cause() event.Label  { return label("turn", e.Turn) }
func (e ProposalAccepted) Cause() event.Label { return label("filed", e.ID) }
func (e ProposalRejected) Cause() event.Label { return label("filed", e.ID) }
func (e TextEdited) Cause() event.Label       { return label("accepted", e.Proposal) }
func (e FieldsEdited) Cause() event.Label     { return label("accepted", e.Proposal) }
func (e Renamed) Cause() event.Label          { return label("accepted", e.Proposal) }
func (e Inserted) Cause() event.Label         { return label("accepted", e.Proposal) }
func (ProposalsOutdated) Cause() event.Label  { return event.Preceding }

func label[ID ~string](what string, id ID) event.Label {
	if id == "" {
		return ""
	}
	return event.Label(what + ":" + string(id))
}
