package run

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/tool"
)

// A Toolset is what a run's model is offered.
type Toolset struct {
	BuiltIn, Connectors []string
	Declared            []tool.Definition // by a buildout's manifest
}

func (r *Run) toolset(f Facts) (set Toolset) {
	if r.Brief.Program != nil {
		return r.interpreter(f).toolset()
	}
	if r.InConversation() && slices.Contains(f.Coworker.Granted(roster.GrantSkill), string(roster.BotCreator)) {
		set.BuiltIn = []string{"list_bots", "read_bot", "list_bot_skills", "save_bot"}
	}
	// A turn on a document lends these for that document. Otherwise a coworker has them for the folios that it was granted.
	if r.Kind() == DocumentTurn || len(f.Coworker.Granted(roster.GrantFolio)) > 0 {
		if set.BuiltIn = append(set.BuiltIn, "read_folio", "search_document"); !r.readOnly() {
			set.BuiltIn = append(set.BuiltIn, "file_proposal")
		}
	}
	if !r.readOnly() {
		set.Connectors = f.Coworker.Granted(roster.GrantTool)
	}
	return set
}

// A Target is what answers a tool call.
type Target interface{ target() }

type (
	// A BuiltInTool is one of Docket's own, by its name.
	BuiltInTool string
	// A ConnectorTool is one that the coworker was granted, under terms that add to an admin's policy. The stricter holds.
	ConnectorTool struct {
		Name      string
		bot       roster.BotID
		approvals int
		declared  *buildout.Tool
	}
	// A FixedResult is a call that touches nothing: what an eval case supplies, or a question whose gate is all its work.
	FixedResult struct {
		Definition tool.Definition
		Gate       Gate
		Result     Result
	}
	// A HumanStep is a question for the approver whom its gate names.
	HumanStep struct {
		FixedResult
		workspace access.WorkspaceID
	}
)

func (BuiltInTool) target()   {}
func (ConnectorTool) target() {}
func (FixedResult) target()   {}

// Call returns the tool call that is next.
func (r *Run) Call() Call { return r.pending[0] }

// callTool decides what answers the next call, by the grants as they are now.
func (r *Run) callTool(f Facts) Action {
	q, asks := r.Call().Question()
	switch name := r.Call().Tool; {
	case r.Kind() == DirectCall:
		return r.callConnector(f, nil)
	case r.Brief.Program != nil:
		return r.interpreter(f).callTool()
	case asks && f.Coworker.Kind() == roster.Remote:
		answer, _ := q.Answer(true, r.approvals.Last().Reason) // the gate opens only to words that answer it
		return CallTool{r.question("", Answered(string(answer)))}
	case slices.Contains(r.toolset(f).BuiltIn, name):
		return CallTool{BuiltInTool(name)}
	}
	return r.callConnector(f, nil)
}

// question puts the next call's arguments to a person: the approver, or with none the run's own.
func (r *Run) question(approver access.PersonID, agreed Result) FixedResult {
	request := approval.Request{Kind: approval.Human, Needs: 1, Approver: approver, Preview: r.Call().JSON()}
	return FixedResult{buildout.Tool{Name: AskPerson}.Definition(), Gate{Request: request, Repeatable: true}, agreed}
}

// Check refuses an approver who could not answer.
func (h HumanStep) Check(approver access.Principal) error {
	if !approver.Holds(access.Viewer, h.workspace) {
		return Refusal(ToolFailed, "The approver %s is not a member of this workspace. Bind the step to someone who is.", h.Gate.Approver)
	}
	return nil
}

func (r *Run) callConnector(f Facts, declared *buildout.Tool) Action {
	c := ConnectorTool{Name: r.Call().Tool, bot: r.Bot, declared: declared}
	switch {
	case !slices.Contains(f.Coworker.Granted(roster.GrantTool), c.Name):
		return RefuseCall{Refused(NotGranted, "You have not been granted %.100q. Use only the tools that you are offered.", c.Name)}
	case r.readOnly():
		return RefuseCall{Refused(Denied, "This lane may only read, so %s is withheld.", c.Name)}
	case r.Kind() == LaneRun && r.Lane.Asks:
		c.approvals = 1
	}
	return CallTool{c}
}

// Definition returns what the call's arguments must fit, unless an admin has forbidden the tool.
func (c ConnectorTool) Definition(offer tool.Offer) (tool.Definition, error) {
	switch {
	case offer.Ruling.Policy == tool.Deny:
		return tool.Definition{}, Refusal(Denied, "An admin has forbidden %s. Do not try it again.", c.Name)
	case c.declared != nil:
		return c.declared.Definition(), nil
	}
	return offer.Definition, nil
}

type toolPreview struct {
	Bot         roster.BotID   `json:"bot_id"`
	Tool        string         `json:"tool"`
	Description string         `json:"description"`
	Arguments   jsontext.Value `json:"arguments"`
	Digest      string         `json:"tool_digest"`
	// Connector ties an approval to one server, without showing an address that only admins may see.
	Connector string `json:"connector_digest"`
}

// Gate returns the approval that the call needs, if it is made of the tool as it is offered now.
func (c ConnectorTool) Gate(offer tool.Offer, args jsontext.Value) (Gate, error) {
	needs := max(c.approvals, offer.Ruling.Policy.Approvals())
	if c.declared != nil {
		if err := tool.Conforms(args, offer.Arguments); err != nil {
			return Gate{}, fault.InField("arguments", "do not suit the connector's tool: %v", err)
		}
		needs = max(needs, c.declared.Demands().Approvals())
	}
	preview := toolPreview{c.bot, c.Name, offer.Description, args, offer.Ruling.Digest, tool.Digest(offer.Address)}
	return Gate{Request: approval.Request{Kind: approval.ToolUse, Needs: needs, Preview: preview}, Repeatable: offer.Ruling.Repeatable}, nil
}

// Check holds a result to the manifest's schema. One that is not JSON counts as a string.
func (c ConnectorTool) Check(result Result) Result {
	if result.Outcome != OK || c.declared == nil || c.declared.Result == nil {
		return result
	}
	quoted, _ := json.Marshal(result.Content)
	if err := tool.Conforms(jsontext.Value(result.Data()), c.declared.Result); err != nil && tool.Conforms(quoted, c.declared.Result) != nil {
		return Refused(InvalidResult, "The tool ran, but its result does not match the manifest: %v", err)
	}
	return result
}

// Return records what became of the next tool call.
func (r *Run) Return(result Result, took time.Duration) Record {
	return Record{ToolReturned{Call: r.Call().ID, Tool: r.Call().Tool, Result: result, Milliseconds: took.Milliseconds()}}
}

// Interrupted returns the result of a call that was cut short. If it has none, the next step asks a person.
func (g Gate) Interrupted(cause error, outOfTime bool) (_ Result, settled bool) {
	if outOfTime {
		return Refused(Unknown, "The run's time ran out during this call, which may have taken effect."), true
	}
	return Refused(Unknown, "The call was interrupted, and is safe to make again: %v", cause), g.Repeatable
}
