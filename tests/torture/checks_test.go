//go:build torture

package torture

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

func wantNone(t *testing.T, what string, found []string) {
	t.Helper()
	if len(found) > 0 {
		t.Errorf("%d %s, such as:\n%s", len(found), what, strings.Join(found[:min(3, len(found))], "\n"))
	}
}

// eventsOf reads an audit export, which comes from the log itself and from no projection.
func eventsOf(t *testing.T, export string) (log []harness.JSON) {
	for line := range strings.Lines(export) {
		log = append(log, harness.Parse(t, line))
		logtest.ForgetContent(log[len(log)-1])
	}
	return log[:len(log)-1] // the last line is the checkpoint
}

// checkCommands holds each answer against the log. An acknowledged command is one append, which ends where its answer
// says. A refused one is none, or the record of its refusal. It returns how many were stored before their last try.
func checkCommands(t *testing.T, commands []*request, log []harness.JSON) (answersLost int) {
	stored := map[string][]harness.JSON{}
	for _, e := range log {
		// What runs and workers go on to do shares the command's correlation id.
		if via := e.Str("actor.via"); strings.HasPrefix(via, "token:") {
			stored[e.Str("correlation_id")] = append(stored[e.Str("correlation_id")], e)
		}
	}
	var lost, doubled, denied []string
	for _, q := range commands {
		events := stored[q.key]
		if len(events) == 0 {
			if q.acknowledged() {
				lost = append(lost, q.String())
			}
			continue
		}
		first, last := events[0], events[len(events)-1]
		switch {
		case first.Str("time") != last.Str("time"): // the events of one append have one time
			doubled = append(doubled, fmt.Sprint(q, harness.Column(events, "type"), harness.Column(events, "position")))
		case !q.acknowledged() && !strings.HasSuffix(last.Str("type"), ".refused"):
			denied = append(denied, fmt.Sprint(q, harness.Column(events, "type")))
		case q.acknowledged() && (last.Str("position") != q.answer.Str("position") || last.Int("version") != q.answer.Int("version")):
			lost = append(lost, fmt.Sprintf("%s, but its last event is %.300s", q, fingerprint(last)))
		}
		if at, _ := time.Parse(time.RFC3339, first.Str("time")); at.Before(q.lastSent.Truncate(time.Microsecond)) {
			answersLost++
		}
	}
	wantNone(t, "acknowledged commands are lost", lost)
	wantNone(t, "commands are doubled", doubled)
	wantNone(t, "refused commands took effect", denied)
	return answersLost
}

// onceEach names, for events that workers append, the fields that no two in a stream may share.
var onceEach = map[string][]string{
	"run.opened": nil, "run.briefed": nil, "run.succeeded": nil, "tool.returned": {"call_id"}, "step.finished": {"step"},
	"turn.answered": {"turn_id"}, "approval.closed": {"approval_id"}, "case.graded": {"number", "result.case"}, "build.finished": {"number"},
	"lane.leased": {"lease"}, "lane.succeeded": {"task_id"}, "job.succeeded": nil, "erasure.done": nil,
	"job.base_pinned": nil, "job.planned": nil, "job.reported": nil, "lane.merged": {"task_id"},
	"file.begun": {"digest"}, "file.chunk_added": {"offset"}, "file.stored": {"digest"},
}

func checkStepsAreTakenOnce(t *testing.T, log []harness.JSON) {
	var twice []string
	taken := map[string]bool{}
	for _, e := range log {
		fields, once := onceEach[e.Str("type")]
		step := e.Str("stream") + " " + e.Str("type")
		for _, field := range fields {
			step += " " + e.At("data."+field).String()
		}
		if once && taken[step] && e.At("erased").Value == nil {
			twice = append(twice, step)
		}
		taken[step] = true
	}
	wantNone(t, "steps were taken twice", twice)
}

func checkWorkIsFinished(t *testing.T, admin *harness.Client) {
	var unfinished []string
	for _, list := range []string{"/runs", "/jobs"} {
		for _, work := range admin.All(list) {
			if work.Str("state") != "succeeded" {
				unfinished = append(unfinished, fmt.Sprintf("%.600s", work))
			}
		}
	}
	for _, work := range slices.Concat(admin.All("/approvals?state=pending"), admin.All("/board?stage=building")) {
		unfinished = append(unfinished, fmt.Sprintf("%.600s", work))
	}
	wantNone(t, "runs, jobs, approvals and builds are stuck or have failed", unfinished)
}

// checkProjections compares the tables that lived through the torture with the domain's own fold, and then with new tables.
func (x *torture) checkProjections(admin *harness.Client) {
	t := x.T
	harness.AwaitLiveProjections(t, admin)
	all := &logtest.Player{Admin: admin}
	for _, p := range x.made.players {
		all.Bots, all.Documents = append(all.Bots, p.Bots...), append(all.Documents, p.Documents...)
	}
	all.CompareWithFold(t)

	// Only a run can ask the search projection, and a run adds to the others.
	searches := func() (found []string) {
		for _, bot := range x.made.readers {
			found = append(found, askAboutTheRoof(cast.Actor{Client: x.fleet.client(x.Builder.Token)}, bot))
		}
		return found
	}
	found := searches()
	builder := x.fleet.client(x.Builder.Token)
	before := everythingAtWork(admin, builder)
	old := admin.Get("/projections").List("items")
	for _, projection := range old {
		admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
	}
	harness.AwaitLiveProjections(t, admin)
	for i, projection := range admin.Get("/projections").List("items") {
		expect.Equal(t, "the generation of "+projection.Str("name"), projection.Int("generation"), old[i].Int("generation")+1)
	}
	logtest.WantSameAnswers(t, before, everythingAtWork(admin, builder))
	logtest.WantSameAnswers(t, found, searches())
}

// everythingAtWork adds to everything the answers about runs and jobs, and a member's lists, which are found by other indexes.
func everythingAtWork(admin, member *harness.Client) []string {
	answers := logtest.Answers(admin)
	for _, list := range []string{"/events", "/bots", "/documents", "/board", "/runs", "/jobs", "/approvals"} {
		answers = append(answers, fmt.Sprint(list, member.All(list)))
	}
	for _, list := range []string{"/runs", "/jobs", "/approvals", "/conversations", "/hosts", "/connectors"} {
		for _, item := range admin.All(list) {
			answers = append(answers, item.String())
			if list == "/runs" || list == "/jobs" {
				answers = append(answers, admin.Get(list+"/"+item.ID()).Text)
			}
		}
	}
	return answers
}
