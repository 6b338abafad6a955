package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/commands"
	"docket/domain/approval"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/client"
	"docket/transport/live"
)

// turn declares a command that sends a turn to the thread that its route names, or resumes one, and follows the run that answers.
func turn(d command, route string, prepare preparer) command {
	noWait := flag{name: "no-wait", kind: switchFlag, help: "print the run's id and return"}
	d.flags = append(d.flags, noWait, keyFlag, ifMatchFlag)
	return d.does(func(c *call) error {
		r := c.request(route)
		// The key is fixed here, as the turn is sent again if the connection drops before its answer.
		r.Method, r.Key, r.IfMatch = http.MethodPost, cmp.Or(c.text(keyFlag), rand.Text()), c.text(ifMatchFlag)
		if err := prepare(c, &r); err != nil {
			return err
		}
		if c.on(noWait) {
			defer c.noteMovedOn()
			return present(c, r, printing(func(a commands.Answer) any { return a.Run }))
		}
		return follow(c, run.ID(r.IDs[0]).Thread(), func(subscribed eventstore.Position) (run.ID, bool, error) {
			a, err := client.Call[commands.Answer](c.ctx, c.api, r)
			if err == nil {
				c.noteMovedOn()
			}
			return a.Run, a.Position > subscribed, err // a key that was used before answers with an old run
		})
	})
}

// watch follows a run that has already begun.
func watch(c *call, id run.ID) error {
	return follow(c, id.Thread(), func(eventstore.Position) (run.ID, bool, error) { return id, false, nil })
}

// A starter names the run to follow once the feed is open, and says whether the feed will have all of it.
type starter func(subscribed eventstore.Position) (id run.ID, fresh bool, err error)

// A follower prints one run as it goes.
type follower struct {
	speech
	id      run.ID
	started bool
	dropped bool            // after which words no longer arrive in step with events
	shown   map[string]bool // steps, by event
	last    projections.Run
}

var errAtRest = errors.New("the run is over or waits")

func follow(c *call, thread string, start starter) error {
	f := &follower{speech: speech{c: c}, shown: map[string]bool{}}
	err := client.Follow(c.ctx, c.api, client.Feed[live.Event]{
		// A run's id does not say which kind of thread it is in.
		Subscription: client.Subscription{Topics: run.Conversations.Name + ":" + thread + "," + folio.Documents.Name + ":" + thread},
		Ready:        func(after string) error { return cmp.Or(f.ready(start, eventstore.Position(after)), c.out.Flush()) },
		Event:        func(e live.Event) error { return cmp.Or(f.event(e), c.out.Flush()) },
		Words: func(id run.ID, words string) error {
			if id == f.id && !f.dropped {
				f.hear(words)
			}
			return c.out.Flush()
		},
		Dropped: func(cause error) {
			f.dropped = true
			c.noteDropped(cause)
		},
	})
	f.endLine()
	switch {
	case errors.Is(err, errAtRest):
		return f.conclude()
	case c.ctx.Err() != nil && f.id != "":
		return fmt.Errorf("stopped following; the run goes on, and `docket run watch %s` shows it", f.id)
	}
	return err
}

func (f *follower) ready(start starter, after eventstore.Position) (err error) {
	if f.started {
		return nil
	}
	var fresh bool
	if f.id, fresh, err = start(after); err == nil && !fresh {
		err = f.readRecord()
	}
	if f.started = err == nil; f.started {
		f.noteBlocker()
	}
	return err
}

// noteBlocker explains what would be a long silence: a thread's runs take their turns in order.
func (f *follower) noteBlocker() {
	pending, _ := getAll[projections.Approval](f.c, client.Request{Route: "/approvals", Query: url.Values{"state": {string(approval.Pending)}}})
	for _, a := range pending {
		if a.Run != f.id && a.Run.Thread() == f.id.Thread() {
			f.note(fmt.Sprintf("An earlier turn must first be decided: docket approval show %s", a.ID))
		}
	}
}

// readRecord prints the recorded steps that have not been shown, and returns errAtRest if no more are coming.
func (f *follower) readRecord() (err error) {
	if f.last, err = get[projections.Run](f.c, "/runs/{}", string(f.id)); err != nil {
		return err
	}
	for _, s := range sinceResumed(f.last.Steps) {
		f.step(s)
	}
	if f.last.State.Over() || f.last.State == run.Waiting {
		return errAtRest
	}
	if f.open {
		f.miss()
	}
	return nil
}

// sinceResumed leaves out the steps of attempts that failed.
func sinceResumed(steps []projections.RunStep) []projections.RunStep {
	for i, s := range slices.Backward(steps) {
		if s.Type == resumed {
			return steps[i+1:]
		}
	}
	return steps
}

func (f *follower) event(e live.Event) error {
	if category, id := e.Subject(); category != run.Runs.Name || run.ID(id) != f.id {
		return nil
	}
	switch e.Type {
	case approvalRequested, run.RunSucceeded{}.EventType(), run.RunFailed{}.EventType(), run.RunCancelled{}.EventType():
		return f.readRecord()
	case modelCalled, modelAnswered, toolCalled, toolReturned, approvalClosed:
		if e.Erased {
			return f.readRecord()
		}
		if e.Type == modelAnswered && f.shown[e.ID] {
			f.miss() // the words heard so far are those of a reply that the record has already given
		}
		// A step has the fields of its event, but for the name of a tool's answer.
		var s struct {
			projections.RunStep
			Content string `json:"content"`
		}
		if err := json.Unmarshal(e.Data, &s); err != nil {
			return fmt.Errorf("read event %s: %w", e.ID, err)
		}
		s.Type, s.Event, s.Text = e.Type, e.ID, cmp.Or(s.Text, s.Content)
		f.step(s.RunStep)
	}
	return nil
}

func (f *follower) step(s projections.RunStep) {
	if f.shown[s.Event] {
		return
	}
	f.shown[s.Event] = true
	switch remark := remarkOn(s); {
	case s.Type == modelCalled:
		f.begin()
	case s.Type == modelAnswered:
		f.settle(s.Text)
	case remark != "":
		f.note(remark)
	}
}

func (f *follower) conclude() error {
	r := f.last
	if f.c.json {
		if err := f.c.printJSON(r); err != nil {
			return err
		}
	}
	if r.Bot == run.Goldie && !f.c.json && f.c.out.Flush() == nil {
		f.c.showAnswers(folio.DocumentID(r.ID.Thread()))
	}
	if r.Partial {
		f.note("That is a partial reply, and not an answer.")
	}
	switch r.State {
	case run.Failed:
		if r.Resumable() {
			f.note(fmt.Sprintf("To have it go on from where it stopped: docket run resume %s", r.ID))
		}
		return fmt.Errorf("run %s failed: %s (%s)", r.ID, safeLine(r.Error), r.ErrorCode)
	case run.Cancelled:
		return fmt.Errorf("run %s was cancelled", r.ID)
	case run.Waiting:
		f.note(fmt.Sprintf("The run waits for a person. To read and decide: docket approval show %s", awaited(r)))
		f.note(fmt.Sprintf("To follow it afterwards: docket run watch %s", r.ID))
	default:
		if r.Output != lastReply(r) { // a buildout's output need not be a model's words
			f.print(r.Output)
			f.endLine()
		}
	}
	return nil
}

func lastReply(r projections.Run) (text string) {
	for _, s := range sinceResumed(r.Steps) {
		if s.Type == modelAnswered {
			text = s.Text
		}
	}
	return text
}

// awaited returns the approval that a run last asked for.
func awaited(r projections.Run) (id approval.ID) {
	for _, s := range r.Steps {
		id = cmp.Or(s.Approval, id)
	}
	return id
}
