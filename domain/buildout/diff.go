package buildout

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/tool"
)

// A Difference is one part of a bundle that is added, removed or changed.
type Difference struct {
	Path   string         `json:"path"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}

// parts cuts a bundle into the pieces that a reviewer reads, each under a path that lasts from version to version.
func parts(b Bundle) (list []folio.Field) {
	taken := map[string]int{}
	add := func(path string, v any) {
		if taken[path]++; taken[path] > 1 {
			path = fmt.Sprint(path, " #", taken[path])
		}
		if value, _ := json.Marshal(v, json.Deterministic(true)); string(value) != `""` {
			list = append(list, folio.Field{Name: path, Value: value})
		}
	}
	if b.Name == "" {
		return nil // there is no baseline
	}
	add("name", b.Name)
	add("manifest.description", b.Manifest.Description)
	add("manifest.threshold", b.Manifest.PassMark())
	for _, t := range b.Manifest.Tools {
		add("manifest.tools."+t.Name, t)
	}
	for _, s := range b.Manifest.Sources {
		add("manifest.sources."+s.Name, s)
	}
	var order []string
	for _, s := range b.Body.Steps {
		add("body.steps."+s.ID, s)
		order = append(order, s.ID)
	}
	add("body.steps", order)
	if len(b.Body.Handlers) > 0 {
		add("body.handlers", b.Body.Handlers)
	}
	add("body.output", b.Body.Output)
	for _, c := range b.Evals {
		add("evals."+caseName(c), c)
	}
	return list
}

func diff(before, after Bundle) (differences []Difference) {
	old := map[string]jsontext.Value{}
	was := parts(before)
	for _, p := range was {
		old[p.Name] = p.Value
	}
	for _, p := range parts(after) {
		if old[p.Name] == nil || tool.Digest(old[p.Name]) != tool.Digest(p.Value) {
			differences = append(differences, Difference{Path: p.Name, Before: old[p.Name], After: p.Value})
		}
		delete(old, p.Name)
	}
	for _, p := range was {
		if old[p.Name] != nil {
			differences = append(differences, Difference{Path: p.Name, Before: p.Value})
		}
	}
	return differences
}
