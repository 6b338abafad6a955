package tooltest

import (
	"context"
	"regexp"
	"strings"

	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

var punctuation = regexp.MustCompile(`[^a-z0-9]`)

// Script takes a turn as "TOOL ARGUMENTS", makes that call, and repeats its result. A few other words do as they say.
func Script(r modeltest.Request) modeltest.Reply {
	name, args, _ := strings.Cut(r.Last().Text, " ")
	switch first := r.Messages[0].Text; {
	case strings.HasPrefix(first, "loop"):
		return modeltest.Reply{Calls: []modeltest.Call{{Name: "nothing", Arguments: "{}"}}, NoUsage: first == "loop unmetered"}
	case r.Last().Role == "tool" || name == "hello":
		return modeltest.Say(r.Last().Text)
	case name == "hang":
		<-r.Context.Done()
	}
	for _, offered := range r.Tools {
		if punctuation.ReplaceAllString(offered, "") == punctuation.ReplaceAllString(name, "") {
			return modeltest.Use(offered, args)
		}
	}
	return modeltest.Use(name, args)
}

// Held returns a tool, "held", that answers once the channel is closed.
func Held() (mcptest.Tool, chan struct{}) {
	release := make(chan struct{})
	return mcptest.Tool{Name: "held", Handle: func(ctx context.Context, _ string) mcptest.Answer {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return mcptest.Answer{Text: "done"}
	}}, release
}

// Answering returns a tool that always gives the same answer.
func Answering(name string, answer mcptest.Answer) mcptest.Tool {
	return mcptest.Tool{Name: name, Handle: func(context.Context, string) mcptest.Answer { return answer }}
}
