// Package runtest holds conversations with coworkers, and waits for their runs.
package runtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/tests/cast"
	"docket/tests/harness"
)

// Open starts a conversation, and returns its path.
func Open(by cast.Actor, bot string) string {
	by.T.Helper()
	return "/conversations/" + by.Post("/bots/"+bot+"/conversations", harness.Obj{}).ID()
}

// Send adds a turn to a conversation, and returns the id of its run.
func Send(by cast.Actor, conversation, text string) (run string) {
	by.T.Helper()
	return by.Post(conversation+"/turns", harness.Obj{"text": text}).Str("run_id")
}

// Patience is how long a run may take. A real model is given longer.
var Patience = time.Minute

// Settled returns a run once it is over or waits for a person.
func Settled(by cast.Actor, id string) harness.Reply {
	by.T.Helper()
	for tick, deadline := time.Tick(10*time.Millisecond), time.Now().Add(Patience); ; {
		run := by.Get("/runs/" + id)
		if state := run.Str("state"); state != "queued" && state != "running" {
			return run
		}
		if (<-tick).After(deadline) {
			by.T.Fatalf("gave up waiting for the run: %.2000s", run.Text)
		}
	}
}

// Answered returns a run once it has succeeded.
func Answered(by cast.Actor, id string) harness.Reply {
	by.T.Helper()
	run := Settled(by, id)
	if run.Str("state") != "succeeded" {
		by.T.Fatalf("want the run to succeed, got %s: %s\n%.2000s", run.Str("state"), run.Str("error"), run.Text)
	}
	return run
}

// Ask sends a turn, and returns its run once that has succeeded.
func Ask(by cast.Actor, conversation, text string) harness.Reply {
	by.T.Helper()
	return Answered(by, Send(by, conversation, text))
}

// Steps returns a run's steps of one type.
func Steps(run harness.Reply, kind string) []harness.JSON {
	return harness.Where(run.List("steps"), "type", kind)
}

// Words reads a socket up to an event of some type, and returns the words that came before it.
func Words(t *testing.T, feed *harness.Feed, until string) (words string) {
	t.Helper()
	_ = feed.Conn.SetReadDeadline(time.Now().Add(Patience))
	for {
		var frame harness.JSON
		if err := feed.Conn.ReadJSON(&frame.Value); err != nil {
			t.Fatalf("read the feed until %s: %v", until, err)
		}
		if words += frame.Str("text"); slices.Contains(harness.Column(frame.List("events"), "type"), until) {
			return words
		}
	}
}

// Await returns a run once it is in one of some states.
func Await(by cast.Actor, run string, states ...string) (reply harness.Reply) {
	by.T.Helper()
	harness.Eventually(by.T, "the run is "+strings.Join(states, " or "), func() bool {
		reply = by.Get("/runs/" + run)
		return slices.Contains(states, reply.Str("state"))
	})
	return reply
}

// RunWith runs a coworker on some input, until the run is over or waits for a person.
func RunWith(by cast.Actor, bot string, input harness.Obj) harness.Reply {
	by.T.Helper()
	return Await(by, by.Post("/bots/"+bot+"/runs", harness.Obj{"input": input}).Str("run_id"), "succeeded", "failed", "waiting")
}
