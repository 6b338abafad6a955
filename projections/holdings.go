package projections

import (
	"context"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// placed runs a query for ids and their workspaces.
func placed[ID ~string](ctx context.Context, v *Views, p *projector.Projector, query string, args ...any) (map[ID]access.WorkspaceID, error) {
	found := map[ID]access.WorkspaceID{}
	return found, v.eachRow(ctx, p, query, args, func(row sqldb.Row) error {
		var (
			id ID
			in access.WorkspaceID
		)
		err := row.Scan(&id, &in)
		found[id] = in
		return err
	})
}

// BotsOf implements the commands' directory.
func (v *Views) BotsOf(ctx context.Context, owner access.PersonID) (map[roster.BotID]access.WorkspaceID, error) {
	return placed[roster.BotID](ctx, v, v.roster, `SELECT resource, workspace FROM {bots} WHERE owner = ?`, owner)
}

// HostsOf implements the commands' directory.
func (v *Views) HostsOf(ctx context.Context, owner access.PersonID) (map[lane.HostID]access.WorkspaceID, error) {
	return placed[lane.HostID](ctx, v, v.hosts, `SELECT resource, workspace FROM {hosts} WHERE owner = ?`, owner)
}

// BuildoutsOf implements the commands' directory.
func (v *Views) BuildoutsOf(ctx context.Context, owner access.PersonID) (map[buildout.ID]access.WorkspaceID, error) {
	return placed[buildout.ID](ctx, v, v.board, `SELECT buildout, workspace FROM {cards} WHERE author = ? AND release <> ?`, owner, Discarded)
}

// RunsAwaiting implements the commands' directory.
func (v *Views) RunsAwaiting(ctx context.Context, approver access.PersonID) (map[run.ID]access.WorkspaceID, error) {
	return placed[run.ID](ctx, v, v.inbox, `SELECT run, workspace FROM {approvals} WHERE approver = ? AND state = ? AND task = ''`, approver, approval.Pending)
}

const jobIsOpen = `state IN ('queued', 'running', 'waiting')`

// OpenJobs implements the commands' directory.
func (v *Views) OpenJobs(ctx context.Context) (map[lane.JobID]access.WorkspaceID, error) {
	return placed[lane.JobID](ctx, v, v.jobs, `SELECT resource, workspace FROM {jobs} WHERE `+jobIsOpen)
}

// LentTokens implements the commands' directory.
func (v *Views) LentTokens(ctx context.Context, owner access.PersonID) ([]access.TokenID, error) {
	return column[access.TokenID](ctx, v, v.access, `SELECT resource FROM {tokens} WHERE owner = ? AND kind <> ?`, owner, access.KindPerson)
}
