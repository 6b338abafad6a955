package wrapper

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/sandbox"
)

const maxCheckOutput = 8 << 10

// A Check is a command from the host's configuration.
type Check struct {
	Name    lane.CheckName `json:"name"`
	Command []string       `json:"command"`
}

// check runs the order's checks, one after another.
func (at *attempt) check(ctx context.Context, p Place) (results []lane.CheckResult, err error) {
	for _, c := range at.Checks {
		result, err := at.runCheck(ctx, c, p)
		if err != nil {
			return nil, fmt.Errorf("running the check %s: %w", c.Name, err)
		}
		results = append(results, result)
	}
	return results, nil
}

func (at *attempt) runCheck(ctx context.Context, c Check, p Place) (lane.CheckResult, error) {
	root, err := p.open()
	if err != nil {
		return lane.CheckResult{}, err
	}
	defer root.Close()
	policy, err := at.policy(p, false)
	if err != nil {
		return lane.CheckResult{}, err
	}
	defer func() { _ = sandbox.RemoveAll(policy.Scratch) }()
	// A check runs what an agent wrote, so it gets none of the variables that the operator gave the agent.
	command, release, err := policy.Confine(sandbox.Command{Argv: c.Command, Env: append(adapter.Settings{}.Environment(), "PWD="+p.Work)})
	if err != nil {
		return lane.CheckResult{}, err
	}
	defer release()

	fmt.Fprintf(at.screen, "== check %s ==\n", c.Name)
	inTime, cancel := context.WithTimeout(ctx, time.Duration(at.CheckSeconds)*time.Second)
	defer cancel()
	began, end := time.Now(), &tail{limit: maxCheckOutput}
	output := io.MultiWriter(end, at.screen)
	err = execute(inTime, command, p.Work, output, output)
	result := lane.CheckResult{Name: c.Name, Passed: err == nil, Seconds: time.Since(began).Round(time.Millisecond).Seconds(), Output: end.String()}
	switch {
	case err == nil:
	case inTime.Err() != nil:
		result.Output += fmt.Sprintf("\nThe check was stopped at its limit of %d seconds.", at.CheckSeconds)
	default:
		result.Output = explained(policy, result.Output) + "\n" + err.Error()
	}
	result.Output = strings.TrimSpace(result.Output)
	return result, ctx.Err()
}
