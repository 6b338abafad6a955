//go:build torture

package torture

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/tests/branchtest"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

// What people and hosts do during a torture. Each piece of work is seen through to its end, and fails unless that is
// the end that it would have had on a quiet day.

// products are what the work leaves for the projections to be asked about.
type products struct {
	mu      sync.Mutex
	players []*logtest.Player
	readers []string // installed coworkers that search a document
}

// slowScript is the cheap tier's model, slow enough for kills to land in its calls. It works lanes, reviews them, and otherwise echoes.
func slowScript(r modeltest.Request) modeltest.Reply {
	time.Sleep(rand.N(100 * time.Millisecond))
	prompt := r.Last().Text
	if hash := jobtest.HashInPrompt.FindStringSubmatch(prompt); hash != nil {
		return modeltest.Say("```guild.review_result.v1\n" + `{"decision": "pass", "receipt_hash": "` + hash[1] + `"}` + "\n```")
	} else if lane := jobtest.LaneInPrompt.FindStringSubmatch(prompt); lane != nil {
		return modeltest.Say(jobtest.ReceiptText(lane[1], lane[2], "ok", "Done."))
	}
	return modeltest.Say(prompt)
}

func must(by cast.Actor, holds bool, format string, args ...any) {
	by.T.Helper()
	if !holds {
		by.T.Fatalf(format, args...)
	}
}

func (x *torture) editAtRandom(r *rand.Rand) {
	p := logtest.PlayRandomly(x.T, x.Admin.Client, r.Uint64(), 0)
	for range 60 {
		p.Play()
	}
	x.made.mu.Lock()
	defer x.made.mu.Unlock()
	x.made.players = append(x.made.players, p)
}

// seeThrough gives a verdict on each approval that a run asks for, until it has succeeded.
func (x *torture) seeThrough(run string, approves func(kind string) bool) {
	for runtest.Settled(x.Builder, run).Str("state") == "waiting" {
		approval := x.Builder.Get("/approvals?state=pending&run_id=" + run).At("items.0")
		verb := "deny"
		if approves(approval.Str("kind")) {
			verb = "approve"
		}
		cast.Decide(x.Builder, approval, verb).OK()
	}
	runtest.Answered(x.Builder, run)
}

func (x *torture) interview(*rand.Rand) {
	conversation := runtest.Open(x.Builder, "general-assistant")
	name := "Drafted in " + conversation
	run := runtest.Send(x.Builder, conversation, "save_bot "+harness.JSON{Value: cast.NamedProfile(name)}.String())
	x.seeThrough(run, func(kind string) bool { return kind == "bot_card" })
	made := harness.Where(x.Builder.All("/bots"), "name", name)
	must(x.Builder, len(made) == 1, "run %s made %d coworkers", run, len(made))
	x.Builder.Do(http.MethodDelete, "/bots/"+made[0].ID(), nil).OK()
}

func (x *torture) askGoldie(r *rand.Rand) {
	l := doctest.NewLease(x.Builder)
	for range 4 {
		text := fmt.Sprintf("Rent is due within %d days.", 31+r.Uint32())
		run := doctest.Turn(x.Builder, l.Path, l.Due, "file_proposal "+harness.JSON{Value: harness.Obj{"change": doctest.TextEdit(l.Due, text)}}.String())
		runtest.Answered(x.Builder, run)
		filed := x.Builder.All(l.Path + "/proposals?state=pending")
		must(x.Builder, len(filed) == 1, "run %s filed %d proposals", run, len(filed))
		x.Builder.Post(l.Path+"/proposals/"+filed[0].ID()+"/accept", nil)
		must(x.Builder, doctest.Folio(x.Builder, l.Path, l.Due).Str("text") == text, "%s does not show an accepted proposal", l.Path)
	}
}

func (x *torture) pay(*rand.Rand) { x.callTool("box.pay", true) }

// refund needs an approval, and does not always get it.
func (x *torture) refund(r *rand.Rand) { x.callTool("box.refund", r.IntN(4) > 0) }

// callTool's person looks in the till when a call's outcome is unknown, and has it made again only if it had no effect.
func (x *torture) callTool(tool string, allowed bool) {
	payment := x.till.order(allowed)
	x.seeThrough(runtest.Send(x.Builder, runtest.Open(x.Builder, x.Bot), tool+" "+payment), func(kind string) bool {
		if kind == "outcome_unknown" {
			return !x.till.hasMade(payment)
		}
		must(x.Builder, !x.till.hasMade(payment), "%s was made before it was approved", payment)
		return allowed
	})
}

// release takes two versions of an agent that searches a document through their evals, and installs and upgrades it.
func (x *torture) release(r *rand.Rand) {
	l := doctest.NewLease(x.Builder)
	bundle := func(version string) harness.Obj {
		b := buildtest.EchoBundle("", 1, buildtest.SoundCases...)
		b["manifest"] = harness.Obj{"sources": []harness.Obj{{"name": "lease", "document": l.ID}}}
		b["body"] = harness.Obj{"steps": []harness.Obj{
			{"id": "found", "type": "retrieval", "source": "lease", "query": "{{ input.text }}"},
			{"id": "said", "type": "llm", "tier": "cheap", "prompt": version + " {{ input.text }} {{ steps.found.text }}"},
		}}
		return b
	}
	first := buildtest.NewRelease(x.Builder, bundle("first")).Publish()
	bot := first.Post(first.Path+"/install", nil).ID()
	first.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": l.Root})
	first.Next(bundle("second")).Publish()
	first.Post("/bots/"+bot+"/upgrade", nil)

	text := fmt.Sprintf("The landlord mends the roof within %d days.", r.Uint32())
	l.Change(x.Builder, doctest.TextEdit(l.Roof, text))
	said := askAboutTheRoof(x.Builder, bot)
	must(x.Builder, strings.HasPrefix(said, "second") && strings.Contains(said, text), "coworker %s answered %q", bot, said)
	x.made.mu.Lock()
	defer x.made.mu.Unlock()
	x.made.readers = append(x.made.readers, bot)
}

func askAboutTheRoof(by cast.Actor, bot string) string {
	return runtest.RunWith(by, bot, harness.Obj{"text": "roof"}).Str("output")
}

func (x *torture) runJob(r *rand.Rand, hosts []jobtest.Host) {
	worker := r.IntN(2)
	x.seeJobThrough(fmt.Sprintf(`
objective: Ship the importer.
host_id: %s
lanes:
  - {task_id: design, specialist: architect, prompt: Design it., review: {host_id: %s}}
  - {task_id: notes, specialist: writer, prompt: Describe it.}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {person_id: %s}}`,
		hosts[worker].ID, hosts[1-worker].ID, x.Builder.ID))
}

func (x *torture) runCoworkersJob(*rand.Rand) {
	x.seeJobThrough(strings.ReplaceAll(`
objective: Tell the customer.
lanes:
  - {task_id: draft, specialist: BOT, tier: cheap, prompt: Draft it., review: {bot_id: general-assistant, tier: cheap}}
  - {task_id: send, specialist: BOT, tier: cheap, prompt: Send it., depends_on: [draft]}`, "BOT", x.Bot))
}

// seeJobThrough passes a job's gates, and lets its lanes go on however often they are interrupted.
func (x *torture) seeJobThrough(spec string) (job harness.Reply) {
	id := x.Builder.Post("/jobs", harness.YAML(spec)).ID()
	harness.Eventually(x.Builder.T, "job "+id+" succeeds", func() bool {
		job = x.Builder.Get("/jobs/" + id)
		must(x.Builder, !slices.Contains([]string{"failed", "cancelled"}, job.Str("state")), "a job did not succeed: %.3000s", job.Text)
		if job.Str("state") == "waiting" {
			for _, approval := range harness.Where(x.Builder.All("/approvals?state=pending"), "job_id", id) {
				cast.Decide(x.Builder, approval, "approve").OK()
			}
		}
		return job.Str("state") == "succeeded"
	})
	return job
}

// workLanes returns a host's turn. Now and then it hands the lane back, or goes silent on it as a killed host would.
func (x *torture) workLanes(host jobtest.Host) func(*rand.Rand) {
	return func(r *rand.Rand) {
		a := host.Post("/hosts/"+host.ID+"/claim?wait=1", nil)
		if a.Status == http.StatusNoContent {
			return
		}
		_, taken := x.leases.LoadOrStore(jobtest.LeasePath(a, "lease"), true)
		must(host.Actor, !taken, "%s was given out twice", jobtest.LeasePath(a, "lease"))
		dawdle(r, 100*time.Millisecond)
		branchtest.OKUnlessLate(host.Do(http.MethodPost, jobtest.LeasePath(a, "renew"), harness.Obj{}))
		switch fate := r.IntN(20); {
		case fate == 0:
		case fate == 1:
			branchtest.OKUnlessLate(host.Do(http.MethodPost, jobtest.LeasePath(a, "release"), nil))
		case a.Str("checkout.repository") != "":
			branchtest.OKUnlessLate(reportInRepository(branchtest.Host{Host: host}, a, r))
		case a.Str("role") == "review":
			branchtest.OKUnlessLate(host.Do(http.MethodPost, jobtest.LeasePath(a, "review"), harness.Obj{"receipt_hash": a.Str("packet.receipt_hash"), "decision": "pass"}))
		default:
			branchtest.OKUnlessLate(host.Hand(a, "ok", "Done."))
		}
	}
}
