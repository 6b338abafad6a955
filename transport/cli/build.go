package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/schollz/progressbar/v3"

	"docket/commands"
	"docket/domain/buildout"
	"docket/platform/wait"
	"docket/projections"
	"docket/transport/client"
)

var (
	waitFlag  = flag{name: "wait", kind: switchFlag, help: "show progress, and fail if the results would block promotion"}
	junitFlag = flag{name: "junit", complete: files, help: "wait, and write the results to a `FILE` as JUnit XML"}
)

func waits(c *call) bool { return c.on(waitFlag) || c.text(junitFlag) != "" }

// build runs the suite of a version, which is a buildout's id and a number.
func build(c *call, version []string) error {
	if _, err := client.Call[commands.Answer](c.ctx, c.api, client.Request{Method: http.MethodPost, Route: versionRoute + "/build", IDs: version}); err != nil {
		return err
	}
	card, err := cardOf(c, version)
	if err == nil && waits(c) {
		card, err = awaitBuilt(c, version, card)
	}
	switch {
	case err != nil:
		return err
	case card.Failure == buildout.Cancelled:
		return errors.New("the build was cancelled")
	case card.Failure != "":
		return fmt.Errorf("the build could not run: %s", safeLine(card.Failure))
	case !waits(c):
		return nil
	}
	gate, err := get[buildout.Gate](c, versionRoute+"/gate", version...)
	if err == nil && c.text(junitFlag) != "" {
		err = writeJUnit(c.text(junitFlag), card.Name, gate.Results)
	}
	if err != nil {
		return err
	}
	if c.json {
		return cmp.Or(c.printJSON(gate), verdictOn(gate))
	}
	c.printSection("Failing cases", failing(gate.Results.Cases))
	c.printSection("Open findings", openFindings(gate))
	c.printLine(passing(gate))
	return verdictOn(gate)
}

// cardOf reads the board, as the version's own route would send its whole bundle each time.
func cardOf(c *call, version []string) (projections.Card, error) {
	cards, err := getAll[projections.Card](c, client.Request{Route: "/board", Query: url.Values{"buildout_id": version[:1]}})
	if i := slices.IndexFunc(cards, func(card projections.Card) bool { return strconv.Itoa(card.Number) == version[1] }); i >= 0 {
		return cards[i], nil
	}
	return projections.Card{}, cmp.Or(err, errors.New("the version is not on the board; check its id and number"))
}

func awaitBuilt(c *call, version []string, card projections.Card) (_ projections.Card, err error) {
	stderr := c.cmd.ErrOrStderr()
	bar := progressbar.NewOptions(max(card.Progress.Total, 1), progressbar.OptionSetWriter(stderr), progressbar.OptionSetDescription("Building"),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false))
	defer fmt.Fprintln(stderr)
	for ; err == nil; card, err = cardOf(c, version) {
		_ = bar.Set(card.Progress.Graded) // a bar that cannot be drawn is no reason to stop waiting
		if card.Stage != buildout.Building {
			break
		}
		if !wait.Sleep(c.ctx, pollEvery) {
			return card, errors.New("stopped waiting; the build goes on: `docket board` shows it, and `docket buildout cancel` ends it")
		}
	}
	return card, err
}

// verdictOn judges the results, and whether they can be believed. Other findings are for a reviewer, and fail nobody's CI.
func verdictOn(gate buildout.Gate) error {
	if gate.PassRate < gate.Threshold {
		return errors.New("the pass rate is below the threshold")
	}
	if slices.ContainsFunc(gate.Results.Cases, func(r buildout.Result) bool { return r.Blocks && !r.Pass }) {
		return errors.New("an abuse or must-pass case fails")
	}
	if len(gate.ModelChanges) > 0 {
		return fmt.Errorf("the model has changed since the build: %s", safeLine(commas(gate.ModelChanges)))
	}
	for _, f := range gate.Findings {
		if f.Kind.WeakensSuite() {
			return fmt.Errorf("the suite is weaker than it was; restore it, or have finding %s resolved", f.ID)
		}
	}
	return nil
}

func passing(gate buildout.Gate) string {
	return fmt.Sprintf("%d of %d cases pass (%.4g%%; the threshold is %.4g%%)", gate.Results.Passed, gate.Results.Total, 100*gate.PassRate, 100*gate.Threshold)
}

func caseTitle(r buildout.Result) string { return cmp.Or(r.Description, fmt.Sprint("case ", r.Case+1)) }

func failing(results []buildout.Result) string {
	var lines []string
	for _, r := range results {
		if !r.Pass {
			lines = append(lines, safeLine(caseTitle(r)), indent(1)+safeLine(r.Reason), indent(1)+"runs: "+commas(r.Runs))
		}
	}
	return strings.Join(lines, "\n")
}
