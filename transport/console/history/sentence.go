package history

import (
	"cmp"
	"fmt"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/delivery"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/console/ui"
)

// decode returns nil for an event that this release cannot read, which the history must still show.
func decode(e eventstore.Event) event.Event {
	name, _ := e.Subject()
	for _, category := range projections.Categories {
		if category.Name != name {
			continue
		}
		if body, err := category.Decode(e.Type, e.Schema, e.Data); err == nil {
			return body
		}
	}
	return nil
}

// sentence says what happened, given a way to name people and coworkers. It is empty if there are no words for it.
func sentence(e event.Event, name func(id string) string) string {
	return cmp.Or(ofAccess(e, name), ofRoster(e), ofDocument(e), ofBuildout(e), ofRun(e, name), ofJob(e), ofHost(e))
}

func ofAccess(e event.Event, name func(string) string) string {
	whose := func(bot string) string {
		if bot == "" {
			return "all runs"
		}
		return "the runs of " + name(bot)
	}
	switch e := e.(type) {
	case event.Noted:
		return "Noted a request that changed nothing"
	case access.DeploymentFounded:
		return "Founded the deployment"
	case access.PackageListed:
		return fmt.Sprintf("Listed the package's %s and %s", ui.Count(len(e.Bots), "coworker"), ui.Count(len(e.Skills), "skill"))
	case access.WorkPaused:
		return "Paused " + whose(e.Bot)
	case access.WorkResumed:
		return "Resumed " + whose(e.Bot)
	case access.PersonCreated:
		return fmt.Sprintf("Added %s as %s", ui.Excerpt(e.Name), e.Role)
	case access.EmailSet:
		return "Set the person's email address"
	case access.IdentityLinked:
		return "Signed in for the first time through " + ui.Excerpt(e.Issuer)
	case access.IdentityUnlinked:
		return "Unlinked the person's account"
	case access.PersonDisabled:
		return "Disabled the person"
	case access.PersonEnabled:
		return "Enabled the person again"
	case delivery.Subscribed:
		return "Subscribed a receiver to " + ui.Count(len(e.Types), "type")
	case delivery.Unsubscribed:
		return "Ended the subscription"
	case delivery.Ended:
		return "Ended the subscription, as its receiver answered 410 Gone"
	case access.LogExported:
		if e.Format == "audit" {
			return "Exported the whole log"
		}
		return "Exported the history as " + e.Format
	case access.ConversationsRead:
		return "Read " + ui.Count(len(e.Conversations), "conversation") + " as an admin"
	case access.ProjectCreated:
		return "Made the project " + quoted(e.Name)
	case access.ProjectEdited:
		return "Edited the project"
	case access.TokenIssued:
		return "Issued a token to " + name(e.Holder.ID)
	case access.LinkRedeemed:
		return "Signed in with a link"
	case access.TokenRevoked:
		return "Revoked the token"
	case access.WorkspaceCreated:
		return "Made the workspace " + quoted(e.Name)
	case access.WorkspaceEdited:
		return "Edited the workspace"
	case access.RulesSet:
		return "Set the workspace's rules"
	case access.MemberSet:
		return fmt.Sprintf("Gave %s the role of %s", name(string(e.Person)), e.Role)
	case access.MemberRemoved:
		return "Removed " + name(string(e.Person)) + " from the workspace"
	}
	return ""
}

func ofRoster(e event.Event) string {
	switch e := e.(type) {
	case roster.BotCreated:
		return "Made the coworker " + quoted(e.Name)
	case roster.ConfigurationChanged:
		return ofConfiguration(e)
	case roster.BotRetired:
		return "Retired the coworker"
	case roster.SkillSaved:
		return "Saved the skill " + string(e.Slug)
	case roster.SkillWithdrawn:
		return "Withdrew the skill"
	case tool.ConnectorAdded:
		return "Added the connector " + e.Name
	case tool.ConnectorEdited:
		return "Changed the connector's address or secret"
	case tool.ToolsListed:
		return "Listed " + ui.Count(len(e.Tools), "tool")
	case tool.PolicySet:
		return fmt.Sprintf("Set the policy of %s to %s", ui.Excerpt(e.Tool), e.Policy)
	case tool.ConnectorRemoved:
		return "Removed the connector"
	}
	return ""
}

func ofConfiguration(e roster.ConfigurationChanged) string {
	grant := fmt.Sprintf("the %s %s", e.Grant.Kind, ui.Excerpt(e.Grant.Ref))
	if e.Grant.Kind == roster.GrantFolio {
		grant = "a folio"
	}
	switch {
	case e.Change == roster.Granted:
		return "Granted " + grant
	case e.Change == roster.Revoked:
		return "Revoked " + grant
	case e.Change == roster.Upgraded && e.Installation != nil:
		return fmt.Sprint("Upgraded to version ", e.Installation.Number)
	case e.Change == roster.RolledBack && e.Installation != nil:
		return fmt.Sprint("Rolled back to version ", e.Installation.Number)
	}
	return "Edited the profile"
}

func ofDocument(e event.Event) string {
	switch e := e.(type) {
	case folio.DocumentStaged:
		return "Imported " + ui.Count(len(e.Folios), "folio")
	case folio.DocumentCreated:
		return "Made the document " + quoted(e.Title)
	case folio.TextEdited:
		return "Changed a block to " + quoted(e.Text)
	case folio.FieldsEdited:
		return "Changed a block's fields"
	case folio.Renamed:
		return "Renamed a folio to " + quoted(e.Name)
	case folio.GuideSet:
		return "Set a guide" + because(e.Guide)
	case folio.Inserted:
		return "Inserted " + ui.Count(len(e.Folios), "folio")
	case folio.Moved:
		return "Moved a folio"
	case folio.Removed:
		return "Removed a folio"
	case folio.CommentAdded:
		return "Commented " + quoted(e.Text)
	case folio.TurnSent:
		return "Asked Goldie " + quoted(e.Text)
	case folio.TurnAnswered:
		return "Answered " + quoted(e.Text)
	case folio.ProposalFiled:
		return "Proposed a change" + because(e.Memo)
	case folio.ProposalRefused:
		return "A proposal was refused" + because(ui.Words(e.Reason))
	case folio.ProposalAccepted:
		if e.Via == folio.MovedOn {
			return "Accepted a proposal by moving on"
		}
		return "Accepted a proposal" + because(e.Reason)
	case folio.ProposalRejected:
		return "Rejected a proposal" + because(e.Reason)
	case folio.ProposalsOutdated:
		return ui.Count(len(e.IDs), "proposal") + " went stale"
	}
	return ""
}

func ofBuildout(e event.Event) string {
	switch e := e.(type) {
	case buildout.Created:
		return "Made the buildout"
	case buildout.VersionCreated:
		return fmt.Sprint("Started version ", e.Number)
	case buildout.VersionRevised:
		return fmt.Sprint("Revised version ", e.Number)
	case buildout.BuildStarted:
		return fmt.Sprintf("Began to build version %d, with %s", e.Number, ui.Count(len(e.Attempts), "case"))
	case buildout.CaseGraded:
		if e.Result.Pass {
			return "A case passed" + because(e.Result.Description)
		}
		return "A case failed" + because(cmp.Or(e.Result.Description, e.Result.Reason))
	case buildout.BuildFinished:
		return fmt.Sprintf("The build of version %d finished", e.Number)
	case buildout.BuildFailed:
		return fmt.Sprintf("The build of version %d failed%s", e.Number, because(e.Reason))
	case buildout.BuildCancelled:
		return fmt.Sprint("Cancelled the build of version ", e.Number)
	case buildout.FindingOpened:
		return "Opened a finding" + because(e.Finding.Text)
	case buildout.FindingResolved:
		return "Resolved a finding" + because(e.Note)
	case buildout.VersionPromoted:
		return fmt.Sprint("Promoted version ", e.Number)
	case buildout.PromotionRefused:
		return fmt.Sprintf("Version %d was refused promotion%s", e.Number, because(cmp.Or(cmp.Or(e.Reasons...), ui.Words(e.Code))))
	case buildout.ListingSet:
		if e.Listed {
			return fmt.Sprintf("Listed version %d in the marketplace", e.Number)
		}
		return fmt.Sprintf("Took version %d out of the marketplace", e.Number)
	case buildout.VersionDeprecated:
		return fmt.Sprintf("Deprecated version %d%s", e.Number, because(e.Reason))
	}
	return ""
}

func ofRun(e event.Event, name func(string) string) string {
	switch e := e.(type) {
	case run.ConversationStarted:
		return "Began a conversation with " + name(string(e.Bot))
	case run.TurnAdded:
		if e.Turn.Text == "" {
			return "Gave the coworker an input"
		}
		return "Said " + quoted(e.Turn.Text)
	case run.Opened:
		return "The run began"
	case run.Leased:
		return "A worker took the run's lease"
	case run.Released:
		return "The worker handed the run back"
	case run.Briefed:
		return "Pinned what the run works under"
	case run.RunSucceeded:
		return "The run succeeded" + because(e.Output)
	case run.RunFailed:
		return "The run failed" + because(e.Detail)
	case run.RunCancelled:
		return "Cancelled the run"
	case run.Resumed:
		return "Resumed the run"
	case run.ModelCalled:
		return "Called the model " + ui.Excerpt(e.Model)
	case run.ModelAnswered:
		if len(e.Calls) > 0 {
			return "The model asked for " + ui.Count(len(e.Calls), "tool call")
		}
		return "The model answered " + quoted(e.Text)
	case run.ToolCalled:
		return "Called " + callOf(e.Tool)
	case run.ToolReturned:
		return fmt.Sprintf("The call of %s ended: %s", callOf(e.Tool), ui.Words(e.Outcome))
	case approval.Requested:
		return fmt.Sprintf("Asked for an approval (%s)", ui.Words(e.Kind))
	case approval.Given:
		return "Gave an approval" + because(e.Reason)
	case approval.Closed:
		return fmt.Sprintf("The approval closed as %s%s", e.State, because(e.Reason))
	case run.StepStarted:
		return "Began the step " + e.ID
	case run.StepFinished:
		return "Finished the step " + e.ID
	}
	return ""
}

func ofJob(e event.Event) string {
	switch e := e.(type) {
	case lane.Submitted:
		return "Submitted a job of " + ui.Count(len(e.Lanes), "lane")
	case lane.JobSucceeded:
		return "The job succeeded"
	case lane.JobFailed:
		return "The job failed"
	case lane.JobCancelled:
		return "Cancelled the job"
	case lane.Degraded:
		return fmt.Sprintf("Dropped from %s to %s%s", ui.Excerpt(e.From), ui.Excerpt(e.To), because(e.Reason))
	case lane.Queued:
		return fmt.Sprintf("Lane %s was queued for %s", e.Task, e.Role)
	case lane.Leased:
		return fmt.Sprintf("Lane %s was taken for %s", e.Task, e.Role)
	case lane.Renewed:
		return fmt.Sprintf("Renewed the lease of lane %s", e.Task)
	case lane.Lapsed:
		return fmt.Sprintf("The lease of lane %s ended", e.Task)
	case lane.Escalated:
		return fmt.Sprintf("Lane %s went up from %s to %s%s", e.Task, e.From, e.To, because(e.Reason))
	case lane.Succeeded:
		return fmt.Sprintf("Lane %s succeeded", e.Task)
	case lane.Failed:
		return fmt.Sprintf("Lane %s failed%s", e.Task, because(e.Detail))
	case lane.Cancelled:
		return fmt.Sprintf("Lane %s was cancelled%s", e.Task, because(e.Reason))
	case lane.ReceiptAccepted:
		return fmt.Sprintf("Lane %s handed in a receipt%s", e.Task, because(e.Summary))
	case lane.ReportRefused:
		return fmt.Sprintf("A report on lane %s was refused%s", e.Task, because(e.Fault))
	case lane.Reviewed:
		return fmt.Sprintf("Lane %s was reviewed: %s", e.Task, e.Decision)
	case lane.Asked:
		return fmt.Sprintf("Lane %s asked for an approval (%s)", e.Task, ui.Words(e.Kind))
	case lane.Answered:
		return fmt.Sprintf("The approval of lane %s closed as %s%s", e.Task, e.State, because(e.Reason))
	}
	return ""
}

func ofHost(e event.Event) string {
	switch e := e.(type) {
	case lane.HostRegistered:
		return "Registered the host " + quoted(e.Name)
	case lane.HostAdvertised:
		return "The host said what it can do"
	case lane.HostSeen:
		return "The host checked in"
	case lane.HostVerified:
		return "The host was verified"
	case lane.HostRetired:
		return "Retired the host"
	}
	return ""
}
