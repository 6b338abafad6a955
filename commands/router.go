package commands

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/lane"
	"docket/domain/roster"
)

// SubmitJob routes a job to a host, and starts it.
func (svc *Service) SubmitJob(ctx context.Context, call Call, spec lane.Spec) (Answer, error) {
	t := call.creating(lane.Jobs)
	call.Correlation = cmp.Or(call.Correlation, t.id)
	return execute(ctx, svc, call, t, func(*lane.Job) (_ outcome, err error) {
		if spec.Workspace, err = svc.buildIn(ctx, call.By, spec.Workspace); err != nil {
			return outcome{}, err
		}
		complete, err := spec.Complete()
		if err != nil {
			return outcome{}, err
		}
		field, err := svc.field(ctx, call.By, complete)
		if err != nil {
			return outcome{}, err
		}
		return decided(lane.Submit(call.By, lane.JobID(t.id), complete, field))
	})
}

// field looks up everyone who could take part in a job.
func (svc *Service) field(ctx context.Context, by access.Principal, spec lane.Spec) (lane.Field, error) {
	lineup, err := svc.Lineup(ctx)
	if err != nil {
		return lane.Field{}, err
	}
	f := lane.Field{
		Runtime:   lane.Candidate{ID: lane.RuntimeID, Manifest: lane.RuntimeManifest(lineup.Names())},
		Coworkers: map[roster.BotID]roster.Kind{}, Members: map[access.PersonID]bool{},
	}
	hosts, err := svc.directory.LiveHosts(ctx, spec.Workspace, svc.now())
	if err != nil {
		return f, err
	}
	hosts = append(hosts, spec.Host)
	var bots []roster.BotID
	for _, t := range spec.Lanes {
		review := cmp.Or(t.Review, new(lane.Reviewer))
		hosts, bots = append(hosts, review.Host), append(bots, roster.BotID(t.Specialist), review.Bot)
		if review.Person != "" {
			person, err := svc.Person(ctx, review.Person)
			if f.Members[review.Person] = person.Holds(access.Viewer, spec.Workspace) && !person.Auditor; err != nil {
				return f, err
			}
		}
	}
	for _, id := range distinct(bots) {
		bot, err := svc.Coworker(ctx, id)
		if err != nil {
			return f, err
		}
		if bot.VisibleTo(by) == nil && cmp.Or(bot.Workspace, spec.Workspace) == spec.Workspace {
			f.Coworkers[id] = bot.Kind()
		}
	}
	for _, id := range distinct(hosts) {
		_, err := inspect(ctx, svc, on(lane.Hosts, id), func(h *lane.Host) (any, error) {
			if h.Active && h.Workspace == spec.Workspace {
				f.Hosts = append(f.Hosts, h.Candidate(by.Person, svc.now()))
			}
			return nil, nil
		})
		if err != nil {
			return f, err
		}
	}
	return f, nil
}

// distinct returns each id that is not empty, once.
func distinct[ID ~string](ids []ID) []ID {
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id ID) bool { return id == "" })
}
