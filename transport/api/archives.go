package api

import (
	"context"
	"net/http"
	"strings"

	"docket/commands"
	"docket/domain/roster"
)

func (s *server) archiveRoutes() {
	archivingByID(s, "Workspace", s.Commands.ArchiveWorkspace)
	archivingByID(s, "Project", s.Commands.ArchiveProject)
	archivingByID(s, "Document", s.Commands.ArchiveDocument)
	archivingByID(s, "Conversation", s.Commands.ArchiveConversation)
	archivingByID(s, "Buildout", s.Commands.ArchiveBuildout)
	archiving(s, "Skill", func(r *request, b InWorkspace, archived bool) (commands.Answer, error) {
		skill, err := s.Views.Skill(r.ctx, r.by, b.of(r), path[roster.Slug](r, "id"))
		if err != nil {
			return commands.Answer{}, err
		}
		return s.Commands.ArchiveSkill(r.ctx, r.call, skill.Workspace, skill.ID, archived)
	})
	command(s, changing("discardVersion", http.MethodPost, versionPath+"/discard", "Take an unpublished version off the board for good"),
		func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.DiscardVersion(r.ctx, r.call, versionOf(r))
		})
}

// archiving declares the two routes of one kind of thing.
func archiving[B any](s *server, kind string, serve func(_ *request, _ B, archived bool) (commands.Answer, error)) {
	what := strings.ToLower(kind)
	command(s, changing("archive"+kind, http.MethodPost, "/"+what+"s/{id}/archive", "Take a "+what+" out of the lists, and make it read-only"),
		func(r *request, b B) (commands.Answer, error) { return serve(r, b, true) })
	command(s, changing("unarchive"+kind, http.MethodPost, "/"+what+"s/{id}/unarchive", "Bring an archived "+what+" back"),
		func(r *request, b B) (commands.Answer, error) { return serve(r, b, false) })
}

func archivingByID[ID ~string](s *server, kind string, archive func(context.Context, commands.Call, ID, bool) (commands.Answer, error)) {
	archiving(s, kind, func(r *request, _ none, archived bool) (commands.Answer, error) {
		return archive(r.ctx, r.call, path[ID](r, "id"), archived)
	})
}
