package lane

import (
	"cmp"
	"fmt"
	"strings"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
	"docket/domain/roster"
	"docket/domain/run"
)

// Usage is what one run of an agent took, as its program reports it. What it does not report is absent, and never zero.
type Usage struct {
	Model        string   `json:"model,omitempty" example:"sonnet"`
	Seconds      float64  `json:"seconds,omitzero"`
	InputTokens  *int64   `json:"input_tokens,omitzero" doc:"With those that were cached."`
	CachedTokens *int64   `json:"cached_tokens,omitzero"`
	OutputTokens *int64   `json:"output_tokens,omitzero"`
	CostUSD      *float64 `json:"cost_usd,omitzero"`
	Partial      bool     `json:"partial,omitzero" doc:"A part went unreported, so the true figures may be higher."`
}

// String lists the figures that are known.
func (u *Usage) String() string {
	if u == nil {
		return "not reported"
	}
	var figures []string
	if u.Seconds > 0 {
		figures = append(figures, fmt.Sprintf("%.1f s", u.Seconds))
	}
	if u.InputTokens != nil {
		figures = append(figures, prose.Count(*u.InputTokens, "token")+" in")
	}
	if u.OutputTokens != nil {
		figures = append(figures, prose.Count(*u.OutputTokens, "token")+" out")
	}
	if u.CostUSD != nil {
		decimals := 2
		if *u.CostUSD < 0.1 {
			decimals = 4
		}
		figures = append(figures, fmt.Sprintf("$%.*f", decimals, *u.CostUSD))
	}
	words := cmp.Or(strings.Join(figures, ", "), "no figures")
	if u.Partial {
		words = "at least " + words
	}
	if u.Model != "" {
		words += " on " + u.Model
	}
	return words
}

// maxFigure is past any true figure, and keeps sums from overflowing.
const maxFigure = 1e12

// Check refuses figures that cannot be true.
func (u Usage) Check() error {
	var c fault.Check
	c.OptionalLine("model", u.Model)
	checkFigure(&c, "seconds", &u.Seconds)
	checkFigure(&c, "input_tokens", u.InputTokens)
	checkFigure(&c, "cached_tokens", u.CachedTokens)
	checkFigure(&c, "output_tokens", u.OutputTokens)
	checkFigure(&c, "cost_usd", u.CostUSD)
	return c.Err()
}

func checkFigure[N int64 | float64](c *fault.Check, field string, figure *N) {
	if figure != nil && (*figure < 0 || *figure > maxFigure) {
		c.Fail(field, "must be from 0 to %d", int64(maxFigure))
	}
}

// Total adds usages up. It names their model if they have only one, and is partial if some lack a figure that others have.
func Total(parts ...Usage) (total Usage) {
	for i, u := range parts {
		if i == 0 {
			total = u
			continue
		}
		if u.Model != total.Model {
			total.Model = ""
		}
		total.Seconds += u.Seconds
		addFigure(&total.CachedTokens, u.CachedTokens) // a program may leave it out when nothing was cached
		total.Partial = cmp.Or(total.Partial, u.Partial,
			addFigure(&total.InputTokens, u.InputTokens), addFigure(&total.OutputTokens, u.OutputTokens), addFigure(&total.CostUSD, u.CostUSD))
	}
	return total
}

func addFigure[N int64 | float64](sum **N, figure *N) (oneIsMissing bool) {
	if *sum != nil && figure != nil {
		*sum = new(**sum + *figure)
		return false
	}
	*sum = cmp.Or(*sum, figure)
	return *sum != nil
}

// UsageReported records what one run of an agent took. An attempt that had a repair round has two.
type UsageReported struct {
	Task  TaskID `json:"task_id"`
	Lease Lease  `json:"lease"`
	Usage
}

func (UsageReported) EventType() string    { return "lane.usage_reported" }
func (e UsageReported) Cause() event.Label { return leaseLabel(e.Lease) }

// An AttemptUsage is one attempt of an agent, and what it took.
type AttemptUsage struct {
	Task  TaskID      `json:"task_id"`
	Lease Lease       `json:"lease"`
	Role  Role        `json:"role" enum:"work,review,plan,summary"`
	Host  HostID      `json:"host_id"`
	Tier  roster.Tier `json:"tier" enum:"cheap,mid,powerful"`
	Run   run.ID      `json:"run_id,omitempty" doc:"Of a coworker's attempt."`
	Usage *Usage      `json:"usage,omitzero" doc:"With its repair round. Absent until it is reported."`
}

// Add counts one more run of the attempt's agent.
func (a *AttemptUsage) Add(u Usage) {
	if a.Usage != nil {
		u = Total(*a.Usage, u)
	}
	a.Usage = &u
}

// Telemetry is what a job's agents have taken.
type Telemetry struct {
	Attempts []AttemptUsage `json:"attempts,omitempty" doc:"Every attempt of an agent, oldest first."`
	Usage    *Usage         `json:"usage,omitzero" doc:"Of all the attempts together. Absent until one is reported."`
}

// TelemetryPath is where on the bus a job's telemetry is.
const TelemetryPath = "telemetry.json"

// NewTelemetry adds up a job's attempts.
func NewTelemetry(attempts []AttemptUsage) Telemetry {
	var reported []Usage
	for _, a := range attempts {
		if a.Usage != nil {
			reported = append(reported, *a.Usage)
		}
	}
	if reported == nil {
		return Telemetry{Attempts: attempts}
	}
	total := Total(reported...)
	total.Partial = total.Partial || len(reported) < len(attempts)
	return Telemetry{Attempts: attempts, Usage: &total}
}
