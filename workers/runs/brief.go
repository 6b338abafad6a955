package runs

import (
	"context"
	"fmt"

	"docket/domain/roster"
	"docket/domain/run"
	"docket/workers/briefing"
)

const (
	// maxInstruction bounds a coworker's instruction with its skills, in bytes.
	maxInstruction = 320 << 10
	// maxBriefing bounds a document's briefing, in bytes. It also takes no more than half of the model's window.
	maxBriefing = 96 << 10
)

// brief pins the run's instruction: the one that the profile shows, followed by the coworker's skills.
func (w *worker) brief(ctx context.Context, s snapshot, a run.Brief) error {
	instruction := s.facts.Coworker.Instruction(s.facts.Coworker.SystemPrompt)
	for _, slug := range a.Skills {
		skill, err := w.Commands.Skill(ctx, s.facts.Coworker.Workspace, roster.Slug(slug))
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
	reach, err := w.reach(ctx, s, a.Tools)
	if err != nil {
		return err
	}
	if s.Kind() != run.DocumentTurn {
		return w.record(ctx, s.Pin(run.Briefed{Instruction: instruction, Briefing: reach, Limits: s.facts.Limits}))
	}

	subject := briefing.Subject{Anchor: w.order.Anchor}
	if subject.Document, err = w.Views.Document(ctx, s.facts.Person, w.order.Anchor.Document()); err != nil {
		return err
	}
	if subject.Workspace, err = w.Views.Workspace(ctx, s.facts.Person, w.order.Workspace); err != nil {
		return err
	}
	if project := subject.Document.Project; project != "" {
		if subject.Project, err = w.Views.Project(ctx, s.facts.Person, project); err != nil {
			return err
		}
	}
	m, _ := w.Models.of(s.facts.Coworker, a.Tier)
	text := reach + "\n\n" + subject.Write(min(maxBriefing, m.Window*run.BytesPerToken/2))
	return w.record(ctx, s.Pin(run.Briefed{Instruction: instruction, Briefing: text, DocumentVersion: subject.Document.Version, Limits: s.facts.Limits}))
}
