package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
)

const contractFile = "contract.md"

// referencesCheck is the demo host's one check, which this program also is.
const referencesCheck lane.CheckName = "references"

// plan is the only one that the script knows.
var plan = map[string]any{
	"summary": "The references and the periods can be read side by side, once the clauses are known.",
	"lanes": []lane.Task{
		{ID: "outline", Specialist: "reader", Permission: lane.Deny, Prompt: "List the contract's clauses."},
		{ID: "references", Specialist: "checker", Permission: lane.Deny, DependsOn: []lane.TaskID{"outline"}, Prompt: "Check that each clause that is referred to exists."},
		{ID: "deadlines", Specialist: "diarist", Permission: lane.Deny, DependsOn: []lane.TaskID{"outline"}, Prompt: "List every period of time."},
		{ID: "report", Specialist: "writer", DependsOn: []lane.TaskID{"references", "deadlines"}, Checks: []lane.CheckName{referencesCheck}, Prompt: "Put the findings in report.md."},
	},
}

type contract []byte

func (c contract) find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(c, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

// references says how its references to clauses stand, and returns those that lead nowhere.
func (c contract) references() (summary string, broken []string) {
	cited := strings.FieldsFunc(strings.Join(c.find(`[Cc]lauses? (\d[\d, and]*)`), " "), func(r rune) bool { return r < '0' || r > '9' })
	broken = slices.DeleteFunc(slices.Clone(cited), func(number string) bool { return slices.Contains(c.find(`(?m)^(\d+)\. `), number) })
	return fmt.Sprintf("Of %d references to clauses, %d lead nowhere.", len(cited), len(broken)), broken
}

func checkReferences() error {
	text, err := os.ReadFile(contractFile)
	summary, broken := contract(text).references()
	if fmt.Println(summary); len(broken) > 0 {
		return fmt.Errorf("there is no clause %s", strings.Join(broken, " or "))
	}
	return err
}

// act is about the least that an agent can be: it reads its assignment, looks at the contract with a regular
// expression, and prints its answer.
func act() error {
	var a lane.Assignment
	assignment, err := os.ReadFile(os.Getenv("DOCKET_ASSIGNMENT"))
	if err == nil {
		err = json.Unmarshal(assignment, &a)
	}
	if err != nil {
		return err
	}
	switch a.Role {
	case lane.Plan:
		return printBlock("docket.plan.v1", plan)
	case lane.Summary:
		report, _ := os.ReadFile("report.md") // which is on the job's branch, if its lane succeeded
		_, err := fmt.Print("The lanes have ended.\n\n", strings.TrimPrefix(string(report), "# Findings\n\n"))
		return err
	case lane.Work, lane.Review, lane.Merge:
	}
	h, err := work(a)
	if err != nil {
		return err
	}
	fmt.Printf("---\nschema_version: guild.handoff_receipt.v1\ntask_id: %q\n---\n\n", a.Task)
	return printBlock(h.Schema, h)
}

func work(a lane.Assignment) (lane.Handoff, error) {
	h := lane.Handoff{Schema: "guild.handoff.v2", Task: a.Task, Tier: a.Tier, Status: lane.OK}
	text, err := os.ReadFile(contractFile)
	if err != nil {
		return h, err
	}
	switch c := contract(text); a.Task {
	case "outline":
		h.Summary = "The clauses are: " + strings.Join(c.find(`(?m)^\d+\. \*\*(.+)\*\*`), "; ") + "."
		h.Learnings = []string{"The contract numbers its clauses by hand, so adding one means checking every reference."}
	case "references":
		h.Summary, h.Issues = c.references()
	case "deadlines":
		h.Summary = "The periods are: " + strings.Join(c.find(`(\d+ (?:days|months))`), "; ") + "."
	case "report":
		h.Summary, h.Artifacts = "The findings are in report.md.", []string{"report.md"}
		err = os.WriteFile("report.md", []byte("# Findings\n\n"+findings(a)), 0o600)
	case "notice":
		h.Summary = "The notice period is 90 days."
		err = os.WriteFile(contractFile, bytes.Replace(text, []byte("60 days"), []byte("90 days"), 1), 0o600)
	default:
		h.Status, h.Summary = lane.Blocked, "The demo's agent is a script, and knows only the lanes of the demo's own jobs."
	}
	return h, err
}

func findings(a lane.Assignment) string {
	var list strings.Builder
	for _, r := range a.Receipts {
		fmt.Fprintf(&list, "- %s\n", r.Summary)
	}
	return list.String()
}

func printBlock(schema string, value any) error {
	block, err := json.Marshal(value, jsontext.WithIndent("  "))
	fmt.Printf("```%s\n%s\n```\n", schema, block)
	return err
}
