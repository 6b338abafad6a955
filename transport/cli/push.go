package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"docket/commands"
	"docket/domain/buildout"
	"docket/domain/suite"
	"docket/projections"
	"docket/transport/client"
)

var (
	targetFlag = flag{name: "buildout", complete: buildouts, help: "the buildout's `ID`; by default, the one that has the bundle's name"}
	buildFlag  = flag{name: "build", kind: switchFlag, help: "run the version's suite"}
)

func pushCommand() command {
	return command{name: "push", summary: "Send a folder or a bundle as a buildout's next version", args: []arg{{name: "DIR", complete: files}},
		flags: []flag{targetFlag, bindFlag, buildFlag, waitFlag, junitFlag, workspaceFlag}}.does(push)
}

func push(c *call) error {
	if waits(c) && !c.on(buildFlag) {
		return errors.New("there is nothing to wait for without --build")
	}
	bindings, err := bindingsOf(c)
	if err != nil {
		return err
	}
	bundle, err := c.readFolder(c.args[0])
	if err != nil {
		return err
	}
	if err := bundle.CheckBindings(bindings); err != nil {
		return err
	}
	latest, err := latestNamed(c, bundle.Name)
	if err != nil {
		return err
	}
	a, err := sendBundle(c, latest, bundle.Bind(bindings))
	if err != nil {
		return err
	}
	version := []string{a.ID, strconv.Itoa(cmp.Or(a.Number, latest.Number, 1))}
	if !c.json {
		c.printLine(version[0] + " " + version[1])
	} else if !waits(c) {
		err = c.printJSON(a)
	}
	if err := cmp.Or(err, c.out.Flush()); err != nil || !c.on(buildFlag) {
		return err
	}
	return build(c, version)
}

// maxPushes is how often a push starts over because the buildout changed between its read and its write.
const maxPushes = 10

// sendBundle makes a bundle the buildout's next version, with the cases that were saved in the latest.
func sendBundle(c *call, latest projections.Card, bundle buildout.Bundle) (commands.Answer, error) {
	if latest.Buildout == "" {
		return client.Call[commands.Answer](c.ctx, c.api, client.Request{Method: http.MethodPost, Route: "/buildouts", Query: c.query, Body: bundle})
	}
	ids, own := []string{string(latest.Buildout), strconv.Itoa(latest.Number)}, bundle.Evals
	for pushes := 1; ; pushes++ {
		current, err := get[projections.Version](c, versionRoute, ids...)
		if err != nil {
			return commands.Answer{}, err
		}
		bundle.Evals = suite.KeepSaved(own, current.Bundle.Evals)
		r := client.Request{Method: http.MethodPost, Route: "/buildouts/{}/versions", IDs: ids, Body: bundle}
		if current.Stage == buildout.Planning {
			r.Method, r.Route, r.IfMatch = http.MethodPut, versionRoute, strconv.FormatInt(current.Version, 10)
		}
		a, err := client.Call[commands.Answer](c.ctx, c.api, r)
		if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Code == "version_mismatch" && pushes < maxPushes {
			continue
		}
		if kept := len(bundle.Evals) - len(own); err == nil && kept > 0 {
			c.note("Cases that were saved from runs are kept: %d.", kept)
		}
		return a, err
	}
}

// latestNamed returns the newest card of the buildout that a push is for, which is empty if there is none yet.
func latestNamed(c *call, name string) (latest projections.Card, err error) {
	chosen := c.text(targetFlag)
	query := url.Values{"buildout_id": {chosen}, "workspace_id": {c.text(workspaceFlag)}}
	cards, err := getAll[projections.Card](c, client.Request{Route: "/board", Query: query})
	if err != nil {
		return latest, err
	}
	for _, card := range cards {
		switch {
		case chosen == "" && card.Name != name && card.Buildout != latest.Buildout:
		case latest.Buildout != "" && card.Buildout != latest.Buildout:
			return latest, fmt.Errorf("%s and %s are both called %q; choose one with --buildout", latest.Buildout, card.Buildout, name)
		case card.Number > latest.Number:
			latest = card
		}
	}
	if chosen != "" && latest.Buildout == "" {
		return latest, fmt.Errorf("there is no buildout %q; `docket board` lists them", chosen)
	}
	return latest, nil
}
