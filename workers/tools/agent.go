package tools

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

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
	// longestPause is between two looks at it meanwhile.
	longestPause = 500 * time.Millisecond
	// maxWaiting bounds a coworker's unfinished calls, and so what it can put in people's inboxes.
	maxWaiting = 100
)

// An OutsideAgent has the tools of the coworker whose token it holds. It thinks for itself, so it has no run
// of its own; but each call of a connector's tool is one.
type OutsideAgent struct {
	*Gateway
	By access.Principal
}

// A Gateway is what a node's outside agents share.
type Gateway struct {
	Commands *commands.Service
	Views    *projections.Views

	starting sync.Map // a *sync.Mutex for each coworker
}

// Tools returns what the coworker may call now.
func (a OutsideAgent) Tools(ctx context.Context) (tools []tool.Definition, err error) {
	tools = Definitions(a.builtIn(ctx))
	if a.By.ReadOnly {
		return tools, nil
	}
	bot, err := a.Commands.Coworker(ctx, roster.BotID(a.By.ID))
	if err != nil || !a.By.Holds(access.Builder, bot.Workspace) {
		return tools, err
	}
	granted, err := Offered(ctx, a.Commands, bot.Granted(roster.GrantTool))
	return append(tools, granted...), err
}

// Reads reports whether a tool is known to change nothing: it is one that a read-only token gets.
func (a OutsideAgent) Reads(ctx context.Context, name string) bool {
	a.By.ReadOnly = true
	return slices.ContainsFunc(a.builtIn(ctx), func(t Tool) bool { return t.Name == name })
}

// Call makes one call. A refusal is a result, as it is for a model of Docket's own.
func (a OutsideAgent) Call(ctx context.Context, name string, args jsontext.Value) (result run.Result, err error) {
	tools := a.builtIn(ctx)
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		result, err = Trace(ctx, name, "", func(ctx context.Context) (run.Result, error) { return a.use(ctx, tools[i], args) })
	} else {
		result, err = a.callConnector(ctx, name, args)
	}
	if err != nil {
		return run.ResultOf(err)
	}
	return result, nil
}

// use calls a built-in tool, and notes what the result shows the agent before it can act on that.
func (a OutsideAgent) use(ctx context.Context, t Tool, args jsontext.Value) (run.Result, error) {
	call, err := t.Prepare(args)
	if err != nil {
		return run.Result{}, err
	}
	result, err := call.Make(ctx, "")
	if err != nil || a.By.ReadOnly {
		return result, err
	}
	return result, a.Views.Shown.Note(ctx, a.By.Token, result.Shown)
}

// builtIn returns its tools for one request, with which get_call stops waiting.
func (a OutsideAgent) builtIn(request context.Context) []Tool {
	type callReference struct {
		ID run.ID `json:"call_id"`
	}
	tools := append(Reading(a.Views, a.By),
		builtIn("list_documents", a.documents),
		builtIn("get_proposal", a.proposal),
		builtIn("get_call", func(_ context.Context, args callReference, _ string) (run.Result, error) {
			return a.await(request, args.ID, run.State.Over)
		}),
	)
	if a.By.ReadOnly {
		return tools
	}
	propose := Proposing(a.Views, a.By, "", func(ctx context.Context, f Filing, _ string) (commands.Answer, error) {
		basis, err := a.basis(ctx, f)
		if err != nil {
			return commands.Answer{}, err
		}
		return f.AtItsTarget(ctx, a.Commands, commands.Call{By: a.By}, basis)
	})
	return append(tools, propose)
}

// basis returns what an outside agent had read. One that names a revision is taken at its word, as it may have read by other means.
func (a OutsideAgent) basis(ctx context.Context, f Filing) (folio.Basis, error) {
	if f.Base != nil {
		return folio.Basis{Revision: f.Base}, nil
	}
	version, err := a.Views.Shown.Version(ctx, a.By.Token, f.Change.Target())
	return folio.Basis{Version: version}, err
}

type pageReference struct {
	After string `json:"after"`
}

func (a OutsideAgent) documents(ctx context.Context, args pageReference, _ string) (run.Result, error) {
	type reach struct {
		Title   string   `json:"title"`
		Root    folio.ID `json:"root_folio_id"`
		Granted []string `json:"granted_folio_ids"`
	}
	covers, err := a.Views.Documents(ctx, a.By, projections.Shelf{Scope: projections.Scope{Page: projections.Page{Limit: new(maxListed), After: args.After}}})
	page := struct {
		Documents []reach `json:"documents"`
		Next      string  `json:"next,omitempty"`
	}{Next: covers.Next}
	for _, cover := range covers.Items {
		granted := slices.DeleteFunc(slices.Clone(a.By.Folios), func(id string) bool { return folio.ID(id).Document() != cover.ID })
		page.Documents = append(page.Documents, reach{cover.Title, cover.ID.Folio(0), granted})
	}
	return inJSON(page, err)
}

type proposalReference struct {
	ID folio.ProposalID `json:"proposal_id"`
}

func (a OutsideAgent) proposal(ctx context.Context, args proposalReference, _ string) (run.Result, error) {
	e, err := a.Views.ProposalAnywhere(ctx, a.By, args.ID)
	return inJSON(struct {
		proposalReference
		State  folio.State `json:"state"`
		Reason string      `json:"reason,omitempty"`
	}{args, e.State, e.Reason}, err)
}

func (a OutsideAgent) callConnector(ctx context.Context, name string, args jsontext.Value) (run.Result, error) {
	started, err := a.start(ctx, name, args)
	if err != nil {
		return run.Result{}, err
	}
	return a.await(ctx, started.Run, func(s run.State) bool { return s.Over() || s == run.Waiting })
}

// start begins one of a coworker's calls at a time, or those that come together would all find room.
func (a OutsideAgent) start(ctx context.Context, name string, args jsontext.Value) (commands.Answer, error) {
	turn, _ := a.starting.LoadOrStore(a.By.ID, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	unfinished, err := a.Views.UnfinishedOf(ctx, roster.BotID(a.By.ID), maxWaiting)
	if err != nil {
		return commands.Answer{}, err
	} else if len(unfinished) == maxWaiting {
		return commands.Answer{}, run.Refusal(run.ToolFailed, "%d of your calls are unfinished. Make no more until some have their results.", maxWaiting)
	}
	return a.Commands.CallTool(ctx, commands.Call{By: a.By}, name, args)
}

// await returns the result of one of the coworker's own calls, or says that it has none yet.
func (a OutsideAgent) await(ctx context.Context, id run.ID, enough func(run.State) bool) (run.Result, error) {
	owner := access.Principal{Kind: access.KindPerson, Person: a.By.Person, Admin: a.By.Admin, Roles: a.By.Roles}
	for deadline, pause := time.Now().Add(callPatience), 10*time.Millisecond; ; pause = min(2*pause, longestPause) {
		r, err := a.Views.Run(ctx, owner, id)
		if errors.Is(err, fault.NotFound("run")) || err == nil && (r.Kind != run.DirectCall || string(r.Bot) != a.By.ID) {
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
