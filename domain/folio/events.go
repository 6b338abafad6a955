package folio

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/prose"
)

// Documents is the category of documents' streams, which hold their folios, threads and proposals.
var Documents = event.NewCategory("document", event.OnItsOwn("document"),
	event.Of(DocumentStaged{Source: "sha256:2d5581f5e40c82b40c4720a798b3e69c72cf5a9104be6d37c8f2e1b05a7d4c63"}, func(e DocumentStaged) string {
		return "Imported " + prose.Count(len(e.Folios), "folio")
	}),
	event.Of(DocumentCreated{Title: "Services Agreement"}, func(e DocumentCreated) string { return "Made the document " + prose.Quoted(e.Title) }),

	event.Of(TextEdited{Text: "Payment is due in 45 days."}, func(e TextEdited) string {
		if e.Renumbered {
			return "Renumbered a block to " + prose.Quoted(e.Text)
		}
		return "Changed a block to " + prose.Quoted(e.Text)
	}),
	event.Of(FieldsEdited{Fields: jsontext.Value(`{"days":45}`)}, "Changed a block's fields"),
	event.Of(Renamed{Name: "Payment terms"}, func(e Renamed) string { return "Renamed a folio to " + prose.Quoted(e.Name) }),
	event.Of(GuideSet{Guide: "Keep every period in calendar days."}, func(e GuideSet) string { return "Set a guide" + prose.Because(e.Guide) }),
	event.Of(Inserted{}, func(e Inserted) string { return "Inserted " + prose.Count(len(e.Folios), "folio") }),
	event.Of(Moved{}, "Moved a folio"),
	event.Of(Removed{}, "Removed a folio"),
	event.Of(Locked{}, "Locked a folio"),
	event.Of(Unlocked{}, "Unlocked a folio"),

	event.Of(RoundSent{Round{RoundReport: RoundReport{Number: 2, Direction: Sent}}}, func(e RoundSent) string { return fmt.Sprintf("Sent round %d as a Word file", e.Number) }),
	event.Of(RoundReceived{Round{RoundReport: RoundReport{Number: 3, Direction: Received}}}, func(e RoundReceived) string {
		return fmt.Sprintf("Took in round %d, a Word file with %s", e.Number, prose.Count(e.Proposals, "change"))
	}),

	event.Of(CommentAdded{Text: "Our playbook asks for 45 days."}, func(e CommentAdded) string { return "Commented " + prose.Quoted(e.Text) }),
	event.Of(TurnSent{Text: "Make this 45 days."}, func(e TurnSent) string { return "Asked Goldie " + prose.Quoted(e.Text) }),
	event.Of(TurnAnswered{Text: "I have proposed 45 days."}, func(e TurnAnswered) string { return "Answered " + prose.Quoted(e.Text) }),

	event.Of(ProposalFiled{}, func(e ProposalFiled) string {
		return "Proposed a change" + prose.Because(e.Memo)
	}).AlsoOn(event.ProposalsTopic),
	event.Of(ProposalRefused{Reason: "The change reaches outside its anchor."}, func(e ProposalRefused) string {
		return "A proposal was refused" + prose.Because(prose.Words(e.Reason))
	}).AlsoOn(event.ProposalsTopic),
	event.Of(ProposalAccepted{}, func(e ProposalAccepted) string {
		if e.Via == MovedOn {
			return "Accepted a proposal by moving on"
		}
		return "Accepted a proposal" + prose.Because(e.Reason)
	}).AlsoOn(event.ProposalsTopic),
	event.Of(ProposalRejected{Reason: "We need a date."}, func(e ProposalRejected) string {
		return "Rejected a proposal" + prose.Because(e.Reason)
	}).AlsoOn(event.ProposalsTopic),
	event.Of(ProposalRenumbered{}, "Renumbered a pending proposal").AlsoOn(event.ProposalsTopic),
	event.Of(ProposalsOutdated{}, func(e ProposalsOutdated) string {
		return prose.Count(len(e.IDs), "proposal") + " went stale"
	}).AlsoOn(event.ProposalsTopic),
).WithArchiving()

// The making of a document.
type (
	// DocumentStaged holds a part of an import that is too large for one append.
	// The document does not exist until it is created, with the last part.
	DocumentStaged struct {
		ID        DocumentID         `json:"document_id"`
		Workspace access.WorkspaceID `json:"workspace_id"`
		Source    string             `json:"source"` // a digest of the whole import, so that a retry resumes only the same one
		Folios    []Folio            `json:"folios"`
	}
	// DocumentCreated files a document in a project.
	DocumentCreated struct {
		ID        DocumentID         `json:"document_id"`
		Workspace access.WorkspaceID `json:"workspace_id"`
		Project   access.ProjectID   `json:"project_id"`
		Title     string             `json:"title"`
		CopyOf    DocumentID         `json:"copy_of,omitempty" example:"019cadf3-51c2-7a40-8d17-3be09f6a24d5"`
		Folios    []Folio            `json:"folios"`
	}
)

func (DocumentStaged) EventType() string  { return "document.staged" }
func (DocumentCreated) EventType() string { return "document.created" }

// Audience implements access.Founding, so that a member's live feed has the same parts as their history.
func (e DocumentStaged) Audience() access.Audience {
	return DocumentCreated{ID: e.ID, Workspace: e.Workspace}.Audience()
}

// Audience implements access.Founding.
func (e DocumentCreated) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachWorkspace, Workspace: e.Workspace}
}

// Changes to the tree. Proposal is set when the change is an accepted proposal's.
type (
	// TextEdited replaces a content block's text.
	TextEdited struct {
		Folio      ID         `json:"folio_id"`
		Text       string     `json:"text"`
		Proposal   ProposalID `json:"proposal_id,omitempty"`
		Renumbered bool       `json:"renumbered,omitzero"` // it only keeps numbers and references right, after the change before it
	}
	// FieldsEdited replaces all of a data block's fields.
	FieldsEdited struct {
		Folio    ID             `json:"folio_id"`
		Fields   jsontext.Value `json:"fields"`
		Proposal ProposalID     `json:"proposal_id,omitempty"`
	}
	// Renamed gives a folio a new name. The root's name is the document's title.
	Renamed struct {
		Folio      ID         `json:"folio_id"`
		Name       string     `json:"name"`
		Proposal   ProposalID `json:"proposal_id,omitempty"`
		Renumbered bool       `json:"renumbered,omitzero"` // it only keeps numbers and references right, after the change before it
	}
	// GuideSet replaces the guide of a module or of the document.
	GuideSet struct {
		Folio ID     `json:"folio_id"`
		Guide string `json:"guide"`
	}
	// Inserted adds a folio and, after it in reading order, everything beneath it.
	Inserted struct {
		Folios   []Folio    `json:"folios"`
		Proposal ProposalID `json:"proposal_id,omitempty"`
	}
	// Moved puts a folio under a parent: after a sibling, or else first.
	Moved struct {
		Folio  ID `json:"folio_id"`
		Parent ID `json:"parent_id"`
		After  ID `json:"after_id,omitempty"`
	}
	// Removed takes a folio out, with everything beneath it.
	Removed struct {
		Folio    ID         `json:"folio_id"`
		Proposal ProposalID `json:"proposal_id,omitempty"`
	}
)

func (TextEdited) EventType() string   { return "folio.text_edited" }
func (FieldsEdited) EventType() string { return "folio.fields_edited" }
func (Renamed) EventType() string      { return "folio.renamed" }
func (GuideSet) EventType() string     { return "folio.guide_set" }
func (Inserted) EventType() string     { return "folio.inserted" }
func (Moved) EventType() string        { return "folio.moved" }
func (Removed) EventType() string      { return "folio.removed" }

// The thread.
type (
	// CommentAdded is a remark on a folio.
	CommentAdded struct {
		ID     CommentID `json:"comment_id"`
		Anchor ID        `json:"anchor_id"`
		Text   string    `json:"text"`
		// External says that it is for the other side. Author is the name on one that came in a Word file.
		External bool   `json:"external,omitzero"`
		Author   string `json:"author,omitempty"`
	}
	// TurnSent is a builder's request to the document's coworker. Its anchor bounds what may be proposed in answer.
	TurnSent struct {
		ID      TurnID          `json:"turn_id"`
		Builder access.PersonID `json:"builder_id"`
		Anchor  ID              `json:"anchor_id"`
		Text    string          `json:"text"`
		Review  *Review         `json:"review,omitzero"`
	}
	// TurnAnswered is what the coworker said in the end.
	TurnAnswered struct {
		Turn TurnID `json:"turn_id"`
		Text string `json:"text"`
	}
	// ProposalFiled is a change that passed the gate and awaits a decision.
	ProposalFiled struct {
		ID ProposalID `json:"proposal_id"`
		Filing
		Origin
		Base int64  `json:"base_revision"` // of the folio that it changes, or comes after
		Turn TurnID `json:"turn_id,omitempty"`
		// InReview says that its turn is a review, so that moving on does not accept it.
		InReview bool `json:"in_review,omitzero"`
		// Removes is all the wording that would go with a module.
		Removes string `json:"removes,omitempty" example:"Late fees"`
	}
	// ProposalRefused is a change that the gate turned away.
	ProposalRefused struct {
		Filing
		Turn   TurnID `json:"turn_id,omitempty"`
		Reason string `json:"reason"`
	}
	// ProposalAccepted comes just before the change that it lets in.
	ProposalAccepted struct {
		ID     ProposalID `json:"proposal_id"`
		Via    Via        `json:"via" enum:"explicit,moved_on"`
		Reason string     `json:"reason,omitempty"`
	}
	// ProposalRejected closes a proposal and changes nothing.
	ProposalRejected struct {
		ID     ProposalID `json:"proposal_id"`
		Reason string     `json:"reason,omitempty"`
	}
	// ProposalRenumbered gives a pending proposal the numbers and references that its document now has.
	ProposalRenumbered struct {
		ID     ProposalID `json:"proposal_id"`
		Change Change     `json:"change"`
	}
	// ProposalsOutdated names the pending proposals that the change just before it made stale.
	ProposalsOutdated struct {
		IDs []ProposalID `json:"proposal_ids"`
	}
)

func (CommentAdded) EventType() string       { return "comment.added" }
func (TurnSent) EventType() string           { return "turn.sent" }
func (TurnAnswered) EventType() string       { return "turn.answered" }
func (ProposalFiled) EventType() string      { return "proposal.filed" }
func (ProposalRefused) EventType() string    { return "proposal.refused" }
func (ProposalAccepted) EventType() string   { return "proposal.accepted" }
func (ProposalRejected) EventType() string   { return "proposal.rejected" }
func (ProposalRenumbered) EventType() string { return "proposal.renumbered" }
func (ProposalsOutdated) EventType() string  { return "proposal.outdated" }

// A change to a clause is caused by an acceptance, that by a filing, and that by a builder's turn.

func (e TurnSent) Label() event.Label         { return label("turn", e.ID) }
func (e ProposalFiled) Label() event.Label    { return label("filed", e.ID) }
func (e ProposalAccepted) Label() event.Label { return label("accepted", e.ID) }

func (e ProposalFiled) Cause() event.Label    { return label("turn", e.Turn) }
func (e ProposalRefused) Cause() event.Label  { return label("turn", e.Turn) }
func (e ProposalAccepted) Cause() event.Label { return label("filed", e.ID) }
func (e ProposalRejected) Cause() event.Label { return label("filed", e.ID) }
func (e TextEdited) Cause() event.Label       { return causeOfEdit(e.Proposal, e.Renumbered) }
func (e FieldsEdited) Cause() event.Label     { return label("accepted", e.Proposal) }
func (e Renamed) Cause() event.Label          { return causeOfEdit(e.Proposal, e.Renumbered) }
func (e Inserted) Cause() event.Label         { return label("accepted", e.Proposal) }
func (e Removed) Cause() event.Label          { return label("accepted", e.Proposal) }
func (ProposalRenumbered) Cause() event.Label { return event.Preceding }
func (ProposalsOutdated) Cause() event.Label  { return event.Preceding }

func causeOfEdit(from ProposalID, renumbered bool) event.Label {
	if renumbered && from == "" {
		return event.Preceding
	}
	return label("accepted", from)
}

func label[ID ~string](what string, id ID) event.Label {
	if id == "" {
		return ""
	}
	return event.Label(what + ":" + string(id))
}
