package modeltest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check applies the rules that the formats share.
func check(r Request) error {
	if r.Format != AGUI && (r.Model == "" || len(r.Messages) == 0) {
		return errors.New("a model and a message are required")
	}
	names := slices.Clone(r.Tools)
	slices.Sort(names)
	if len(slices.Compact(names)) != len(r.Tools) {
		return errors.New("tool names must be unique")
	}
	names = slices.Clone(r.Tools)
	var open []string
	for _, message := range r.Messages {
		if message.Role == "tool" {
			i := slices.Index(open, message.CallID)
			if i < 0 {
				return fmt.Errorf("the result for %q follows no such call", message.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			open, names = append(open, call.ID), append(names, call.Name)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q has no result", open[0])
	}
	for _, name := range names {
		if r.Format != AGUI && !toolName.MatchString(name) {
			return fmt.Errorf("the tool name %q does not match %s", name, toolName)
		}
	}
	return nil
}
