package keptlogs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestAKeptLogIsRestoredAndRebuiltToTheSameAnswers(t *testing.T) {
	t.Parallel()
	for _, log := range keptLogs(t) {
		t.Run(log.name(), func(t *testing.T) {
			harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
				r := revive(t, d, log)
				r.wantHistory("once restored")
				r.replay("once restored", keptQueries)

				for _, projection := range r.admin.Get("/projections").List("items") {
					r.admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
				}
				harness.AwaitLiveProjections(t, r.admin)
				r.wantHistory("once rebuilt")
				r.replay("once rebuilt", keptQueries)

				r.replay("writing on", keptCommands)
				r.admin.Get("/audit/checkpoint")
				expect.Equal(t, "calls of the model", len(r.model.Requests()), 0)
			})
		})
	}
}

// A revival is a kept log on a running server. Work stays paused, as a restore leaves it.
type revival struct {
	t      *testing.T
	log    keptLog
	model  *modeltest.Server
	admin  *harness.Client
	people map[string]*harness.Client // by name
	// export is the log as it was kept. since is what has been appended: the people's tokens, and whatever is new in the built-in package.
	export, since string
}

func revive(t *testing.T, d *harness.Deployment, log keptLog) *revival {
	t.Helper()
	r := &revival{t: t, log: log, model: modeltest.Start(t, runtest.Echo), export: harness.Read(t, log.file(keptExport))}
	count := len(log.events(t))
	expect.Contains(t, logtest.Auditor{User: clitest.User{T: t}, Key: log.file(keptKey)}.Verify(r.export).Exits(0).Stdout(), fmt.Sprint("Verified ", count, " events"))
	logtest.Restore(t, d, r.export, "--key", log.file(keptKey)).Exits(0)

	d.Env = []string{"DOCKET_MODEL_URL=" + r.model.OpenAIURL(), "DOCKET_MODEL=small", "DOCKET_ADMIN_TOKEN=" + keptAdminToken} // as when it was kept, or a gate would say so
	node := d.Start(t, "--package", log.file(keptPackage))
	r.admin = node.As(keptAdminToken)
	harness.AwaitLiveProjections(t, r.admin)
	expect.Equal(t, "work is held as restored", r.admin.Get("/work").At("restored").String(), "true")

	r.people = map[string]*harness.Client{r.admin.Get("/me").Str("name"): r.admin}
	people := r.admin.All("/people")
	for _, x := range slices.Concat(jsonLines[exchange](t, log.file(keptQueries)), jsonLines[exchange](t, log.file(keptCommands))) {
		for _, name := range x.As {
			if r.people[name] == nil {
				r.people[name] = node.As(r.admin.Post("/people/"+harness.Where(people, "name", name)[0].ID()+"/tokens", nil).Str("token"))
			}
		}
	}
	history := r.admin.All("/events")
	r.since = fmt.Sprint(history[min(count, len(history)):])
	return r
}

// wantHistory holds the admin's history against the export itself.
func (r *revival) wantHistory(when string) {
	r.t.Helper()
	lines, history := jsonLines[harness.Obj](r.t, r.log.file(keptExport)), r.admin.All("/events")
	if lines = lines[:len(lines)-1]; len(history) < len(lines) {
		r.t.Fatalf("%s, the history has %d events of %d", when, len(history), len(lines))
	}
	for i, line := range lines {
		for _, exportOnly := range []string{"seal", "request", "position"} {
			delete(line, exportOnly)
		}
		logtest.ForgetContent(harness.JSON{Value: line})
		wantKept(r.t, fmt.Sprintf("%s, %s:%d in the history", when, keptExport, i+1), "event", line, history[i].Value)
	}
}

func (r *revival) replay(when, file string) {
	r.t.Helper()
	for i, x := range jsonLines[exchange](r.t, r.log.file(file)) {
		for _, name := range x.As {
			what := fmt.Sprintf("%s, %s:%d, %s %s as %s", when, file, i+1, x.Method, x.Path, name)
			if reply := x.send(r.people[name]); reply.Status != x.Status {
				r.t.Errorf("%s: the status is %d, and was %d: %.300s", what, reply.Status, x.Status, reply.Text)
			} else {
				wantKept(r.t, what, "answer", x.Answer, r.lessNewcomers(answerIn(reply)))
			}
		}
	}
}

// lessNewcomers takes out of a list what has been made since the restore.
func (r *revival) lessNewcomers(answer any) any {
	page, _ := answer.(harness.Obj)
	if items, ok := page["items"].([]any); ok {
		page["items"] = slices.DeleteFunc(items, func(item any) bool {
			id := harness.JSON{Value: item}.ID()
			return id != "" && strings.Contains(r.since, strconv.Quote(id)) && !strings.Contains(r.export, strconv.Quote(id))
		})
	}
	return answer
}
