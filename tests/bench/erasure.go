package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"docket/tests/harness"
)

// measureCostOfErasure compares commands with those of a binary that has no erasure, and so no salt and no zeroing of what it deletes.
func measureCostOfErasure(ctx context.Context, on backend) error {
	if *unerasing == "" {
		fmt.Println("  skipped: it needs -without-erasure")
		return nil
	}
	commands := func(program string) trial {
		return func() (float64, error) {
			d, err := deployProgram(ctx, on, program)
			if err != nil {
				return 0, err
			}
			defer d.remove()
			return d.requests(ctx, http.MethodPost, func() string { return "/bots" }, newBot.Content, d.settle)()
		}
	}
	return race("new coworkers a second, beside a binary without erasure", 3**runs, commands(*binary), commands(*unerasing), atLeast(0.95))
}

// erase is a trial of the milliseconds from ordering the erasure of a conversation of one turn to its being done.
func (m *mixedLog) erase(ctx context.Context) trial {
	return func() (float64, error) {
		sc := script{ctx: ctx}
		run := sc.ask(m.as(m.token), "general-assistant", harness.Obj{})
		sc.await(m.server, run, "state", "succeeded")
		conversation, _, _ := strings.Cut(strings.TrimPrefix(run, "/runs/"), "_")
		return timed(func() error {
			id := sc.post(m.server, "/erasures", harness.Obj{"stream": "conversation-" + conversation, "reason": "A benchmark."}).ID()
			sc.await(m.server, "/erasures/"+id, "state", "done")
			return sc.err
		})()
	}
}
