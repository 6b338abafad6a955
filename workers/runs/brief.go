package runs

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"docket/commands"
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
	return w.briefOnDocument(ctx, s, a.Tier, instruction, reach)
}

// briefOnDocument adds the playbooks to the instruction, and the turn's surroundings to the briefing.
func (w *worker) briefOnDocument(ctx context.Context, s snapshot, tier roster.Tier, instruction, reach string) (err error) {
	subject := briefing.Subject{Anchor: w.order.Anchor, Reviewing: s.Review != nil}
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
	if subject.Comments, err = w.Views.CommentsOn(ctx, subject.Document.ID, subject.Remarked(), maxRemarks); err != nil {
		return err
	}
	window, err := w.windowOf(ctx, s.facts.Coworker, tier)
	if err != nil {
		return err
	}
	room := window * run.BytesPerToken
	playbooks, whole, err := w.playbooks(ctx, commands.Shelf{Workspace: w.order.Workspace, Project: subject.Document.Project}, min(maxInstruction, room*2/3)-len(instruction))
	switch {
	case err != nil:
		return err
	case subject.Reviewing && !whole:
		return w.record(ctx, tooLongForReview(s))
	case subject.Reviewing && playbooks == "":
		return commands.ErrNoPlaybook
	}
	budget := min(maxBriefing, (room-len(playbooks))/2)
	if subject.Reviewing { // it is sent again with every passage
		budget /= 4
	}
	instruction += playbooks
	text := reach + "\n\n" + subject.Write(budget)
	return w.record(ctx, s.Pin(run.Briefed{Instruction: instruction, Briefing: text, DocumentVersion: subject.Document.Version, Limits: s.facts.Limits}))
}

//go:embed reach.md
var reachFile string

var reachTemplate = template.Must(template.New("reach").Funcs(template.FuncMap{"join": joinSome}).Parse(reachFile))

// maxNamed bounds the tools, and the documents, that a coworker is told of by name.
const maxNamed = 30

func joinSome(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// reach tells a coworker what it can get at, so that it does not claim to have looked where it cannot.
// It is made from what the run is really offered, and not from the grants, which may name what is forbidden or gone.
func (w *worker) reach(ctx context.Context, s snapshot, set run.Toolset) (string, error) {
	reach := struct {
		Tools, Documents []string
		Anchored, Remote bool
	}{Anchored: s.Kind() == run.DocumentTurn, Remote: s.facts.Coworker.Kind() == roster.Remote}
	tools, err := w.offer(ctx, s, set)
	if err != nil {
		return "", err
	}
	for _, t := range tools {
		reach.Tools = append(reach.Tools, t.Name)
	}
	if actor := s.actor(); !reach.Anchored && len(actor.Folios) > 0 {
		covers, err := w.Views.Documents(ctx, actor, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxNamed + 1)}}})
		if err != nil {
			return "", err
		}
		for _, cover := range covers.Items {
			reach.Documents = append(reach.Documents, fmt.Sprintf("%.80q (folio %s)", cover.Title, cover.ID.Folio(0)))
		}
	}
	var text strings.Builder
	err = reachTemplate.Execute(&text, reach)
	return strings.TrimSpace(text.String()), err
}
