package buildouts

import (
	"fmt"
	"math"
	"strconv"

	"docket/commands"
	"docket/domain/buildout"
	"docket/projections"
	"docket/transport/console/ui"
)

// A version is one as the visitor finds it.
type version struct {
	projections.Version
	latest int  // the number of the buildout's newest
	builds bool // the visitor may change it
}

func refOf(v *ui.Visit) commands.VersionRef {
	n, _ := strconv.ParseInt(v.Request.PathValue("n"), 10, 32) // what is not a number names no version
	return commands.VersionRef{Buildout: ui.Path[buildout.ID](v, "id"), Number: int(n)}
}

func readVersion(v *ui.Visit) (version, error) {
	ref := refOf(v)
	found, err := v.Views.Version(v.Ctx, v.By, ref.Buildout, ref.Number)
	if err != nil {
		return version{}, err
	}
	latest, err := latestVersion(v, ref.Buildout)
	for err == nil { // any later ones were discarded, and their numbers are spent
		if _, absent := v.Views.Version(v.Ctx, v.By, ref.Buildout, latest.Number+1); absent != nil {
			break
		}
		latest.Number++
	}
	return version{found, latest.Number, v.Builds(found.Workspace) && !found.Archived && found.Release != projections.Discarded}, err
}

// ofVersion gives a page the version that its address names.
func ofVersion(show func(*ui.Visit, version) (ui.Page, error)) func(*ui.Visit) (ui.Page, error) {
	return func(v *ui.Visit) (ui.Page, error) {
		ver, err := readVersion(v)
		if err != nil {
			return ui.Page{}, err
		}
		return show(v, ver)
	}
}

func title(name string, number int) string { return fmt.Sprint(name, ", version ", number) }

func (ver version) title() string { return title(ver.Name, ver.Number) }

// address returns that of one of a version's pages.
func address(c projections.Card, rest ...any) string {
	return ui.VersionPage(c.Buildout, c.Number, rest...)
}

// route returns the data-api of a command on the version.
func (ver version) route(method string, rest ...any) string {
	return ui.API(method, append([]any{"buildouts", ver.Buildout, "versions", ver.Number}, rest...)...)
}

func (ver version) installable() bool {
	return ver.Stage == buildout.Publishing && !ver.Archived && ver.Release != projections.Deprecated
}

func (ver version) tabs() []ui.Link {
	tabs := []ui.Link{
		{Text: "Results", URL: address(ver.Card)},
		{Text: "Bundle", URL: address(ver.Card, "bundle")},
		{Text: "Release gate", URL: address(ver.Card, "gate")},
	}
	if ver.Stage == buildout.Publishing {
		tabs = append(tabs, ui.Link{Text: "Install and share", URL: address(ver.Card, "install")})
	}
	return tabs
}

// percent rounds down, so that a rate just short of a threshold does not read as reaching it.
func percent(rate float64) string { return fmt.Sprint(math.Floor(rate*1e4+1e-9)/100, "%") }
