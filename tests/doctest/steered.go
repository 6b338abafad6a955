package doctest

import (
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

// A SteeredModel is a model that tells the test what it was asked, and says what the test tells it to.
type SteeredModel struct {
	t       *testing.T
	asked   chan modeltest.Request
	Replies chan modeltest.Reply
}

// NewSteeredModel starts the model, and makes it the deployment's.
func NewSteeredModel(t *testing.T, d *harness.Deployment) SteeredModel {
	p := SteeredModel{t, make(chan modeltest.Request, 16), make(chan modeltest.Reply)}
	model := modeltest.Start(t, func(r modeltest.Request) (reply modeltest.Reply) {
		p.asked <- r
		select {
		case reply = <-p.Replies:
		case <-r.Context.Done():
		}
		return reply
	})
	d.UseModel(model.OpenAIURL())
	return p
}

// Thinking waits until the model is asked, and returns the request.
func (p SteeredModel) Thinking() (r modeltest.Request) {
	p.t.Helper()
	harness.Eventually(p.t, "the model is asked", func() bool { return len(p.asked) > 0 })
	return <-p.asked
}

// Calls has the model make some calls in one reply, and returns the last one's result.
func (p SteeredModel) Calls(uses ...modeltest.Reply) harness.JSON {
	p.t.Helper()
	var reply modeltest.Reply
	for _, use := range uses {
		reply.Calls = append(reply.Calls, use.Calls...)
	}
	p.Replies <- reply
	return harness.Parse(p.t, p.Thinking().Last().Text)
}

// Proposing returns a model's call that proposes new text for a folio.
func Proposing(folio, text string) modeltest.Reply {
	return modeltest.Use("file_proposal", harness.Obj{"change": TextEdit(folio, text)})
}
