package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/folio"
)

// NewReview asks Goldie to check a document against its playbooks.
type NewReview struct {
	Round *int `json:"round,omitzero" doc:"Review only the clauses on which this round's Word file has proposals pending." example:"2"`
}

// FolioLock names the folio to lock or unlock.
type FolioLock struct {
	Folio folio.ID `json:"folio_id"`
}

// NewCopy asks for a copy of a document.
type NewCopy struct {
	Title   string           `json:"title,omitempty" doc:"By default, the original's." example:"Services Agreement with Example Ltd"`
	Project access.ProjectID `json:"project_id,omitempty" doc:"By default, the original's."`
}

// playbookRoutes keep documents to a team's standards: playbooks and reviews, locks, templates, and the search for precedents.
func (s *server) playbookRoutes() {
	command(s, changing("setWorkspacePlaybooks", http.MethodPut, "/workspaces/{id}/playbooks", "Say which skills Goldie has in a workspace"),
		withIDAndBody(s.Commands.SetWorkspacePlaybooks))
	command(s, changing("setProjectPlaybooks", http.MethodPut, "/projects/{id}/playbooks", "Say which skills Goldie has in a project"),
		withIDAndBody(s.Commands.SetProjectPlaybooks))
	command(s, creating("reviewDocument", "/documents/{id}/reviews", "Have Goldie review a document against its playbooks"),
		func(r *request, b NewReview) (commands.Answer, error) {
			return s.Commands.Review(r.ctx, r.call, documentID(r), b.Round)
		})

	setLock := func(locked bool) func(*request, FolioLock) (commands.Answer, error) {
		return func(r *request, b FolioLock) (commands.Answer, error) {
			return s.Commands.SetLock(r.ctx, r.call, documentID(r), b.Folio, locked)
		}
	}
	command(s, changing("lockFolio", http.MethodPost, "/documents/{id}/lock", "Close a folio, and all beneath it, to proposals"), setLock(true))
	command(s, changing("unlockFolio", http.MethodPost, "/documents/{id}/unlock", "Open a folio to proposals again"), setLock(false))

	command(s, creating("copyDocument", "/documents/{id}/copy", "Start a document from another"), func(r *request, b NewCopy) (commands.Answer, error) {
		return s.Commands.CopyDocument(r.ctx, r.call, documentID(r), commands.Shelf{Project: b.Project}, b.Title)
	})
	query(s, "search", "/search", "Search every document that the caller may see", byQuery(s.Views.SearchResults))
}
