package runs

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"docket/domain/roster"
	"docket/domain/run"
)

func TestSlowCallsMakeRoomOnlyForOtherCoworkersAndWithinABound(t *testing.T) {
	p, now, runs := newPlaces(2), time.Now(), 0
	call := func(bot roster.BotID) bool {
		runs++
		id := run.ID(fmt.Sprint(runs))
		_, taken := p.take(t.Context(), run.Ticket{ID: id, Bot: bot}, now)
		p.calling(id, now)
		return taken
	}
	if first, second := call("a"), call("a"); !first || !second || call("b") {
		t.Fatal("want two places, and no more while their calls are young")
	}
	now = now.Add(slowCall)
	if call("a") || !slices.Equal(p.full(), []string{"a"}) {
		t.Errorf("a coworker was given more runs than there are places; full: %v", p.full())
	}
	for i := 0; i < 100 && call(roster.BotID(fmt.Sprint("other", i))); i++ {
		now = now.Add(slowCall)
	}
	if len(p.taken) != 2*overbooking {
		t.Errorf("the node took %d runs, want %d", len(p.taken), 2*overbooking)
	}
	if p.leave("1"); !call("a") {
		t.Error("a place that was left was not given again")
	}
}
