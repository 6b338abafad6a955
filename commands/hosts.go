package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/lane"
)

func (svc *Service) clock() lane.Clock { return lane.Clock{Now: svc.now(), Terms: svc.Jobs} }

// asHost returns the rights of a host's token: to read the host itself, and no more.
func (svc *Service) asHost(ctx context.Context, p access.Principal) (access.Principal, error) {
	return inspect(ctx, svc, on(lane.Hosts, p.ID), func(h *lane.Host) (access.Principal, error) {
		if p.Name, p.Readable = h.Name, []string{p.ID}; !h.Active || h.Owner != p.Person {
			return p, ErrUnauthenticated
		}
		return p, nil
	})
}

// RegisterHost adds a host, and gives it its first token.
func (svc *Service) RegisterHost(ctx context.Context, call Call, in access.WorkspaceID, name string) (Answer, error) {
	answer, err := createIn[lane.Host](ctx, svc, call, lane.Hosts, in, func(id lane.HostID, in access.WorkspaceID) (outcome, error) {
		return decided(lane.Register(call.By, id, in, name))
	})
	if err != nil {
		return answer, err
	}
	if call.IfMatch = nil; call.Key != "" {
		call.Key += "/token"
	}
	token, err := svc.IssueHostToken(ctx, call, lane.HostID(answer.ID), access.TokenTerms{Expires: call.By.Bound()})
	answer.Token = token.Token
	return answer, err
}

// IssueHostToken gives a host a new token.
func (svc *Service) IssueHostToken(ctx context.Context, call Call, id lane.HostID, terms access.TokenTerms) (Answer, error) {
	return issueToken[lane.Host](ctx, svc, call, on(lane.Hosts, id), "", terms)
}

func (svc *Service) onHost(ctx context.Context, call Call, id lane.HostID, decide func(*lane.Host) ([]event.Event, error)) (Answer, error) {
	return execute(ctx, svc, call, on(lane.Hosts, id), func(h *lane.Host) (outcome, error) { return decided(decide(h)) })
}

// RetireHost ends a host and its tokens.
func (svc *Service) RetireHost(ctx context.Context, call Call, id lane.HostID) (Answer, error) {
	return svc.onHost(ctx, call.despiteArchiving(), id, func(h *lane.Host) ([]event.Event, error) { return h.Retire(call.By) })
}

// Advertise takes a host's manifest.
func (svc *Service) Advertise(ctx context.Context, call Call, id lane.HostID, manifest []byte) (Answer, error) {
	return svc.onHost(ctx, call, id, func(h *lane.Host) ([]event.Event, error) { return h.Advertise(call.By, manifest, svc.clock()) })
}

// VerifyHost takes the receipt of a host's probe.
func (svc *Service) VerifyHost(ctx context.Context, call Call, id lane.HostID, receipt []byte) (Answer, error) {
	return svc.onHost(ctx, call, id, func(h *lane.Host) ([]event.Event, error) { return h.Verify(call.By, receipt) })
}

func (svc *Service) heartbeat(ctx context.Context, by access.Principal, id lane.HostID) error {
	_, err := svc.onHost(ctx, Call{By: by}, id, func(h *lane.Host) ([]event.Event, error) { return h.Heartbeat(by, svc.clock()) })
	return err
}

// StopHost notes that a host has gone.
func (svc *Service) StopHost(ctx context.Context, call Call, id lane.HostID) (Answer, error) {
	return svc.onHost(ctx, call, id, func(h *lane.Host) ([]event.Event, error) { return h.Stop(call.By) })
}

// ShareHost says whether a host takes other people's jobs. Taking that back fails their lanes that wait for it.
func (svc *Service) ShareHost(ctx context.Context, call Call, id lane.HostID, shared bool) (Answer, error) {
	answer, err := svc.onHost(ctx, call, id, func(h *lane.Host) ([]event.Event, error) { return h.Share(call.By, shared) })
	if err != nil || shared {
		return answer, err
	}
	jobs, err := svc.directory.JobsFor(ctx, id)
	for i := 0; i < len(jobs) && err == nil; i++ { // if this is cut short, the host's next claim does the rest
		_, err = svc.onJob(ctx, Call{By: call.By}, jobs[i], func(j *lane.Job) ([]event.Event, error) {
			return inspect(ctx, svc, on(lane.Hosts, id), func(h *lane.Host) ([]event.Event, error) { return j.TurnAway(h.Claimant()), nil })
		})
	}
	return answer, err
}

// ClaimLane gives a host the oldest lane that it may take, or nil. A claim whose answer is lost simply lapses.
func (svc *Service) ClaimLane(ctx context.Context, by access.Principal, id lane.HostID) (claimed *lane.Assignment, err error) {
	var host lane.Claimant
	_, err = svc.onHost(ctx, Call{By: by}, id, func(h *lane.Host) ([]event.Event, error) {
		host = h.Claimant()
		return h.Heartbeat(by, svc.clock())
	})
	if err != nil {
		return nil, err
	}
	if pauses, err := svc.Pauses(ctx); err != nil || pauses.All {
		return nil, err
	}
	jobs, err := svc.directory.JobsFor(ctx, id)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	if host.HasFolder {
		// The folder spans jobs, so no one stream can guard it. The host's claims queue here instead.
		queue, err := svc.streams.acquire(ctx, "claims-"+string(id))
		if err != nil {
			return nil, err
		}
		defer svc.streams.release(queue, true)
		if host.FolderTaken, err = svc.folderTaken(ctx, id); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(jobs) && claimed == nil && err == nil; i++ {
		_, err = svc.onJob(ctx, Call{By: by}, jobs[i], func(j *lane.Job) (events []event.Event, err error) {
			events, claimed, err = svc.offer(ctx, j, host)
			return events, err
		})
	}
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// folderTaken reports whether a lane of any job is writing in a host's folder.
func (svc *Service) folderTaken(ctx context.Context, id lane.HostID) (taken bool, _ error) {
	jobs, err := svc.directory.JobsOn(ctx, id)
	for i := 0; i < len(jobs) && !taken && err == nil; i++ {
		taken, err = inspect(ctx, svc, on(lane.Jobs, jobs[i]), func(j *lane.Job) (bool, error) { return j.HoldsFolder(id), nil })
	}
	return taken, err
}
