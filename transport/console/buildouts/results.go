package buildouts

import (
	"cmp"
	"fmt"
	"strconv"

	"docket/domain/buildout"
	"docket/domain/suite"
	"docket/transport/console/ui"
)

const casesPerPage = 50

// An outcome is a case, with its result if it has been graded.
type outcome struct {
	suite.Case
	index  int
	result *buildout.Result
}

type outcomes struct {
	shown       []outcome
	next        string
	failures    int
	failingOnly bool
}

func caseTitle(description string, index int) string {
	return cmp.Or(description, fmt.Sprint("Case ", index+1))
}

func showOverview(v *ui.Visit, ver version) (ui.Page, error) {
	o := outcomes{failures: len(ver.Results.Cases) - ver.Results.Passed, failingOnly: v.Query.Has("failing")}
	graded := map[int]*buildout.Result{}
	for _, r := range ver.Results.Cases {
		graded[r.Case] = &r
	}
	from, _ := strconv.Atoi(v.Query.Get("after")) // anything else is the start
	for i, c := range ver.Bundle.Evals {
		if i < from || o.failingOnly && (graded[i] == nil || graded[i].Pass) {
			continue
		}
		if len(o.shown) == casesPerPage {
			o.next = strconv.Itoa(i)
			break
		}
		o.shown = append(o.shown, outcome{c, i, graded[i]})
	}
	return page(ver.title(), overviewPage(ver, o)), nil
}
