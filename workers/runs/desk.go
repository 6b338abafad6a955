package runs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/platform/wait"
	"docket/projections"
)

const (
	// callPatience is how long an outside agent is kept waiting for a connector's call, before it is told to ask again.
	callPatience = 25 * time.Second
	// maxWaiting bounds a coworker's unfinished calls, and so what it can put in people's inboxes.
	maxWaiting = 100
)

// A Desk gives an outside agent the tools of the coworker whose token it holds. The agent thinks for itself, so
// it has no run of its own; but each call of a connector's tool is one, and goes through the dispatcher.
type Desk struct {
	*Desks
	By access.Principal
}

// Desks is what a node's desks share.
type Desks struct {
	Commands *commands.Service
	Views    *projections.Views

	starting sync.Map // a *sync.Mutex for each coworker
}

// Tools returns what the coworker may call now.
func (d Desk) Tools(ctx context.Context) (tools []tool.Definition, err error) {
	for _, t := range d.builtIn() {
		tools = append(tools, t.Definition)
	}
	if d.By.ReadOnly {
		return tools, nil
	}
	bot, err := d.Commands.Coworker(ctx, roster.BotID(d.By.ID))
	if err != nil || !d.By.Holds(access.Builder, bot.Workspace) {
		return tools, err
	}
	granted, err := offered(ctx, d.Commands, bot)
	return append(tools, granted...), err
}

// Reads reports whether a tool is known to change nothing: it is one that a read-only token gets.
func (d Desk) Reads(name string) bool {
	d.By.ReadOnly = true
	return slices.ContainsFunc(d.builtIn(), func(t usable) bool { return t.Name == name })
}

// Call makes one call. A refusal is a result, as it is for a model of Docket's own.
func (d Desk) Call(ctx context.Context, name string, args jsontext.Value) (result run.Result, err error) {
	tools := d.builtIn()
	if i := slices.IndexFunc(tools, func(t usable) bool { return t.Name == name }); i >= 0 {
		result, err = traceTool(ctx, name, "", func(ctx context.Context) (run.Result, error) { return d.useAndNote(ctx, tools[i], args) })
	} else {
		result, err = d.callConnector(ctx, name, args)
	}
	if err != nil {
		return toldAs(err)
	}
	return result, nil
}

// use calls a tool that has no gate.
func (t usable) use(ctx context.Context, args jsontext.Value) (run.Result, error) {
	if err := t.admits(args); err != nil {
		return run.Refused(run.InvalidArguments, "%v", err), nil
	}
	_, act, err := t.prepare(ctx, args)
	if err != nil {
		return run.Result{}, err
	}
	return act(ctx, "")
}

func (d Desk) builtIn() []usable {
	tools := append(readingTools(d.Views, d.By),
		builtInTool("list_documents", d.documents),
		builtInTool("get_proposal", d.proposal),
		usable{definitionOf("get_call"), func(_ context.Context, raw jsontext.Value) (run.Gate, action, error) {
			var args struct {
				Call run.ID `json:"call_id"`
			}
			err := json.Unmarshal(raw, &args)
			return run.Gate{}, func(ctx context.Context, _ string) (run.Result, error) {
				return d.await(ctx, args.Call, run.State.Over)
			}, err
		}},
	)
	if d.By.ReadOnly {
		return tools
	}
	propose := proposingTool(d.Views, d.By, func(ctx context.Context, f filing, _ string) (commands.Answer, error) {
		basis, err := d.basis(ctx, f)
		if err != nil {
			return commands.Answer{}, err
		}
		return f.atItsTarget(ctx, d.Commands, commands.Call{By: d.By}, basis)
	})
	return append(tools, propose)
}

type pageReference struct {
	After string `json:"after"`
}

func (d Desk) documents(ctx context.Context, args pageReference, _ string) (any, error) {
	type reach struct {
		Title   string   `json:"title"`
		Root    folio.ID `json:"root_folio_id"`
		Granted []string `json:"granted_folio_ids"`
	}
	covers, err := d.Views.Documents(ctx, d.By, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxListed), After: args.After}}})
	page := struct {
		Documents []reach `json:"documents"`
		Next      string  `json:"next,omitempty"`
	}{Next: covers.Next}
	for _, cover := range covers.Items {
		granted := slices.DeleteFunc(slices.Clone(d.By.Folios), func(id string) bool { return folio.ID(id).Document() != cover.ID })
		page.Documents = append(page.Documents, reach{cover.Title, cover.ID.Folio(0), granted})
	}
	return page, err
}

type proposalReference struct {
	ID folio.ProposalID `json:"proposal_id"`
}

func (d Desk) proposal(ctx context.Context, args proposalReference, _ string) (any, error) {
	e, err := d.Views.ProposalAnywhere(ctx, d.By, args.ID)
	return struct {
		proposalReference
		State  folio.State `json:"state"`
		Reason string      `json:"reason,omitempty"`
	}{args, e.State, e.Reason}, err
}

func (d Desk) callConnector(ctx context.Context, name string, args jsontext.Value) (run.Result, error) {
	started, err := d.start(ctx, name, args)
	if err != nil {
		return run.Result{}, err
	}
	return d.await(ctx, started.Run, func(s run.State) bool { return s.Over() || s == run.Waiting })
}

// start begins one of a coworker's calls at a time, or those that come together would all find room.
func (d Desk) start(ctx context.Context, name string, args jsontext.Value) (commands.Answer, error) {
	turn, _ := d.starting.LoadOrStore(d.By.ID, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	unfinished, err := d.Views.UnfinishedOf(ctx, roster.BotID(d.By.ID), maxWaiting)
	if err != nil {
		return commands.Answer{}, err
	} else if len(unfinished) == maxWaiting {
		return commands.Answer{}, refusal(run.ToolFailed, "%d of your calls are unfinished. Make no more until some have their results.", maxWaiting)
	}
	return d.Commands.CallTool(ctx, commands.Call{By: d.By}, name, args)
}

// await returns the result of one of the coworker's own calls, or says that it has none yet.
func (d Desk) await(ctx context.Context, id run.ID, enough func(run.State) bool) (run.Result, error) {
	owner := access.Principal{Kind: access.KindPerson, Person: d.By.Person, Admin: d.By.Admin, Roles: d.By.Roles}
	for deadline, pause := time.Now().Add(callPatience), 10*time.Millisecond; ; pause = min(2*pause, lookEvery) {
		r, err := d.Views.Run(ctx, owner, id)
		if errors.Is(err, fault.NotFound("run")) || err == nil && (r.Direct == nil || string(r.Bot) != d.By.ID) {
			return run.Result{}, fault.NotFound("call")
		} else if err != nil {
			return run.Result{}, err
		}
		if i := slices.IndexFunc(r.Steps, func(s projections.RunStep) bool { return s.Outcome != "" }); i >= 0 {
			return run.Result{Outcome: r.Steps[i].Outcome, Content: r.Steps[i].Text}, nil
		}
		switch {
		case r.State.Over():
			return run.Refused(run.ToolFailed, "The call was not made, and is %s. %s", r.State, r.Error), nil
		case enough(r.State) || time.Now().After(deadline) || !wait.Sleep(ctx, pause):
			return run.Unfinished(id, r.State), nil
		}
	}
}
