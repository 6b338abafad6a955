package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
)

// An ArchiveDirectory finds what archiving has to end.
type ArchiveDirectory interface {
	// ArchivedWork returns the jobs, the builds, by buildout and number, and the runs that are under way in anything archived.
	ArchivedWork(ctx context.Context) ([]lane.JobID, map[buildout.ID][]int, []run.ID, error)
}

// ArchiveWorkspace archives a workspace with all that is in it, or unarchives it.
func (svc *Service) ArchiveWorkspace(ctx context.Context, call Call, id access.WorkspaceID, archived bool) (Answer, error) {
	return archive[access.Workspace](ctx, svc, call, on(access.Workspaces, id), archived)
}

// ArchiveProject archives a project with its documents, or unarchives it.
func (svc *Service) ArchiveProject(ctx context.Context, call Call, id access.ProjectID, archived bool) (Answer, error) {
	return archive[access.Project](ctx, svc, call, on(access.Projects, id), archived)
}

// ArchiveDocument archives a document, or unarchives it.
func (svc *Service) ArchiveDocument(ctx context.Context, call Call, id folio.DocumentID, archived bool) (Answer, error) {
	return archive[folio.Document](ctx, svc, call, on(folio.Documents, id), archived)
}

// ArchiveConversation archives a conversation, or unarchives it.
func (svc *Service) ArchiveConversation(ctx context.Context, call Call, id run.ConversationID, archived bool) (Answer, error) {
	return archive[run.Conversation](ctx, svc, call, on(run.Conversations, id), archived)
}

// ArchiveBuildout archives a buildout with its versions, or unarchives it.
func (svc *Service) ArchiveBuildout(ctx context.Context, call Call, id buildout.ID, archived bool) (Answer, error) {
	return archive[buildout.Buildout](ctx, svc, call, on(buildout.Buildouts, id), archived)
}

// ArchiveSkill archives a skill, or unarchives it.
func (svc *Service) ArchiveSkill(ctx context.Context, call Call, in access.WorkspaceID, slug roster.Slug, archived bool) (Answer, error) {
	answer, err := archive[roster.Skill](ctx, svc, call, on(roster.Skills, roster.SkillID(in, slug)), archived)
	answer.ID = string(slug)
	return answer, err
}

// archivable is the state of something that says who may archive it.
type archivable[S any] interface {
	state[S]
	ArchivableBy(by access.Principal) error
}

func archive[S any, P archivable[S]](ctx context.Context, svc *Service, call Call, t target, archived bool) (Answer, error) {
	answer, err := executeOn(ctx, svc, call.despiteArchiving(), t, func(s *stream, current P) (outcome, error) {
		if err := cmp.Or(current.ArchivableBy(call.By), s.surroundingsOpen(call.By, s.workspace)); err != nil || archived == s.archived {
			return outcome{}, err
		} else if archived {
			return outcome{events: []event.Event{event.Archived{}}}, nil
		}
		return outcome{events: []event.Event{event.Unarchived{}}}, nil
	})
	if err != nil || !archived {
		return answer, err
	}
	return answer, svc.EndArchivedWork(ctx)
}

// EndArchivedWork cancels the jobs, builds and runs that are under way in anything archived. It is harmless to repeat.
func (svc *Service) EndArchivedWork(ctx context.Context) error {
	call := Call{By: access.System}
	call.By.Via = "archive"
	jobs, builds, runs, err := svc.directory.ArchivedWork(ctx)
	for _, id := range jobs {
		err = cmp.Or(err, unlessOver(svc.CancelJob(ctx, call, id)))
	}
	for id, numbers := range builds {
		for _, number := range numbers {
			err = cmp.Or(err, unlessOver(svc.CancelBuild(ctx, call, VersionRef{id, number})))
		}
	}
	svc.abandon(ctx, call.By.Via, runs)
	return err
}

// despiteArchiving is for what must be possible anywhere: to say who has access, to take a right away, and to end work.
func (c Call) despiteArchiving() Call {
	c.inArchivesToo = true
	return c
}

// requireOpen refuses to put an archived thing to new use. It is for a stream that has just been inspected, so it need not read the log.
func requireOpen[S any, P state[S]](ctx context.Context, svc *Service, by access.Principal, t target) error {
	_, err := withStream(ctx, svc, t, func(s *stream, _ P) (none struct{}, _ error) {
		if s.version == 0 {
			if _, err := s.catchUp(ctx, svc); err != nil {
				return none, err
			}
		}
		return none, s.open(by, s.workspace)
	})
	return err
}

// requireOpenThread refuses a turn's run whose conversation or document is archived.
func (svc *Service) requireOpenThread(ctx context.Context, by access.Principal, t run.Ticket) error {
	if t.InConversation() {
		return requireOpen[run.Conversation](ctx, svc, by, on(run.Conversations, t.ID.Thread()))
	}
	document := on(folio.Documents, t.ID.Thread())
	if _, err := inspect(ctx, svc, document, func(*folio.Document) (bool, error) { return true, nil }); err != nil {
		return err
	}
	return requireOpen[folio.Document](ctx, svc, by, document)
}
