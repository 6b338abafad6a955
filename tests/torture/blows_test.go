//go:build torture

package torture

import (
	"math/rand/v2"
	"time"

	"docket/tests/harness"
)

// torment deals blows until so many processes have been killed in all. They come from a shuffled deck, so that a short
// torture has every kind, and they are spaced by work done, so that a slow machine is tried as hard as a fast one.
func (x *torture) torment(r *rand.Rand, kills int, rebuilding bool) {
	for x.fleet.kills < kills && !x.T.Failed() {
		if len(x.deck) == 0 {
			x.deck = x.shuffle(r)
		}
		enough := x.relay.answered() + 3 + r.IntN(15)
		harness.Eventually(x.T, "more commands are answered", func() bool { return x.relay.answered() >= enough || x.T.Failed() })
		next := x.deck[0]
		if x.deck = x.deck[1:]; rebuilding || !next.rebuilds {
			next.deal(r)
		}
		x.fleet.revive()
	}
}

type blow struct {
	deal     func(*rand.Rand)
	rebuilds bool
}

func (x *torture) shuffle(r *rand.Rand) []blow {
	deck := []blow{
		{deal: x.killOne}, {deal: x.killOne}, {deal: x.killOne}, {deal: x.killWhileStarting}, {deal: x.killAllDuringACall},
		{deal: x.dropSocket}, {deal: x.dropSocket}, {deal: x.rebuild, rebuilds: true}, {deal: x.killDuringARebuild, rebuilds: true},
	}
	if x.database != nil {
		deck = append(deck, blow{deal: x.restartDatabase})
	}
	r.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// aim picks a node, and returns when it is likely to be in the middle of a command.
func (x *torture) aim(r *rand.Rand) (node int) {
	node = r.IntN(len(x.fleet.nodes))
	x.relay.awaitCommand(x.fleet.nodes[node])
	dawdle(r, 3*time.Millisecond)
	return node
}

func (x *torture) killOne(r *rand.Rand) { x.fleet.kill(x.aim(r)) }

func (x *torture) killWhileStarting(r *rand.Rand) {
	i := x.aim(r)
	x.fleet.kill(i)
	x.fleet.launch(i)
	dawdle(r, 150*time.Millisecond)
	x.fleet.kill(i)
}

// killAllDuringACall is sure to land between a call's intent and its result, whichever node is making it.
func (x *torture) killAllDuringACall(*rand.Rand) {
	release := x.till.holdAnswers()
	defer release()
	harness.Eventually(x.T, "a tool is being called", func() bool { return x.till.holding() || x.T.Failed() })
	for i := range x.fleet.nodes {
		x.fleet.kill(i)
	}
}

func (x *torture) restartDatabase(r *rand.Rand) {
	x.aim(r)
	x.database.Crash()
	dawdle(r, 500*time.Millisecond)
	if err := x.database.Start(); err != nil {
		x.T.Fatal(err)
	}
	x.restarts++
}

func (x *torture) rebuild(r *rand.Rand) {
	names := harness.Column(x.operator().Get("/projections").List("items"), "name")
	x.operator().Post("/projections/"+names[r.IntN(len(names))]+"/rebuild", nil)
	x.rebuilds++
}

func (x *torture) killDuringARebuild(r *rand.Rand) {
	x.rebuild(r)
	x.killOne(r)
}

func (x *torture) dropSocket(r *rand.Rand) {
	s := x.subscribers[r.IntN(len(x.subscribers))]
	harness.Eventually(x.T, "the subscriber has a socket to drop", func() bool { return s.drop() || x.T.Failed() })
	x.drops++
}

func dawdle(r *rand.Rand, most time.Duration) { time.Sleep(time.Duration(r.Int64N(int64(most)))) }
