package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/commands"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// earlierTurns reads the thread backwards until there is more than would fit.
func (w *worker) earlierTurns(ctx context.Context, room int) (unread int, turns [][]run.Message, err error) {
	if w.order.Kind() == run.DocumentTurn {
		turns, err = w.earlierOnDocument(ctx)
		return 0, turns, err
	}
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	for unread = len(ids); err == nil && unread > 0 && room > 0; unread-- {
		var earlier commands.Progress
		if earlier, err = w.Commands.Run(ctx, ids[unread-1]); err == nil {
			turn := earlier.Transcript()
			turns, room = append(turns, turn), room-run.SizeOf(turn)
		}
	}
	slices.Reverse(turns)
	return unread, turns, err
}

// threadMemory is how many of a thread's last entries are looked at for a turn.
const threadMemory = 200

// earlierOnDocument retells the document's one thread: each earlier turn with its anchor,
// and its answer with what has since become of its proposals.
func (w *worker) earlierOnDocument(ctx context.Context) (turns [][]run.Message, err error) {
	entries, err := w.Views.LatestEntries(ctx, w.order.Anchor.Document(), threadMemory)
	answers := map[folio.TurnID]*strings.Builder{}
	for _, e := range entries {
		switch answer := answers[e.Turn]; {
		case e.Kind == projections.TurnEntry:
			answers[folio.TurnID(e.ID)] = &strings.Builder{}
		case answer == nil:
		case e.Kind == projections.AnswerEntry:
			answer.WriteString(e.Text)
		case e.Kind == projections.ProposalEntry:
			fmt.Fprintf(answer, "[Proposed %s at %s. It is now %s. %s]\n", e.Change.Op, e.Change.Target(), e.State, e.Reason)
		}
	}
	// If this turn is older than all of them, none came before it.
	present := slices.IndexFunc(entries, func(e projections.Entry) bool { return e.ID == string(w.order.ID) })
	for _, e := range entries[:max(present, 0)] {
		if e.Kind != projections.TurnEntry {
			continue
		}
		turn := []run.Message{{Role: run.User, Text: fmt.Sprintf("[At %s] %s", e.Anchor, e.Text)}}
		if answer := answers[folio.TurnID(e.ID)].String(); answer != "" {
			turn = append(turn, run.Message{Role: run.Assistant, Text: answer})
		} else if r, err := w.Commands.Run(ctx, run.ID(e.ID)); err != nil {
			return nil, err
		} else if r.Failure.Code == run.ReplyRefused {
			continue // the provider would refuse every later turn that repeated it
		}
		turns = append(turns, turn)
	}
	return turns, err
}

// history reads the run's conversation backwards, for as many turns as fit.
func (w *worker) history(ctx context.Context) (history run.History, _ error) {
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	if err != nil {
		return nil, err
	}
	for i, fits := len(ids)-1, true; i >= 0 && fits; i-- {
		earlier, err := w.Commands.Run(ctx, ids[i])
		if err != nil {
			return nil, err
		}
		history, fits = history.Prepend(&earlier.Run)
	}
	return history, nil
}
