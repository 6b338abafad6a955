package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/projections"
)

// NewDocument asks for a blank document.
type NewDocument struct {
	Title   string           `json:"title"`
	Guide   string           `json:"guide,omitempty"`
	Project access.ProjectID `json:"project_id,omitempty" doc:"May be left out if the workspace has only one."`
	InWorkspace
}

// Sight says what a builder has been shown.
type Sight struct {
	Seen int64 `json:"seen,omitzero" doc:"The document's version on the builder's screen. Moving on accepts only proposals filed by then."`
}

// Edit is a builder's own change.
type Edit struct {
	Change folio.Change `json:"change"`
	Sight
}

// Focus is a builder's selection.
type Focus struct {
	Folio folio.ID `json:"folio_id"`
	Sight
}

// NewComment is a remark in the thread.
type NewComment struct {
	Remark
	External bool `json:"external,omitzero" doc:"It is for the other side, and goes out in the Word file."`
}

// A Remark is some words about a folio.
type Remark struct {
	Anchor folio.ID `json:"anchor_id"`
	Text   string   `json:"text" example:"Make this 45 days."`
}

// Turn asks Goldie for something at an anchor.
type Turn struct {
	Remark
	Sight
}

// NewProposal is a change for the filing gate.
type NewProposal struct {
	folio.Filing
	Base *int64 `json:"base_revision,omitzero" doc:"The revision, as you read it, of the folio that the change alters or follows. If that has moved on, the answer is 409 proposal_stale." example:"1"`
}

// Decision goes with accepting or rejecting a proposal.
type Decision struct {
	Reason string `json:"reason,omitempty" example:"We need a date."`
}

type markdownFile string

func (markdownFile) mediaTypes() []string { return markdownTypes[:1] }

func (m markdownFile) write(c *gin.Context) {
	c.Data(http.StatusOK, "text/markdown; charset=utf-8", []byte(m))
}

func documentID(r *request) folio.DocumentID { return path[folio.DocumentID](r, "id") }

func (s *server) folioRoutes() {
	document := func(r *request, q asOf) (projections.Document, error) {
		if q.Moment != "" {
			return s.Views.DocumentAsOf(r.ctx, r.by, documentID(r), q.Moment)
		}
		return s.Views.Document(r.ctx, r.by, documentID(r))
	}
	query(s, "listDocuments", "/documents", "List documents", byQuery(s.Views.Documents))
	query(s, "getDocument", "/documents/{id}", "Get a document's folios", document)
	query(s, "exportDocument", "/documents/{id}/markdown", "Get a document as Markdown", func(r *request, q asOf) (markdownFile, error) {
		d, err := document(r, q)
		if err != nil {
			return "", err
		}
		return markdownFile(d.Markdown()), nil
	})
	query(s, "blameDocument", "/documents/{id}/blame", "Say who last changed each folio, and who accepted it", byID(s.Views.Blame))
	command(s, creating("createDocument", "/documents", "Import a Markdown or Word file, or start a blank document").
		taking(append([]string{word.MediaType}, markdownTypes...), word.MaxSize, "workspace_id", "project_id", "title"),
		func(r *request, b NewDocument) (commands.Answer, error) {
			shelf := commands.Shelf{Workspace: b.of(r), Project: either(r, "project_id", b.Project)}
			if r.fileType == word.MediaType {
				return s.Commands.ImportWord(r.ctx, r.call, shelf, r.query.Get("title"), r.file)
			} else if r.file != nil {
				return s.Commands.ImportDocument(r.ctx, r.call, shelf, r.query.Get("title"), r.file)
			}
			return s.Commands.CreateDocument(r.ctx, r.call, shelf, either(r, "title", b.Title), b.Guide)
		})
	command(s, changing("changeDocument", http.MethodPost, "/documents/{id}/changes", "Make a builder's own change"),
		func(r *request, b Edit) (commands.Answer, error) {
			return s.Commands.ChangeDocument(r.ctx, r.call, documentID(r), b.Change, b.Seen)
		})
	command(s, changing("focus", http.MethodPost, "/documents/{id}/focus", "Say which folio a builder has selected"),
		func(r *request, b Focus) (commands.Answer, error) {
			return s.Commands.Focus(r.ctx, r.call, documentID(r), b.Folio, b.Seen)
		})
	s.threadRoutes()
	s.roundRoutes()
}

func (s *server) threadRoutes() {
	proposal := func(r *request) folio.ProposalID { return path[folio.ProposalID](r, "pid") }

	query(s, "getThread", "/documents/{id}/thread", "List a document's comments, turns, answers and proposals in order", byIDAndQuery(s.Views.Thread))
	command(s, creating("comment", "/documents/{id}/comments", "Comment on a folio"), func(r *request, b NewComment) (commands.Answer, error) {
		return s.Commands.Comment(r.ctx, r.call, documentID(r), b.Anchor, b.Text, b.External)
	})

	command(s, creating("sendTurn", "/documents/{id}/turns", "Ask Goldie for something at an anchor"), func(r *request, b Turn) (commands.Answer, error) {
		return s.Commands.SendTurn(r.ctx, r.call, documentID(r), b.Anchor, b.Text, b.Seen)
	})

	query(s, "listProposals", "/documents/{id}/proposals", "List a document's proposals", byIDAndQuery(s.Views.Proposals))
	query(s, "getProposal", "/documents/{id}/proposals/{pid}", "Get a proposal and its diff", func(r *request, _ none) (projections.Entry, error) {
		return s.Views.Proposal(r.ctx, r.by, documentID(r), proposal(r))
	})
	command(s, creating("propose", "/documents/{id}/proposals", "File a proposal"), func(r *request, b NewProposal) (commands.Answer, error) {
		return s.Commands.Propose(r.ctx, r.call, documentID(r), b.Filing, folio.Basis{Revision: b.Base})
	})
	command(s, changing("acceptProposal", http.MethodPost, "/documents/{id}/proposals/{pid}/accept", "Accept a proposal"),
		func(r *request, b Decision) (commands.Answer, error) {
			return s.Commands.Accept(r.ctx, r.call, documentID(r), proposal(r), b.Reason)
		})
	command(s, changing("rejectProposal", http.MethodPost, "/documents/{id}/proposals/{pid}/reject", "Reject a proposal"),
		func(r *request, b Decision) (commands.Answer, error) {
			return s.Commands.Reject(r.ctx, r.call, documentID(r), proposal(r), b.Reason)
		})
}
