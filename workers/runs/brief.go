package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/briefing"
)

const (
	// maxInstruction bounds a coworker's instruction with its skills, in bytes.
	maxInstruction = 320 << 10
	// maxBriefing bounds a document's briefing, in bytes. It also takes no more than half of the model's window.
	maxBriefing = 96 << 10
)

// brief pins the run's instruction: the one that the profile shows, followed by the coworker's skills.
func (w *worker) brief(ctx context.Context, now moment) error {
	instruction := now.bot.Instruction(now.bot.SystemPrompt)
	for _, slug := range now.bot.Granted(roster.GrantSkill) {
		// The interview is for a conversation, and a remote coworker is told nothing.
		if now.bot.Kind() == roster.Remote || roster.Slug(slug) == roster.BotCreator && !w.order.InConversation() {
			continue
		}
		skill, err := w.Commands.Skill(ctx, now.bot.Workspace, roster.Slug(slug))
		if err != nil {
			return err
		}
		switch text := skill.Text; {
		case !skill.Active || len(instruction) > maxInstruction:
		case len(instruction)+len(text.Instructions) > maxInstruction:
			instruction += fmt.Sprintf("\n\n# Skill: %s\n\nThis skill is left out, for length.", text.Name)
		default:
			instruction += fmt.Sprintf("\n\n# Skill: %s\n\n%s\n\n%s", text.Name, text.Description, text.Instructions)
		}
	}
	reach, err := w.reach(ctx, now)
	if err != nil {
		return err
	}
	if w.order.Anchor == "" {
		return w.record(ctx, now.Pin(instruction, reach, w.Limits))
	}

	subject := briefing.Subject{Anchor: w.order.Anchor}
	if subject.Document, err = w.Views.Document(ctx, now.person, w.order.Anchor.Document()); err != nil {
		return err
	}
	if subject.Workspace, err = w.Views.Workspace(ctx, now.person, w.order.Workspace); err != nil {
		return err
	}
	if project := subject.Document.Project; project != "" {
		if subject.Project, err = w.Views.Project(ctx, now.person, project); err != nil {
			return err
		}
	}
	m, _ := w.Models.of(now.bot)
	text := reach + "\n\n" + subject.Write(min(maxBriefing, m.Window*run.BytesPerToken/2))
	return w.record(ctx, now.PinOnDocument(instruction, text, subject.Document.Version, w.Limits))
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
