package commands

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
)

// A HandoverDirectory finds what a person answers for. Each map gives the workspace of each thing.
type HandoverDirectory interface {
	BotsOf(ctx context.Context, owner access.PersonID) (map[roster.BotID]access.WorkspaceID, error)
	HostsOf(ctx context.Context, owner access.PersonID) (map[lane.HostID]access.WorkspaceID, error)
	BuildoutsOf(ctx context.Context, owner access.PersonID) (map[buildout.ID]access.WorkspaceID, error)
	// RunsAwaiting returns the runs whose pending approval names a person.
	RunsAwaiting(ctx context.Context, approver access.PersonID) (map[run.ID]access.WorkspaceID, error)
	// OpenJobs returns every job that is not over.
	OpenJobs(ctx context.Context) (map[lane.JobID]access.WorkspaceID, error)
	// LentTokens returns those of a person's coworkers and hosts.
	LentTokens(ctx context.Context, owner access.PersonID) ([]access.TokenID, error)
}

// holdings are what a person answers for.
type holdings struct {
	bots      map[roster.BotID]access.WorkspaceID
	hosts     map[lane.HostID]access.WorkspaceID
	buildouts map[buildout.ID]access.WorkspaceID
	runs      map[run.ID]access.WorkspaceID
	jobs      map[lane.JobID]access.WorkspaceID
	tokens    []access.TokenID
}

func (svc *Service) holdingsOf(ctx context.Context, id access.PersonID) (h holdings, _ error) {
	var failures [6]error
	h.bots, failures[0] = svc.directory.BotsOf(ctx, id)
	h.hosts, failures[1] = svc.directory.HostsOf(ctx, id)
	h.buildouts, failures[2] = svc.directory.BuildoutsOf(ctx, id)
	h.runs, failures[3] = svc.directory.RunsAwaiting(ctx, id)
	h.jobs, failures[4] = svc.directory.OpenJobs(ctx)
	h.tokens, failures[5] = svc.directory.LentTokens(ctx, id)
	for job := range h.jobs {
		awaited, err := inspect(ctx, svc, on(lane.Jobs, job), func(j *lane.Job) (bool, error) { return j.AwaitsReviewBy(id), nil })
		if err != nil {
			return h, err
		} else if !awaited {
			delete(h.jobs, job)
		}
	}
	return h, cmp.Or(failures[:]...)
}

func (h holdings) needs() access.Needs {
	needs := access.Needs{}
	for _, in := range slices.Concat(workspacesOf(h.bots), workspacesOf(h.hosts), workspacesOf(h.buildouts)) {
		needs.Add(in, access.Builder)
	}
	for _, in := range slices.Concat(workspacesOf(h.runs), workspacesOf(h.jobs)) {
		needs.Add(in, access.Viewer)
	}
	return needs
}

func workspacesOf[ID comparable](things map[ID]access.WorkspaceID) []access.WorkspaceID {
	return slices.Collect(maps.Values(things))
}

// HandOver gives one person's coworkers, hosts, buildouts and waiting approvals to another. Each thing moves in its own
// stream, and only if it is still the leaver's. So if this is cut short, sending it again finishes it.
func (svc *Service) HandOver(ctx context.Context, call Call, h access.Handover) (Answer, error) {
	var (
		held     holdings
		receiver access.Principal
		err      error
	)
	if call.By.RequireAdmin() == nil { // anyone else is refused below, before these count
		if receiver, err = svc.Person(ctx, h.To); err == nil {
			held, err = svc.holdingsOf(ctx, h.From)
		}
		if err != nil {
			return Answer{}, err
		}
	}
	decide := func(p *access.Person) (outcome, error) { return decided(p.HandOver(call.By, receiver, held.needs())) }
	answer, err := execute(ctx, svc, call, on(access.People, h.From), decide)
	if err == nil && answer.replayed { // the receiver may have lost a role since
		_, err = inspect(ctx, svc, on(access.People, h.From), decide)
	} else if errors.Is(err, fault.ErrErased) && call.By.RequireAdmin() == nil {
		if _, err = decide(&access.Person{PersonCreated: access.PersonCreated{ID: h.From}}); err == nil {
			answer, err = svc.succeedErased(ctx, call, h)
		}
	}
	if err != nil {
		return answer, err
	}
	return answer, svc.move(ctx, Call{By: call.By, Correlation: call.Correlation}.despiteArchiving(), h, held)
}

// succeedErased names the successor of someone whose stream takes no more events.
func (svc *Service) succeedErased(ctx context.Context, call Call, h access.Handover) (Answer, error) {
	order, err := svc.erasureOf(ctx, h.From)
	if err != nil || order == "" {
		return Answer{}, cmp.Or(err, error(fault.ErrErased))
	}
	return execute(ctx, svc, call, on(erasure.Erasures, order), func(e *erasure.Erasure) (outcome, error) {
		return outcome{events: e.Succeed(h.To), id: string(h.From)}, nil
	})
}

func (svc *Service) move(ctx context.Context, call Call, h access.Handover, held holdings) (err error) {
	note := func(_ Answer, failure error) { err = cmp.Or(err, failure) }
	for _, id := range held.tokens {
		note(svc.RevokeToken(ctx, call, id))
	}
	for id := range held.runs {
		note(svc.onRun(ctx, call, id, "", func(r *run.Run, _ run.Order) ([]event.Event, error) { return r.HandOver(h), nil }))
	}
	for id := range held.jobs {
		note(svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.HandOver(h), nil }))
	}
	for id := range held.bots {
		note(execute(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) { return decided(b.HandOver(h), nil) }))
	}
	for id := range held.hosts {
		note(svc.onHost(ctx, call, id, func(host *lane.Host) ([]event.Event, error) { return host.HandOver(h), nil }))
	}
	for id := range held.buildouts {
		note(execute(ctx, svc, call, on(buildout.Buildouts, id), func(b *buildout.Buildout) (outcome, error) {
			events := b.HandOver(h)
			return outcome{events: events, more: events != nil}, nil
		}))
	}
	return cmp.Or(err, svc.EndUnentitledRuns(ctx, call, "", h.From)) // those with a private coworker that is now another's
}

// maxSuccessions bounds a chain of successors, which may be a ring.
const maxSuccessions = 20

// Approver returns who answers a step that names a person: they themselves while they are a member of the workspace,
// and otherwise their successor. It has no id if nobody can.
func (svc *Service) Approver(ctx context.Context, named access.PersonID, in access.WorkspaceID) (access.Principal, error) {
	for passed := 0; named != "" && passed < maxSuccessions; passed++ {
		rights, err := svc.Person(ctx, named)
		if err != nil || rights.Holds(access.Viewer, in) && !rights.Auditor {
			return rights, err
		}
		if named, err = svc.successorOf(ctx, named); err != nil {
			return access.Principal{}, err
		}
	}
	return access.Principal{}, nil
}

// successorOf asks the person's stream or, once that is erased, its erasure.
func (svc *Service) successorOf(ctx context.Context, id access.PersonID) (access.PersonID, error) {
	person, err := svc.personAsStored(ctx, id)
	if err != nil || person.ID != "" {
		return person.Successor, err
	}
	order, err := svc.erasureOf(ctx, id)
	if order == "" {
		return "", err
	}
	return inspect(ctx, svc, on(erasure.Erasures, order), func(e *erasure.Erasure) (access.PersonID, error) { return e.Successor, nil })
}
