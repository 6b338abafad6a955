package api

import (
	"net/http"
	"reflect"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/buildout"
	"docket/domain/input"
	"docket/domain/run"
	"docket/domain/suite"
)

// SectionCheck asks whether one section of an unfinished bundle is valid.
type SectionCheck struct {
	Section buildout.Section `json:"section" enum:"name,manifest,body,evals"`
	Bundle  buildout.Bundle  `json:"bundle"`
}

// Validity is the answer when it is. When it is not, the answer is a problem.
type Validity struct {
	Valid bool `json:"valid"`
}

// Templates lists the bundles that ship in the binary.
type Templates struct {
	Items []buildout.Template `json:"items"`
}

// NewCase says what a run's case is there to show.
type NewCase struct {
	Description string            `json:"description,omitempty" example:"Quotes the payment term"`
	Kind        suite.Kind        `json:"kind,omitempty" enum:"happy,edge,abuse"`
	Assert      []suite.Assertion `json:"assert,omitempty" doc:"By default, that the output is the same."`
}

type bundleFile []byte

func (bundleFile) mediaTypes() []string   { return yamlTypes[:1] }
func (f bundleFile) write(c *gin.Context) { c.Data(http.StatusOK, yamlTypes[0], f) }

var suiteTypes = append([]string{"text/csv", "application/json"}, yamlTypes...)

func (s *server) authoringRoutes() {
	query(s, "listTemplates", "/buildouts/templates", "List bundles to start from", func(*request, none) (Templates, error) {
		templates, err := buildout.Templates()
		return Templates{templates}, err
	})
	check := route{name: "checkSection", method: http.MethodPost, path: "/buildouts/check", summary: "Validate one section of a bundle, storing nothing", limit: maxBundleFile}
	s.document(check, http.StatusOK, nil, reflect.TypeFor[SectionCheck](), reflect.TypeFor[Validity]())
	handle(s, check, http.StatusOK, func(r *request) (Validity, error) {
		var body SectionCheck
		data, _, err := s.receive(r, check)
		if err == nil {
			err = input.JSON(data, &body)
		}
		if err == nil {
			err = buildout.CheckSection(body.Bundle, body.Section)
		}
		return Validity{true}, err
	})
	query(s, "exportBundle", versionPath+"/bundle", "Get a version's bundle as a file", func(r *request, _ none) (bundleFile, error) {
		version, err := s.Views.Version(r.ctx, r.by, versionOf(r).Buildout, versionOf(r).Number)
		if err != nil {
			return nil, err
		}
		return json.Marshal(version.Bundle, json.Deterministic(true), jsontext.WithIndent("  ")) // JSON is YAML
	})
	command(s, changing("setEvals", http.MethodPut, versionPath+"/evals", "Replace a version's suite with a promptfoo file").taking(suiteTypes, maxBundleFile),
		func(r *request, _ none) (commands.Answer, error) {
			format, known := map[string]suite.Format{"text/csv": suite.CSV, "application/json": suite.JSON}[r.fileType]
			if !known {
				format = suite.YAML
			}
			cases, err := suite.Parse(r.file, format)
			if err != nil {
				return commands.Answer{}, err
			}
			return s.Commands.SetEvals(r.ctx, r.call, versionOf(r), cases)
		})
	command(s, creating("saveAsCase", "/runs/{id}/case", "Save a buildout's run as an eval case of its next version"), func(r *request, b NewCase) (commands.Answer, error) {
		c := suite.Case{Description: b.Description, Assert: b.Assert, Metadata: suite.Metadata{Kind: b.Kind}}
		return s.Commands.SaveAsCase(r.ctx, r.call, path[run.ID](r, "id"), c)
	})
	query(s, "getMarketplace", "/marketplace", "List the versions that workspaces offer to each other", byQuery(s.Views.Marketplace))
}
