package cli

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"docket/commands"
	"docket/domain/approval"
	"docket/domain/input"
	"docket/domain/lane"
	"docket/projections"
	"docket/transport/client"
)

// jobPlan prints a plan in the form in which it takes it back. The file holds the plan's hash, so an edit replaces only what its author saw.
func jobPlan(job arg) command {
	edit := changePrinting(command{
		name: "plan", summary: "Print the plan that waits for a person as YAML, or replace it with an edited FILE",
		args: []arg{job, {name: "FILE", complete: files, optional: true}},
	}, "PUT /jobs/{}/plan", func(c *call, r *client.Request) error {
		var plan lane.PlanEdit
		file, err := c.readFile(c.args[1])
		if err != nil {
			return err
		}
		err = input.YAMLFile(file, &plan)
		r.IDs, r.Body = c.args[:1], plan
		return err
	}, func(c *call, _ commands.Answer) error { return printPlan(c) })
	return edit.does(func(c *call) error {
		if len(c.args) == 1 {
			return printPlan(c)
		}
		return edit.run(c)
	})
}

func printPlan(c *call) error {
	j, err := get[projections.Job](c, "/jobs/{}", c.args[0])
	switch {
	case err != nil:
		return err
	case !planWaits(j):
		return fmt.Errorf("the job has no plan that waits for a person; `docket job show %s` says how it stands", j.ID)
	}
	edit := lane.PlanEdit{Lanes: j.Plan.Lanes, Hash: j.Plan.Hash}
	if c.json {
		return c.printJSON(edit)
	}
	text, err := asYAML(edit)
	if err != nil {
		return err
	}
	for line := range strings.Lines(j.Plan.Summary) {
		c.printLine("# " + strings.TrimSpace(line))
	}
	fmt.Fprint(c.out, text)
	c.printLine(fmt.Sprintf("# To change the plan, edit this file and run: docket job plan %s FILE", j.ID))
	c.printLine("# To run it unchanged: " + approvalOf(j.Plan))
	return nil
}

func planWaits(j projections.Job) bool { return j.Plan != nil && j.Plan.State == approval.Pending }

func approvalOf(p *projections.Plan) string {
	return fmt.Sprintf("docket approval approve %s --hash %s", p.Approval, p.Hash)
}

// asYAML writes a value by its JSON tags, for a person to edit.
func asYAML(v any) (string, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return "", err
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(safeLine(string(data))), &root); err != nil {
		return "", err
	}
	unquote(&root)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(&root)
	return safeText(text.String()), err
}

// unquote leaves quotes only on text that needs them: for its escapes, or for the space that it begins with.
func unquote(n *yaml.Node) {
	if safeText(n.Value) == n.Value && strings.TrimLeft(n.Value, " \t\n") == n.Value {
		n.Style = 0
	}
	for _, child := range n.Content {
		unquote(child)
	}
}
