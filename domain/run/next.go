package run

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/roster"
)

// Facts are what a step depends on outside the run's own stream. A worker reads them afresh for each.
type Facts struct {
	// Paused says that the coworker's work is paused, or that the node is stopping.
	Paused   bool
	Coworker roster.Bot
	Person   access.Principal
	// Awaited says that the job of a lane's run still waits for it.
	Awaited bool
	// InDoubt says that the next call's approval came back with a backup, after which the call may have been made.
	InDoubt bool
	// Version is the one that Run.Program names, and History is read if Run.NeedsHistory.
	Version buildout.Version
	History History
	// Limits are for a run that begins now, and Expiry for an approval that is asked for now.
	Limits Limits
	Expiry time.Time
}

// An Action is the one thing that a run's worker does next.
type Action interface{ action() }

type (
	// Rest is for a run that is over, waiting or handed back.
	Rest struct{}
	// Record appends events that need nothing from outside.
	Record []event.Event
	// Brief writes the run's instruction from the coworker's skills, and a briefing on its tools, for Run.Pin.
	Brief struct {
		Skills []string
		Tools  Toolset
		Tier   roster.Tier
	}
	// CallModel asks a model to go on with the transcript, after the thread's earlier turns if WithThread is set.
	CallModel struct {
		Tools      Toolset
		Tier       roster.Tier
		WithThread bool
	}
	// CallTool takes Run.Call through its gate and, if that is open, makes it.
	CallTool struct{ Target Target }
	// RefuseCall answers Run.Call without making it.
	RefuseCall struct{ Result Result }
	// Retrieve searches a document for a program's step, as the coworker unless AsPerson is set.
	Retrieve struct {
		Step, Source, Query string
		Document            folio.DocumentID
		Limit               int
		AsPerson            bool
	}
	// PostAnswer puts the run's answer in its document's thread, after which the run succeeds.
	PostAnswer struct{ Text string }
)

func (Rest) action()       {}
func (Record) action()     {}
func (Brief) action()      {}
func (CallModel) action()  {}
func (CallTool) action()   {}
func (RefuseCall) action() {}
func (Retrieve) action()   {}
func (PostAnswer) action() {}

// Next decides the next step. It goes by the recorded ones, so a step that was recorded is never taken twice.
func (r *Run) Next(f Facts) Action {
	switch kind := r.Kind(); {
	case r.State != Running:
		return Rest{}
	case f.Paused:
		return Record{Released{}}
	case r.OutcomeUnknown(), f.InDoubt && (r.Clearance().Kind == approval.ToolUse || r.Clearance().Kind == ""):
		return r.AskAboutOutcome(f.Expiry)

	case f.Coworker.VisibleTo(f.Person) != nil || !f.Person.Holds(access.Builder, r.Workspace):
		return r.Fail(AccessEnded, Unentitled)
	case kind == LaneRun && !f.Awaited:
		return r.Fail(LaneEnded, "The lane ended before this run did.")
	case kind == LaneRun && (r.Lane.ReadOnly || r.Lane.Asks) && f.Coworker.Kind() != roster.BuiltIn:
		return r.Fail(AccessEnded, "The coworker has become one that Docket cannot hold to the lane's permission.")
	case kind == TrialRun && (f.Version.Stage != buildout.Building || f.Version.Build.Build != r.Trial.Build):
		return r.Fail(BuildEnded, "The build ended before this case did.")

	case r.Brief.Digest == "":
		return r.begin(f)
	case r.replyFault() != "":
		return r.failReply(r.replyFault())
	case r.Brief.Program != nil && (r.Step == "" || r.answered()):
		return r.interpreter(f).next()
	case r.Review != nil && r.Step == "":
		return ReviewNext{Tier: r.tier(f)}
	case r.Review != nil && r.answered():
		return r.endPassage()
	case r.answered() && kind == DocumentTurn:
		return PostAnswer{r.last().Text}
	case r.answered():
		return Record{RunSucceeded{Output: r.last().Text}}

	case r.steps >= r.Brief.Limits.Steps:
		return r.Fail(StepLimit, "The run reached its limit of %d steps.", r.Brief.Limits.Steps)
	case r.usage.Total() >= r.Brief.Limits.Tokens:
		return r.Fail(TokenLimit, "The run reached its limit of %d tokens.", r.Brief.Limits.Tokens)
	case r.TimeLeft() <= 0:
		return r.OutOfTime()

	case len(r.pending) > 0:
		return r.callTool(f)
	default: // a step, or a lane, is told only its prompt
		return CallModel{Tools: r.toolset(f), Tier: r.tier(f), WithThread: r.Brief.Program == nil && r.Review == nil && kind != LaneRun}
	}
}

// OutcomeUnknown reports whether a call that is not safe to repeat was begun, and has no result.
func (r *Run) OutcomeUnknown() bool { return r.underWay != nil && !r.underWay.Repeatable }

// answered reports whether the turn, or the program's step, has its answer: a model's last words, or the
// result of a call that no model asked for.
func (r *Run) answered() bool {
	return len(r.pending) == 0 && (r.last().Role == Assistant || r.Messages[0].Role == Tool || r.Kind() == DirectCall)
}

func (r *Run) last() Message { return r.Messages[len(r.Messages)-1] }

// begin fixes what the run works under, whatever becomes of its coworker later.
func (r *Run) begin(f Facts) Action {
	if r.Kind() == DirectCall {
		return r.Pin(Briefed{Limits: f.Limits})
	}
	if p := r.Program(f.Coworker); p != nil {
		if p.Input = r.ProgramInput(); r.Kind() == TrialRun {
			p.Input = f.Version.Bundle.Evals[r.Trial.Case].Input()
		}
		if f.Version.Bundle.Body.ReadsHistory() {
			p.Input = f.History.AddTo(p.Input)
		}
		return Record{Briefed{Program: p, Digest: string(f.Version.Digest), Limits: f.Limits}}
	}
	// A remote coworker is told nothing, and the interview is for a conversation.
	skills := slices.DeleteFunc(f.Coworker.Granted(roster.GrantSkill), func(slug string) bool {
		return f.Coworker.Kind() == roster.Remote || roster.Slug(slug) == roster.BotCreator && !r.InConversation()
	})
	return Brief{Skills: skills, Tools: r.toolset(f), Tier: r.tier(f)}
}

// Pin records an instruction, with its digest.
func (*Run) Pin(b Briefed) Record {
	b.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(b.Instruction)))
	return Record{b}
}

func (r *Run) tier(f Facts) roster.Tier {
	if r.Kind() == LaneRun {
		return cmp.Or(r.Lane.Tier, roster.Mid)
	}
	return cmp.Or(f.Version.Bundle.Body.Step(r.Step).Tier, f.Coworker.Tier, roster.Mid)
}

// TimeLeft is how long the run's next call may take.
func (r *Run) TimeLeft() time.Duration {
	return time.Duration(r.Brief.Limits.Seconds)*time.Second - r.spent
}

// OutOfTime fails the run for having used its time.
func (r *Run) OutOfTime() Record {
	return r.Fail(TimeLimit, "The run reached its limit of %d seconds.", r.Brief.Limits.Seconds)
}

// Fail ends the run.
func (*Run) Fail(code Failure, format string, args ...any) Record {
	return Record{RunFailed{Code: code, Detail: Shorten(Storable(fmt.Sprintf(format, args...)), 2<<10)}}
}
