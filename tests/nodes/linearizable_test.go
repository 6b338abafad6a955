package nodes

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
)

// A botState is all that the model knows of a coworker.
type botState struct {
	name    string
	version int
}

// A botRequest reads the coworker, unless it has a new name for it.
type botRequest struct {
	rename  string
	ifMatch int // 0 for none
}

type botReply struct {
	status int
	botState
}

// botModel is one server that does one thing at a time.
func botModel(initial botState) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return initial },
		Step: func(state, input, output any) (bool, any) {
			now, request, reply := state.(botState), input.(botRequest), output.(botReply)
			switch {
			case request.rename == "":
				return reply == botReply{http.StatusOK, now}, now
			case request.ifMatch != 0 && request.ifMatch != now.version:
				return reply.status == http.StatusPreconditionFailed, now
			}
			next := botState{request.rename, now.version + 1}
			return reply.status == http.StatusOK && reply.version == next.version, next
		},
	}
}

// recordHistory has several clients read and rename one coworker, each request on a node picked at random.
func recordHistory(t *testing.T, bot string, nodes ...*harness.Client) []porcupine.Operation {
	const clients, each = 6, 60
	history, began := make([]porcupine.Operation, clients*each), time.Now()
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			seen := 1
			for i := client * each; i < (client+1)*each; i++ {
				request, method, body, headers := botRequest{}, http.MethodGet, any(nil), []string(nil)
				if kind := rand.IntN(4); kind >= 2 {
					request.rename = fmt.Sprint("Name ", i)
					method, body = http.MethodPatch, harness.Obj{"name": request.rename}
					if kind == 3 {
						request.ifMatch, headers = seen, []string{"If-Match", fmt.Sprintf(`"%d"`, seen)}
					}
				}
				called := time.Since(began)
				reply, err := nodes[rand.IntN(len(nodes))].Try(method, bot, body, headers...)
				if err != nil || reply.Status != http.StatusOK && reply.Status != http.StatusPreconditionFailed {
					t.Errorf("%s: %s %v", method, reply.Text, err)
					return
				}
				history[i] = porcupine.Operation{
					ClientId: client, Input: request, Call: int64(called), Return: int64(time.Since(began)),
					Output: botReply{reply.Status, botState{reply.Str("name"), reply.Int("version")}},
				}
				seen = max(seen, reply.Int("version"))
			}
		})
	}
	if running.Wait(); t.Failed() {
		t.FailNow()
	}
	return history
}

func TestCommandsAndQueriesAcrossNodesAreLinearizable(t *testing.T) {
	harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
		a, b := c.StartPair(t)
		made := a.Post("/bots", cast.NamedProfile("First"))
		initial := botState{"First", made.Int("version")}
		history := recordHistory(t, "/bots/"+made.ID(), a, b)
		check := func(history []porcupine.Operation) porcupine.CheckResult {
			return porcupine.CheckOperationsTimeout(botModel(initial), history, time.Minute)
		}
		if result := check(history); result != porcupine.Ok {
			t.Fatalf("the history is %s: %v", result, history)
		}

		// The check must be able to fail. Each corruption changes one reply, or returns false to pass it by.
		for what, corrupt := range map[string]func(botRequest, *botReply) bool{
			"a stale read": func(request botRequest, reply *botReply) bool {
				late := request.rename == "" && reply.version > initial.version+20
				reply.botState = initial
				return late
			},
			"a lost update": func(request botRequest, reply *botReply) bool {
				reply.version--
				return request.rename != "" && reply.status == http.StatusOK
			},
			"an ignored If-Match": func(request botRequest, reply *botReply) bool {
				refused := reply.status == http.StatusPreconditionFailed
				reply.status, reply.version = http.StatusOK, request.ifMatch+1
				return refused
			},
		} {
			corrupted := slices.Clone(history)
			for i, op := range history {
				if reply := op.Output.(botReply); corrupt(op.Input.(botRequest), &reply) {
					corrupted[i].Output = reply
					break
				}
			}
			expect.Equal(t, "a history with "+what, check(corrupted), porcupine.Illegal)
		}
	})
}
