package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/domain/run"
)

// EndUnentitledRuns fails each unfinished run whose person may no longer use its coworker, which closes its approval.
// With a coworker or a person given, it looks only at theirs. It is harmless to repeat.
func (svc *Service) EndUnentitledRuns(ctx context.Context, call Call, bot roster.BotID, person access.PersonID) error {
	unfinished, err := svc.directory.RunsByParties(ctx, bot, person)
	for parties, ids := range unfinished {
		if entitled, failure := svc.entitled(ctx, parties); entitled || failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		for _, id := range ids {
			_, failure := svc.onRun(ctx, Call{By: call.By}, id, string(id), func(r *run.Run, o run.Order) ([]event.Event, error) {
				return r.End(o.Ticket, run.AccessEnded, run.Unentitled), nil
			})
			err = cmp.Or(err, failure)
		}
	}
	return err
}

func (svc *Service) entitled(ctx context.Context, p run.Parties) (bool, error) {
	bot, err := svc.Coworker(ctx, p.Bot)
	if err != nil {
		return false, err
	}
	person, err := svc.Person(ctx, p.Person)
	usable := bot.ID == "" || bot.VisibleTo(person) == nil // an eval case's run has no coworker at all
	return usable && person.Holds(access.Builder, p.Workspace), err
}
