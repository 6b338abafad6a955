package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/transport/client"
)

// completionTime is as long as anyone will wait after pressing Tab.
const completionTime = time.Second

// A completer suggests the values that begin with what has been typed, given the arguments before it.
type completer cobra.CompletionFunc

// offer suggests nothing, not even files, where there is no completer.
func (complete completer) offer(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if complete == nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return complete(cmd, args, typed)
}

func files(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// A suggestion is a value, and what a shell may show beside it.
type suggestion struct{ value, about string }

func matching(suggestions []suggestion, typed string) (completions []string, _ cobra.ShellCompDirective) {
	for _, s := range suggestions {
		completion := safeLine(s.value)
		if s.about != "" {
			completion = cobra.CompletionWithDesc(completion, safeLine(excerpt(s.about)))
		}
		if strings.HasPrefix(s.value, typed) {
			completions = append(completions, completion)
		}
	}
	return slices.Compact(completions), cobra.ShellCompDirectiveNoFileComp
}

// choices completes an enum.
func choices[T ~string](values ...T) completer {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return matching(each(values, func(value T) suggestion { return suggestion{value: string(value)} }), typed)
	}
}

// asking completes from the server. It gives up quickly and says nothing, as an error would land in the user's prompt.
func asking(ask func(*call) []suggestion) completer {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
		defer cancel()
		c := newCall(ctx, cmd, args)
		if c.connect() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		c.api.Retries = 0
		return matching(ask(c), typed)
	}
}

// listed completes from a list, whose route takes its ids from the arguments so far.
func listed[T any](route string, suggest func(T) suggestion) completer {
	return asking(func(c *call) []suggestion { return suggestFrom(c, c.request(route), suggest) })
}

func suggestFrom[T any](c *call, r client.Request, suggest func(T) suggestion) []suggestion {
	items, _ := getAll[T](c, r)
	return each(items, suggest)
}
