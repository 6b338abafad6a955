package folio

import (
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
)

// Documents is the category of documents' streams, which hold their folios, threads and proposals.
var Documents = event.NewCategory("document",
	event.Of[DocumentStaged](), event.Of[DocumentCreated](),
	event.Of[TextEdited](), event.Of[FieldsEdited](), event.Of[Renamed](), event.Of[GuideSet](),
	event.Of[Inserted](), event.Of[Moved](), event.Of[Removed](),
	event.Of[CommentAdded](), event.Of[TurnSent](), event.Of[TurnAnswered](),
	event.Of[ProposalFiled](), event.Of[ProposalRefused](),
	event.Of[ProposalAccepted](), event.Of[ProposalRejected](), event.Of[ProposalsOutdated](),
)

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
		Folio    ID         `json:"folio_id"`
		Text     string     `json:"text"`
		Proposal ProposalID `json:"proposal_id,omitempty"`
	}
	// FieldsEdited replaces all of a data block's fields.
	FieldsEdited struct {
		Folio    ID             `json:"folio_id"`
		Fields   jsontext.Value `json:"fields"`
		Proposal ProposalID     `json:"proposal_id,omitempty"`
	}
	// Renamed gives a folio a new name. The root's name is the document's title.
	Renamed struct {
		Folio    ID         `json:"folio_id"`
		Name     string     `json:"name"`
		Proposal ProposalID `json:"proposal_id,omitempty"`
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
		Folio ID `json:"folio_id"`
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
	}
	// TurnSent is a builder's request to the document's coworker. Its anchor bounds what may be proposed in answer.
	TurnSent struct {
		ID      TurnID          `json:"turn_id"`
		Builder access.PersonID `json:"builder_id"`
		Anchor  ID              `json:"anchor_id"`
		Text    string          `json:"text"`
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
		Base int64  `json:"base_revision"` // of the folio that it changes, or comes after
		Turn TurnID `json:"turn_id,omitempty"`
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
	// ProposalsOutdated names the pending proposals that the change just before it made stale.
	ProposalsOutdated struct {
		IDs []ProposalID `json:"proposal_ids"`
	}
)

func (CommentAdded) EventType() string      { return "comment.added" }
func (TurnSent) EventType() string          { return "turn.sent" }
func (TurnAnswered) EventType() string      { return "turn.answered" }
func (ProposalFiled) EventType() string     { return "proposal.filed" }
func (ProposalRefused) EventType() string   { return "proposal.refused" }
func (ProposalAccepted) EventType() string  { return "proposal.accepted" }
func (ProposalRejected) EventType() string  { return "proposal.rejected" }
func (ProposalsOutdated) EventType() string { return "proposal.outdated" }
