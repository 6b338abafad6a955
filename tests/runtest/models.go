package runtest

import (
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// NewCast starts a node whose one model is a script, spoken in some format.
func NewCast(t *testing.T, format string, script func(modeltest.Request) modeltest.Reply) (*cast.Cast, *modeltest.Server) {
	t.Helper()
	d, model := harness.SQLite(t), modeltest.Start(t, script)
	if format == modeltest.OpenAI {
		d.UseModel(model.OpenAIURL())
	} else {
		harness.Configure(t, d, harness.Obj{"models": harness.Obj{"only": harness.Obj{"provider": format, "url": model.AnthropicURL(), "model": "scripted"}}})
	}
	return cast.New(t, d), model
}

// InBothFormats runs a test, in parallel, for OpenAI's format and for Anthropic's.
func InBothFormats(t *testing.T, test func(t *testing.T, format string)) {
	t.Parallel()
	for _, format := range []string{modeltest.OpenAI, modeltest.Anthropic} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, format)
		})
	}
}

// Echo is a script that repeats what it was told.
func Echo(r modeltest.Request) modeltest.Reply { return modeltest.Say("Heard: " + r.Last().Text) }

// LastRequest returns what a model was last asked.
func LastRequest(model *modeltest.Server) modeltest.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

// Texts returns the text of each message in a request.
func Texts(r modeltest.Request) (texts []string) {
	for _, m := range r.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// Held is Echo, but keeps its answer to "Wait." until it is released.
func Held(then modeltest.Reply) (script func(modeltest.Request) modeltest.Reply, asked, release chan struct{}) {
	asked, release = make(chan struct{}), make(chan struct{})
	return func(r modeltest.Request) modeltest.Reply {
		if r.Last().Text != "Wait." {
			return Echo(r)
		}
		close(asked)
		select {
		case <-release:
		case <-r.Context.Done():
		}
		return then
	}, asked, release
}

// WithModel returns an empty deployment whose one model is a script.
func WithModel(t *testing.T, script func(modeltest.Request) modeltest.Reply) *harness.Deployment {
	d := harness.SQLite(t)
	d.UseModel(modeltest.Start(t, script).OpenAIURL())
	return d
}

// HangOnSlow answers what it was told, but holds a "slow" call until it is hung up on.
func HangOnSlow(held *atomic.Int32) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) modeltest.Reply {
		if r.Last().Text == "slow" {
			held.Add(1)
			<-r.Context.Done()
			held.Add(-1)
		}
		return modeltest.Say(r.Last().Text)
	}
}
