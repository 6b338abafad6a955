package main

import (
	"context"
	"fmt"
	"net/http"

	"docket/eventstore"
	"docket/tests/harness"
)

const (
	shortStream = 100
	// singleCalls is how many times a single request is timed.
	singleCalls = 301
)

// measureLongStream edits two documents, of which one has been redrafted a thousand times as often.
func measureLongStream(ctx context.Context, on backend) error {
	d, err := deploy(ctx, on)
	if err != nil {
		return err
	}
	defer d.remove()
	sc := script{ctx: ctx}
	draft := func(events int) (redraft func(), edit trial) {
		document := "/documents/" + sc.do(d.server, http.MethodPost, "/documents", harness.Markdown(contract(4<<10))).ID()
		clause, n := sc.firstClause(d.server, document), 0
		redraft = func() { n++; sc.redraft(d.server, document, clause, n) }
		for range events / 4 {
			redraft()
		}
		return redraft, timed(func() error {
			n++
			return d.post(ctx, document+"/changes", asJSON(harness.Obj{"change": rewording(clause, n)}))
		})
	}
	_, editShort := draft(shortStream)
	redraftLong, editLong := draft(0)
	mark := sc.get(d.server, "/documents").Str("position")
	if redraftLong(); sc.err != nil {
		return sc.err
	}
	if err := d.multiply(ctx, eventstore.Position(mark), *largeLog/10); err != nil {
		return err
	}

	first, err := inTurn(*runs, func() (float64, error) {
		if err := d.restart(ctx); err != nil {
			return 0, err
		}
		return editLong()
	})
	if err == nil {
		err = d.settle(ctx)
	}
	if err != nil {
		return err
	}
	report(fmt.Sprintf("ms for the first command on %d events after a restart", *largeLog/10), first[0])
	return race(fmt.Sprintf("ms for a later one, beside a stream of %d", shortStream), singleCalls, editLong, editShort, atMost(1.5))
}
