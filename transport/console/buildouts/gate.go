package buildouts

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/buildout"
	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// A review is a version's gate, and whether its workspace keeps authors from promoting.
type review struct {
	buildout.Gate
	separatePromoter bool
	barred           bool // the visitor is such an author
}

func showGate(v *ui.Visit, ver version) (ui.Page, error) {
	gate, err1 := v.Commands.Gate(v.Ctx, v.By, refOf(v))
	workspace, err2 := v.Views.Workspace(v.Ctx, v.By, ver.Workspace)
	written, err3 := v.Commands.Version(v.Ctx, ver.Buildout, ver.Number)
	separate := workspace.Rules.SeparatePromoter
	g := review{gate, separate, separate && written.WrittenBy(v.By.Person)}
	return page("Release gate of "+ver.title(), gatePage(ver, g), "buildouts-gate.js"), errors.Join(err1, err2, err3)
}

func concernWords(kind buildout.Concern) string {
	if kind == buildout.CaseDropped {
		return "case dropped or weakened"
	}
	return ui.Words(kind)
}

func verbOf(d buildout.Difference) string {
	switch {
	case d.Before == nil:
		return "added"
	case d.After == nil:
		return "removed"
	}
	return "changed"
}

// partText is one side of a difference.
func partText(value jsontext.Value) string {
	if value == nil {
		return ""
	}
	return strings.TrimSuffix(asYAML(value), "\n")
}

// redline puts a changed part in the form in which a proposal is shown.
func redline(d buildout.Difference) projections.Entry {
	return projections.Entry{Change: folio.Change{Op: folio.EditText}, Diff: projections.Redline(partText(d.Before), partText(d.After))}
}
