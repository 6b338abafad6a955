package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// walkBack visits a conversation's earlier runs, latest first, for as long as visit wants more. It counts the rest.
func (w *worker) walkBack(ctx context.Context, visit func(*run.Run) (more bool)) (unread int, _ error) {
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	for i, id := range slices.Backward(ids) {
		if earlier, err := w.Commands.Run(ctx, id); err != nil || !visit(&earlier.Run) {
			return i, err
		}
	}
	return 0, err
}

// earlierTurns reads the thread backwards until there is more than would fit.
func (w *worker) earlierTurns(ctx context.Context, room int) (unread int, turns [][]run.Message, err error) {
	if w.order.Kind() == run.DocumentTurn {
		turns, err = w.earlierOnDocument(ctx)
		return 0, turns, err
	}
	unread, err = w.walkBack(ctx, func(earlier *run.Run) bool {
		turn := earlier.Transcript()
		turns, room = append(turns, turn), room-run.SizeOf(turn)
		return room > 0
	})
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
