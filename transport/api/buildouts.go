package api

import (
	"net/http"
	"strconv"

	"docket/commands"
	"docket/domain/buildout"
	"docket/projections"
)

// NewBuildout is a first bundle as JSON.
type NewBuildout struct {
	buildout.Bundle
	InWorkspace
}

const maxBundleFile = 1 << 20

// withBundle runs a command on the request's bundle, which came either as a file or as JSON.
func withBundle(r *request, bundle buildout.Bundle, run func(buildout.Bundle) (commands.Answer, error)) (_ commands.Answer, err error) {
	if r.file != nil {
		if bundle, err = buildout.ParseYAML(r.file); err != nil {
			return commands.Answer{}, err
		}
	}
	return run(bundle)
}

const versionPath = "/buildouts/{id}/versions/{n}"

func versionOf(r *request) commands.VersionRef {
	n, _ := strconv.Atoi(path[string](r, "n")) // what is not a number names no version
	return commands.VersionRef{Buildout: path[buildout.ID](r, "id"), Number: n}
}

func (s *server) buildoutRoutes() {
	board(s, "getBoard", "/board", "List the board's cards", s.Views.BoardEdition, s.Views.Board)
	query(s, "getVersion", versionPath, "Get a version and its bundle", func(r *request, q asOf) (projections.Version, error) {
		if q.Moment != "" {
			return s.Views.VersionAsOf(r.ctx, r.by, versionOf(r).Buildout, versionOf(r).Number, q.Moment)
		}
		return s.Views.Version(r.ctx, r.by, versionOf(r).Buildout, versionOf(r).Number)
	})
	command(s, creating("createBuildout", "/buildouts", "Create a buildout from a bundle").taking(yamlTypes, maxBundleFile, "workspace_id"),
		func(r *request, b NewBuildout) (commands.Answer, error) {
			return withBundle(r, b.Bundle, func(bundle buildout.Bundle) (commands.Answer, error) {
				return s.Commands.CreateBuildout(r.ctx, r.call, b.of(r), bundle)
			})
		})
	command(s, creating("addVersion", "/buildouts/{id}/versions", "Start a buildout's next version").taking(yamlTypes, maxBundleFile),
		func(r *request, b buildout.Bundle) (commands.Answer, error) {
			return withBundle(r, b, func(bundle buildout.Bundle) (commands.Answer, error) {
				return s.Commands.AddVersion(r.ctx, r.call, versionOf(r).Buildout, bundle)
			})
		})
	command(s, changing("reviseVersion", http.MethodPut, versionPath, "Replace the bundle of a version in Planning").
		taking(yamlTypes, maxBundleFile),
		func(r *request, b buildout.Bundle) (commands.Answer, error) {
			return withBundle(r, b, func(bundle buildout.Bundle) (commands.Answer, error) {
				return s.Commands.ReviseVersion(r.ctx, r.call, versionOf(r), bundle)
			})
		})
}
