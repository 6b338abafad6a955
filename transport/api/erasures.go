package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/fault"
	"docket/projections"
)

type previewQuery struct {
	Stream string `query:"stream" required:"true" doc:"conversation-ID, document-ID, job-ID, bot-ID, buildout-ID or person-ID." example:"conversation-019b7a52-6c1e-7d40-8a53-2f0e9c4b7d11"`
}

// NewRetention says how long a workspace keeps things.
type NewRetention struct {
	ConversationDays *int `json:"conversation_days" nullable:"false" doc:"A conversation is erased this long after its last turn. 0 keeps it for good." example:"90"`
}

func (s *server) erasureRoutes() {
	query(s, "previewErasure", "/erasures/preview", "Say what an erasure would take, and what else holds a copy", func(r *request, q previewQuery) (commands.Preview, error) {
		return s.Commands.PreviewErasure(r.ctx, r.by, q.Stream)
	})
	command(s, creating("orderErasure", "/erasures", "Erase something, and all that belongs to it, for good"), withBody(s.Commands.OrderErasure))
	query(s, "listErasures", "/erasures", "List erasures", byQuery(s.Views.Erasures))
	query(s, "getErasure", "/erasures/{id}", "Get an erasure", byID(s.Views.Erasure))

	query(s, "listHolds", "/holds", "List the legal holds in force", func(r *request, _ none) (list projections.List[erasure.Hold], err error) {
		if list.Position, err = s.Views.Head(r.ctx); err == nil {
			list.Items, err = s.Commands.Holds(r.ctx, r.by)
		}
		return list, err
	})
	command(s, creating("placeHold", "/holds", "Keep something from being erased"), withBody(s.Commands.PlaceHold))
	command(s, changing("releaseHold", http.MethodDelete, "/holds/{id}", "Release a legal hold"), withID(s.Commands.ReleaseHold))

	query(s, "getRetention", "/workspaces/{id}/retention", "Say how long a workspace keeps conversations", byID(s.Commands.Retention))
	command(s, changing("setRetention", http.MethodPut, "/workspaces/{id}/retention", "Set how long a workspace keeps conversations"),
		func(r *request, b NewRetention) (commands.Answer, error) {
			if b.ConversationDays == nil {
				return commands.Answer{}, fault.InField("conversation_days", "is required; give 0 to keep conversations for good")
			}
			return s.Commands.SetRetention(r.ctx, r.call, path[access.WorkspaceID](r, "id"), erasure.Retention{ConversationDays: *b.ConversationDays})
		})
}

func (s *server) restoreRoutes() {
	query(s, "getRestored", "/restored", "List the tokens and approvals that a restore brought back, and nobody has confirmed", func(r *request, _ none) (projections.Restored, error) {
		ids, err := s.Commands.Unconfirmed(r.ctx, r.by)
		if err != nil {
			return projections.Restored{}, err
		}
		return s.Views.Restored(r.ctx, ids)
	})
	command(s, changing("confirmRestored", http.MethodPost, "/restored/confirm", "Confirm that restored tokens and approvals still stand"), withBody(s.Commands.Confirm))
}
