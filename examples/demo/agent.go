package main

import (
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

// workLane is about the least that an agent can be: it reads its assignment, looks at the contract with a regular
// expression, and prints a receipt.
func workLane() error {
	var a lane.Assignment
	assignment, err := os.ReadFile(os.Getenv("DOCKET_ASSIGNMENT"))
	if err == nil {
		err = json.Unmarshal(assignment, &a)
	}
	if err != nil {
		return err
	}
	contract, err := os.ReadFile(contractFile)
	if err != nil {
		return err
	}
	find := func(pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(contract), -1) {
			found = append(found, match[1])
		}
		return found
	}

	h := lane.Handoff{Schema: "guild.handoff.v2", Task: a.Task, Tier: a.Tier, Status: lane.OK}
	switch a.Task {
	case "outline":
		h.Summary = "The clauses are: " + strings.Join(find(`(?m)^\d+\. \*\*(.+)\*\*`), "; ") + "."
	case "references":
		cited := strings.FieldsFunc(strings.Join(find(`[Cc]lauses? (\d[\d, and]*)`), " "), func(r rune) bool { return r < '0' || r > '9' })
		h.Issues = slices.DeleteFunc(slices.Clone(cited), func(number string) bool { return slices.Contains(find(`(?m)^(\d+)\. `), number) })
		h.Summary = fmt.Sprintf("Of %d references to clauses, %d lead nowhere.", len(cited), len(h.Issues))
	case "deadlines":
		h.Summary = "The periods are: " + strings.Join(find(`(\d+ (?:days|months))`), "; ") + "."
	case "report":
		report := []byte("# Findings\n\n")
		for _, r := range a.Receipts {
			report = fmt.Appendf(report, "- %s\n", r.Summary)
		}
		h.Summary, h.Artifacts = "The findings are in report.md.", []string{"report.md"}
		if err := os.WriteFile("report.md", report, 0o600); err != nil {
			return err
		}
	default:
		h.Status, h.Summary = lane.Blocked, "The demo's agent is a script, and knows only the lanes of the demo's own job."
	}
	block, err := json.Marshal(h, jsontext.WithIndent("  "))
	fmt.Printf("---\nschema_version: guild.handoff_receipt.v1\ntask_id: %q\n---\n\n```guild.handoff.v2\n%s\n```\n", a.Task, block)
	return err
}
