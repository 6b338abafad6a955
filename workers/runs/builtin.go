package runs

import (
	"context"
	"slices"

	"docket/commands"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/workers/tools"
)

// builtIn returns some of Docket's own tools, acting for this run.
func (w *worker) builtIn(s snapshot, names ...string) []tools.Tool {
	if len(names) == 0 {
		return nil
	}
	reader := s.actor()
	if s.Kind() == run.DocumentTurn {
		reader.Readable = []string{string(s.Anchor.Document())}
	}
	propose := tools.Proposing(w.Views, reader, s.Anchor, func(ctx context.Context, f tools.Filing, cause string) (commands.Answer, error) {
		basis, err := w.basis(ctx, s, f.Change.Target())
		if err != nil {
			return commands.Answer{}, err
		}
		call := w.call(s.actor(), "file/"+s.Call().ID, cause)
		if s.Review != nil { // a model may give the same id to a call in another passage
			call.Key += "/" + s.Step
		}
		if s.Kind() == run.DocumentTurn {
			return w.Commands.AnswerTurn(ctx, call, s.Ticket, f.Change, f.Memo, basis)
		}
		return f.AtItsTarget(ctx, w.Commands, call, basis)
	})
	// What follows the approval of a card is the person's act, not the coworker's.
	save := tools.SaveBot(w.Commands, func(ctx context.Context, card roster.Card, cause string) (commands.Answer, error) {
		person, approval := s.facts.Person, string(s.Clearance().ID)
		person.Via = "approval:" + approval
		return w.Commands.Hire(ctx, w.call(person, "hire/"+approval, cause), s.Workspace, card, roster.Draft{By: s.Bot, Approval: approval})
	})
	all := slices.Concat(tools.Roster(w.Views, s.facts.Person, s.Workspace), []tools.Tool{save}, tools.Reading(w.Views, reader), []tools.Tool{propose})
	return slices.DeleteFunc(all, func(t tools.Tool) bool { return !slices.Contains(names, t.Name) })
}

// basis returns what the model had been shown of a folio: in this run or else, in a conversation, in an earlier turn.
func (w *worker) basis(ctx context.Context, s snapshot, id folio.ID) (basis folio.Basis, err error) {
	if basis.Version = s.VersionShown(id); basis.Version > 0 || !s.InConversation() {
		return basis, nil
	}
	left := threadMemory
	_, err = w.walkBack(ctx, func(earlier *run.Run) bool {
		basis.Version, left = earlier.VersionShown(id), left-1
		return basis.Version == 0 && left > 0
	})
	return basis, err
}
