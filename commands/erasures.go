package commands

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/fault"
)

// An ErasureFinder is the part of the Directory that knows what belongs to what.
type ErasureFinder interface {
	// Targets says who may see each of some streams, and Parts returns all that belongs to them, however indirectly.
	Targets(ctx context.Context, streams []string) ([]erasure.Target, error)
	Parts(ctx context.Context, streams []string) ([]erasure.Target, error)
	// Copies returns the wholes that hold text from some streams, and Receivers the webhooks that were due any of their events.
	Copies(ctx context.Context, streams []string) ([]erasure.Copy, error)
	Receivers(ctx context.Context, streams []string) ([]erasure.Copy, error)
	// Erased reports whether an erasure covers a stream.
	Erased(ctx context.Context, stream string) (bool, error)
	// Purge returns once the read models, and their files, hold nothing of some streams that have been ended.
	Purge(ctx context.Context, streams []string) error
}

// A Preview says what an erasure would take, and what else holds its text.
type Preview struct {
	Streams []string       `json:"streams" doc:"The thing itself, and all that belongs to it."`
	Copies  []erasure.Copy `json:"copies"`
	Copied  []string       `json:"copied_streams" doc:"What would go as well with copies: the erasable ones, and all that belongs to them."`
	OnHold  bool           `json:"on_hold" doc:"A legal hold covers one of the streams."`
}

// PreviewErasure is for whoever may order it.
func (svc *Service) PreviewErasure(ctx context.Context, by access.Principal, stream string) (Preview, error) {
	plan, err := svc.planFor(ctx, by, stream, true)
	if err != nil {
		return Preview{}, err
	}
	receivers, err := svc.directory.Receivers(ctx, erasure.Streams(plan.Targets(true)))
	if err != nil {
		return Preview{}, err
	}
	for _, r := range receivers {
		if !by.Admin {
			r.URL = ""
		}
		plan.Copies = append(plan.Copies, r)
	}
	holds, err := svc.holds(ctx)
	return Preview{erasure.Streams(plan.Own), plan.Copies, erasure.Streams(plan.Copied), holds.Permit(plan.Own) != nil}, err
}

// planFor looks no further than the caller may.
func (svc *Service) planFor(ctx context.Context, by access.Principal, stream string, withCopies bool) (erasure.Plan, error) {
	if err := erasure.CheckStream(stream); err != nil {
		return erasure.Plan{}, err
	}
	whole, err := svc.find(ctx, by, stream)
	if err == nil {
		err = whole.ErasableBy(by)
	}
	if err != nil {
		return erasure.Plan{}, err
	}
	return svc.plan(ctx, whole, withCopies)
}

// find returns a stream that exists for the caller, and has not been erased.
func (svc *Service) find(ctx context.Context, by access.Principal, stream string) (erasure.Target, error) {
	first, err1 := svc.log.ReadStream(ctx, stream, 0, 1)
	found, err2 := svc.directory.Targets(ctx, []string{stream})
	erased, err3 := svc.directory.Erased(ctx, stream)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return erasure.Target{}, err
	}
	if category, _ := erasure.Subject(stream); len(first) == 0 || !by.Sees(found[0].Audience()) {
		return erasure.Target{}, fault.NotFound(category)
	} else if erased {
		return erasure.Target{}, fault.ErrErased
	}
	return found[0], nil
}

func (svc *Service) plan(ctx context.Context, whole erasure.Target, withCopies bool) (p erasure.Plan, _ error) {
	parts, err := svc.directory.Parts(ctx, []string{whole.Stream})
	if p.Own = append([]erasure.Target{whole}, parts...); err != nil || !withCopies {
		return p, err
	}
	listed := map[string]bool{}
	for _, t := range p.Own {
		listed[t.Stream] = true
	}
	for sources := erasure.Streams(p.Own); len(sources) > 0; {
		copies, err := svc.directory.Copies(ctx, sources)
		if err != nil {
			return p, err
		}
		sources = nil
		for _, c := range copies {
			if listed[c.Stream] {
				continue
			}
			found, err1 := svc.directory.Targets(ctx, []string{c.Stream})
			parts, err2 := svc.directory.Parts(ctx, []string{c.Stream})
			if err := cmp.Or(err1, err2); err != nil {
				return p, err
			}
			found = slices.DeleteFunc(append(found, parts...), func(t erasure.Target) bool { return listed[t.Stream] })
			for _, t := range found {
				listed[t.Stream] = true
			}
			if p.Copies, p.Copied = append(p.Copies, c), append(p.Copied, found...); c.Spreads() {
				sources = append(sources, erasure.Streams(found)...)
			}
		}
	}
	return p, nil
}

// OrderErasure records the order, and puts what it names out of reach at once. A worker does the rest.
func (svc *Service) OrderErasure(ctx context.Context, call Call, r erasure.Request) (Answer, error) {
	t := call.creating(erasure.Erasures)
	t.isNew = false // a retry must find its first answer, as by then its plan is refused
	var whole erasure.Target
	answer, err := execute(ctx, svc, call, t, func(*erasure.Erasure) (outcome, error) {
		plan, err := svc.planFor(ctx, call.By, r.Stream, r.Copies)
		if err != nil {
			return outcome{}, err
		}
		holds, err1 := svc.holds(ctx)
		person, err2 := svc.personIn(ctx, r.Stream)
		if err := cmp.Or(err1, err2); err != nil {
			return outcome{}, err
		}
		whole, plan.Successor = plan.Own[0], person.Successor
		events, err := erasure.Order(call.By, erasure.ID(t.id), r, plan, holds)
		if err == nil && person.Administers() {
			err = svc.keepAnAdmin(ctx, call, person)
		}
		return outcome{events: events}.unless(err)
	})
	if err == nil && !answer.replayed {
		_ = svc.end(ctx, erasure.ID(t.id), whole) // or else the worker does
	}
	return answer, err
}

// personIn returns the person whose stream is about to be erased, or the zero Person if it is no person's.
func (svc *Service) personIn(ctx context.Context, stream string) (access.Person, error) {
	category, id := erasure.Subject(stream)
	if category != access.People.Name {
		return access.Person{}, nil
	}
	return svc.personAsStored(ctx, access.PersonID(id))
}

// keepAnAdmin sees to it that whoever erases an admin remains one.
func (svc *Service) keepAnAdmin(ctx context.Context, call Call, erased access.Person) error {
	caller, err := svc.personAsStored(ctx, call.By.Person)
	if err != nil {
		return err
	}
	return svc.clearAdminRemoval(ctx, call, caller, erased)
}
