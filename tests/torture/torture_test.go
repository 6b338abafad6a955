//go:build torture

package torture

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/tests/branchtest"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/pgtest"
	"docket/tests/tooltest"
)

var (
	tortureSeed  = flag.Uint64("seed", 0, "the torture's seed; with 0 it picks one")
	tortureKills = flag.Int("kills", 200, "how many processes the torture kills on each deployment")
)

func TestTorture(t *testing.T) {
	seed := cmp.Or(*tortureSeed, 1+rand.Uint64N(1e9))
	t.Logf("make torture SEED=%d KILLS=%d", seed, *tortureKills)
	t.Run("sqlite", func(t *testing.T) { newTorture(t, seed, harness.SQLite(t), 1, nil).run() })
	t.Run("postgres", func(t *testing.T) {
		database := pgtest.Private(t)
		newTorture(t, seed, harness.NewCluster(t, "direct", database.URL()).Deployment, 3, database).run()
	})
}

// A torture is a workshop whose people reach it through a relay, so that they work on whatever becomes of its nodes.
type torture struct {
	*tooltest.Workshop
	seeds       *rand.Rand
	fleet       *fleet
	database    *pgtest.Server // nil on SQLite
	relay       *relay
	till        *till
	subscribers []*subscriber
	made        products
	deck        []blow
	forgetful   string   // the coworker whose conversations are erased
	leases      sync.Map // that hosts have been given

	restarts, rebuilds, drops int
}

func newTorture(t *testing.T, seed uint64, d *harness.Deployment, nodes int, database *pgtest.Server) *torture {
	x := &torture{seeds: rand.New(rand.NewPCG(seed, 0)), database: database, till: newTill()}
	x.Workshop = tooltest.Start(t, d, harness.Obj{
		"runs":   harness.Obj{"lease_seconds": 2},
		"hosts":  harness.Obj{"lease_seconds": 3, "silence_seconds": 3600},
		"models": harness.Obj{"slow": harness.Obj{"url": modeltest.Start(t, slowScript).OpenAIURL(), "model": "slow"}},
		"tiers":  harness.Obj{"cheap": "slow"},
	}, x.till.tool("pay"), x.till.tool("refund"))
	x.Rule("auto", "box.pay")
	x.fleet = newFleet(t, d, x.Node, nodes)
	x.relay = newRelay(t, x.fleet)
	return x
}

func (x *torture) run() {
	t, began := x.T, time.Now()
	auditor := logtest.NewAuditor(t, x.Admin.Client)
	hosts := []jobtest.Host{jobtest.NewHost(x.Builder, "claude", jobtest.FullSupport), jobtest.NewHost(x.Builder, "codex", jobtest.FullSupport)}
	clone := branchtest.NewHost(x.Builder).Host
	x.forgetful = x.Owner.Post("/bots", harness.Obj{"name": "Forgetful", "title": "Help", "role_description": "Helps.", "tier": "cheap"}).ID()
	x.relay.erasing = x.Owner.Token
	for _, a := range []*cast.Actor{&x.Admin, &x.Owner, &x.Builder, &hosts[0].Actor, &hosts[1].Actor, &clone.Actor} {
		a.Client = &harness.Client{T: sideline{t}, URL: x.relay.URL, Token: a.Token}
	}
	for range 3 {
		x.subscribers = append(x.subscribers, subscribe(t, x.fleet, x.Admin.Token))
	}

	first, second, third := x.workLanes(hosts[0]), x.workLanes(hosts[1]), x.workLanes(clone)
	stopHosts := x.repeat(first, first, second, second, third, third)
	stopPeople := x.repeat(
		x.editAtRandom, x.editAtRandom, x.interview, x.askGoldie, x.askGoldie, x.pay, x.pay, x.refund, x.refund, x.release, x.release,
		func(r *rand.Rand) { x.runJob(r, hosts) }, x.runBranchJob, x.runCoworkersJob, x.writeAndErase, x.relay.repeatOne,
	)
	blows := x.dice()
	x.torment(blows, *tortureKills/2, true)
	kept := x.operator().Get("/audit/checkpoint").Text
	x.torment(blows, *tortureKills*3/4, true)
	// A rebuild mends whatever harm a table has come to, so the last kills come with none.
	x.torment(blows, *tortureKills, false)
	stopPeople()
	stopHosts()
	if t.Failed() {
		return
	}

	tormented, admin := time.Since(began), x.fleet.client(x.Admin.Token)
	checkWorkIsFinished(t, admin)
	export := x.operator().Get("/audit/export").Text
	log := eventsOf(t, export)
	answersLost := checkCommands(t, x.relay.commands, log)
	checkStepsAreTakenOnce(t, log)
	x.checkErasures(admin, export)
	effects := x.till.check(t)
	for _, s := range x.subscribers {
		s.check(t, log)
	}
	auditor.Verify(export, "--since", harness.TempFile(t, "kept", kept)).Exits(0)
	x.fleet.checkSeals(x.Admin.Token)
	x.checkProjections(admin)
	x.tally(log, answersLost, effects)
	t.Logf("tormented for %v, and checked in %v", tormented.Round(time.Second), (time.Since(began) - tormented).Round(time.Second))
}

// tally says what happened, and fails if any of it never did.
func (x *torture) tally(log []harness.JSON, answersLost, effects int) {
	line := ""
	count := func(what string, n int) {
		if line += fmt.Sprintf("%s=%d ", what, n); n == 0 {
			x.T.Errorf("the torture did not bite: no %s", what)
		}
	}
	count("kills", x.fleet.kills)
	if x.database != nil {
		count("database_restarts", x.restarts)
	}
	count("rebuilds", x.rebuilds)
	count("drops", x.drops)
	for _, area := range []string{"roster", "folios", "lanes", "buildouts", "runs"} {
		count(area, x.relay.acknowledgedIn(area))
	}
	count("files", len(harness.Where(log, "type", "file.stored")))
	count("erasures", len(harness.Where(log, "type", "erasure.done")))
	count("retries", int(x.relay.retries.Load()))
	count("repeats", int(x.relay.repeats.Load()))
	count("tool_effects", effects)
	count("unknown_outcomes", len(harness.Where(harness.Where(log, "type", "approval.requested"), "data.kind", "outcome_unknown")))
	if x.fleet.kills >= 100 { // few kills fall between a commit and its answer
		count("answers_lost", answersLost)
	}
	x.T.Logf("%sevents=%d", line, len(log))
}

// operator is the admin, for the test's own goroutine.
func (x *torture) operator() *harness.Client {
	return &harness.Client{T: x.T, URL: x.relay.URL, Token: x.Admin.Token}
}

// dice returns a generator of its own for one goroutine, so that its choices depend on the seed alone.
func (x *torture) dice() *rand.Rand { return rand.New(rand.NewPCG(x.seeds.Uint64(), 0)) }

// repeat does each piece of work over and over on its own goroutine. stop lets each finish what it has begun.
func (x *torture) repeat(work ...func(*rand.Rand)) (stop func()) {
	var (
		stopped atomic.Bool
		running sync.WaitGroup
	)
	for _, do := range work {
		dice := x.dice()
		running.Go(func() {
			for !stopped.Load() && !x.T.Failed() {
				do(dice)
			}
		})
	}
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	x.T.Cleanup(stop)
	return stop
}

// A sideline lets any goroutine use the helpers that end a test: they fail it, and end only that goroutine.
// What fails after the first failure follows from it, and is not reported.
type sideline struct{ *testing.T }

func (s sideline) Fatalf(format string, args ...any) {
	s.Helper()
	if !s.Failed() {
		s.Errorf(format, args...)
	}
	runtime.Goexit()
}
