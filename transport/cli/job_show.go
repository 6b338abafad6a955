package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
)

func printJob(c *call, j projections.Job) error {
	c.printRecord(record{
		{"ID", j.ID}, {"State", j.State}, {"Host", j.Host}, {"Rung", j.Substrate}, {"Created", j.CreatedAt},
		{"Repository", j.Repository}, {"Base", strings.TrimSpace(j.Base + " " + string(j.BaseCommit))}, {"Branch", j.Branch}, {"Commit", j.Commit},
	})
	c.printSection("Objective", j.Objective)
	c.printSection("Drops", dropsOf(j))
	if j.Plan != nil && len(j.Lanes) == 0 {
		c.printSection(fmt.Sprintf("Plan (%s)", j.Plan.State), strings.TrimSpace(j.Plan.Summary+"\n"+linePer(j.Plan.Lanes, func(t lane.Task) string {
			return safeLine(fmt.Sprintf("%s (%s): %s", t.ID, t.Specialist, excerpt(t.Prompt)))
		})))
	}
	for _, l := range withLead(j) {
		c.printSection(fmt.Sprintf("Lane %s (%s)", l.ID, l.Specialist), strings.Join(slices.Concat([]string{progressOf(j, l)}, workOf(l), reviewsOf(l)), "\n"))
	}
	c.printSection("Checks on the branch", linePer(j.Checks, resultOf))
	c.printSection("The lead's report", j.Report)
	printUsage(c, j.Telemetry)
	printBranch(c, j)
	return nil
}

// withLead returns a job's lanes, after its lead if it has one.
func withLead(j projections.Job) []projections.Lane {
	if j.Lead == nil {
		return j.Lanes
	}
	return append([]projections.Lane{*j.Lead}, j.Lanes...)
}

func dropsOf(j projections.Job) string {
	return linePer(j.Drops, func(d lane.Degraded) string {
		return safeLine(fmt.Sprintf("%s %s: %s -> %s. %s %s", cmp.Or(string(d.Task), "host "+string(d.Host)), d.What, d.From, d.To, d.Reason, d.Effect))
	})
}

func workOf(l projections.Lane) (lines []string) {
	if l.Receipt != nil {
		lines = append(lines, "Receipt: "+safeLine(l.Receipt.Summary))
		for _, artifact := range l.Receipt.Artifacts {
			lines = append(lines, "Artifact: "+safeLine(artifact))
		}
	}
	if _, rest, _ := strings.Cut(l.Error, "\n"); strings.TrimSpace(rest) != "" {
		lines = append(lines, "Failure:"+beneath(strings.Trim(rest, "\n")))
	}
	if l.Commit != "" {
		lines = append(lines, "Commit: "+string(l.Commit))
	}
	lines = append(lines, each(l.Checks, resultOf)...)
	if l.Conflict != nil {
		lines = append(lines, "Conflict in "+safeLine(commas(l.Conflict.Paths))+":"+beneath(l.Conflict.Hunks))
	}
	return lines
}

func reviewsOf(l projections.Lane) (lines []string) {
	for _, r := range l.Reviews {
		lines = append(lines, safeLine(fmt.Sprintf("Review %d: %s. %s", r.Round, r.Decision, strings.Join(r.Findings, " "))))
		if !r.Independent {
			lines = append(lines, indent(1)+"Not independent: "+safeLine(r.Dependence))
		}
	}
	return lines
}

func resultOf(r lane.CheckResult) string {
	if r.Passed {
		return fmt.Sprintf("Check %s: passed in %.1fs", r.Name, r.Seconds)
	}
	return fmt.Sprintf("Check %s: failed in %.1fs%s", r.Name, r.Seconds, beneath(r.Output))
}

// beneath sets a program's lines beneath the line that they belong to.
func beneath(text string) string {
	return strings.TrimRight(strings.ReplaceAll("\n"+text, "\n", "\n"+indent(1)), " \n")
}

// printBranch says where the work is, and how to get it.
func printBranch(c *call, j projections.Job) {
	if j.Branch == "" {
		return
	}
	c.printLine("")
	switch {
	case j.Commit == j.BaseCommit:
		c.printLine("No lane has changed any file.")
		return
	case j.State == run.Succeeded:
		c.printLine(fmt.Sprintf("The work is on the branch %s.", j.Branch))
	default:
		c.printLine(fmt.Sprintf("The work of the lanes that have succeeded is on the branch %s.", j.Branch))
	}
	if j.NotMoved != "" {
		c.printLine(fmt.Sprintf("The host's own clone does not have all of it, because %s.", safeLine(j.NotMoved)))
	}
	if j.Push != nil && j.Push.Error != "" {
		c.printLine(fmt.Sprintf("The host could not push it to %s: %s", j.Push.Remote, j.Push.Error))
	} else if j.Push != nil {
		c.printLine(fmt.Sprintf("The host has pushed it to %s.", j.Push.Remote))
	}
	c.printLine("To read it: docket job diff " + string(j.ID))
	c.printLine("To bring it into a clone: docket job checkout " + string(j.ID))
}
