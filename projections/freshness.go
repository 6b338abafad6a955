package projections

import (
	"context"
	"fmt"
	"sync/atomic"

	"docket/domain/access"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// Head returns the position that no query made from now on will be behind.
func (v *Views) Head(ctx context.Context) (eventstore.Position, error) {
	defer arrivalIn(ctx).Store(nil)
	return v.headOnArrival(ctx)
}

type arrivalKey struct{}

// Arrive reads the head once for both a request's authentication and its first query. Each later query reads it
// afresh, so as not to be behind an earlier one.
func (v *Views) Arrive(ctx context.Context) (context.Context, error) {
	head, err := v.log.Head(ctx)
	var arrival atomic.Pointer[eventstore.Position]
	arrival.Store(&head)
	return context.WithValue(ctx, arrivalKey{}, &arrival), err
}

func arrivalIn(ctx context.Context) *atomic.Pointer[eventstore.Position] {
	if arrival, ok := ctx.Value(arrivalKey{}).(*atomic.Pointer[eventstore.Position]); ok {
		return arrival
	}
	return new(atomic.Pointer[eventstore.Position])
}

func (v *Views) headOnArrival(ctx context.Context) (eventstore.Position, error) {
	if head := arrivalIn(ctx).Load(); head != nil {
		return *head, nil
	}
	return v.log.Head(ctx)
}

// A readMode is a projector's Read, Lookup or Snapshot. The last is for several queries that must agree with each other.
type readMode func(ctx context.Context, upTo eventstore.Position, work func(projector.Reader) error) error

// atHead runs a query that is not behind any acknowledged command, and returns the head that it waited for.
func (v *Views) atHead(ctx context.Context, read readMode, work func(projector.Reader) error) (eventstore.Position, error) {
	head, err := v.Head(ctx)
	if err != nil {
		return "", err
	}
	return head, read(ctx, head, work)
}

// fetch returns what a query finds, on a projection that has caught up.
func fetch[T any](ctx context.Context, v *Views, read readMode, query func(projector.Reader) (T, error)) (found T, err error) {
	_, err = v.atHead(ctx, read, func(r projector.Reader) (err error) {
		found, err = query(r)
		return err
	})
	return found, err
}

// eachRow runs one query, on a projection that has caught up.
func (v *Views) eachRow(ctx context.Context, p *projector.Projector, query string, args []any, scan func(sqldb.Row) error) error {
	_, err := v.atHead(ctx, p.Read, func(r projector.Reader) error { return r.Each(query, args, scan) })
	return err
}

// fetchList is fetch for a list, which says how far into the log it reaches.
func fetchList[T any](ctx context.Context, v *Views, read readMode, query func(projector.Reader) (List[T], error)) (list List[T], err error) {
	head, err := v.atHead(ctx, read, func(r projector.Reader) (err error) {
		list, err = query(r)
		return err
	})
	list.Position = head
	return list, err
}

// An Edition is a projection as some callers see it for the moment. In equal editions, a query has equal answers.
type Edition struct {
	mark  projector.Mark
	sight string
}

// BoardEdition returns the edition of Board, and the head that it reflects.
func (v *Views) BoardEdition(ctx context.Context, by access.Principal) (Edition, eventstore.Position, error) {
	return v.edition(ctx, v.board, by)
}

// JobsEdition returns the edition of Jobs, and the head that it reflects.
func (v *Views) JobsEdition(ctx context.Context, by access.Principal) (Edition, eventstore.Position, error) {
	return v.edition(ctx, v.jobs, by)
}

func (v *Views) edition(ctx context.Context, p *projector.Projector, by access.Principal) (Edition, eventstore.Position, error) {
	head, err := v.Head(ctx)
	if err != nil {
		return Edition{}, "", err
	}
	mark, err := p.Changed(ctx, head)
	visible := visibleTo(by, "t")
	return Edition{mark, fmt.Sprintf("%q %q %q", visible.conditions, visible.args, by.Archives.Workspaces)}, head, err
}
