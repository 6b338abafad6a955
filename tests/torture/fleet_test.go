//go:build torture

package torture

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
)

// A fleet is a deployment's nodes. The test's goroutine kills and starts them, and any other may ask for one that is up.
type fleet struct {
	t          *testing.T
	deployment *harness.Deployment
	nodes      []*harness.Node
	kills      int

	mu sync.Mutex
	// up loses a node's URL before the node dies, as its port may then become some other program's.
	up []string
}

func newFleet(t *testing.T, d *harness.Deployment, first *harness.Node, size int) *fleet {
	f := &fleet{t: t, deployment: d, nodes: make([]*harness.Node, size), up: []string{first.URL}}
	f.nodes[0] = first
	f.revive()
	t.Cleanup(func() {
		for _, node := range f.nodes {
			if node != nil {
				f.readLog(node)
			}
		}
	})
	return f
}

// client returns a caller on any node that is up, or nil if none is.
func (f *fleet) client(token string) *harness.Client {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.up) == 0 {
		return nil
	}
	return &harness.Client{T: f.t, URL: f.up[rand.IntN(len(f.up))], Token: token}
}

func (f *fleet) kill(i int) {
	node := f.nodes[i]
	f.mu.Lock()
	f.up = slices.DeleteFunc(f.up, func(url string) bool { return url == node.URL })
	f.mu.Unlock()
	node.Kill()
	f.readLog(node)
	f.nodes[i] = nil
	f.kills++
}

// launch starts a node in a dead one's place, and does not wait for it.
func (f *fleet) launch(i int) { f.nodes[i] = f.deployment.Launch(withoutLogs{f.t}) }

// revive replaces the dead, and waits until every node listens.
func (f *fleet) revive() {
	for i, node := range f.nodes {
		if node == nil {
			f.launch(i)
		}
	}
	for _, node := range f.nodes {
		if node.URL == "" {
			node.Await()
			f.mu.Lock()
			f.up = append(f.up, node.URL)
			f.mu.Unlock()
		}
	}
}

// withoutLogs keeps a failure from being buried under the logs of hundreds of nodes. readLog shows what matters in them.
type withoutLogs struct{ *testing.T }

func (withoutLogs) Logf(string, ...any) {}

var alarming = regexp.MustCompile(`status=500|panic|does not match the log|cannot take its next step|SEAL IS BROKEN`)

func (f *fleet) readLog(node *harness.Node) {
	for line := range strings.Lines(node.Log()) {
		if alarming.MatchString(line) {
			f.t.Errorf("a node logged: %.1000s", line)
			return
		}
	}
}

func (f *fleet) checkSeals(token string) {
	for _, node := range f.nodes {
		var status harness.Reply
		harness.Eventually(f.t, "the node has compared the log with its seal", func() bool {
			status = node.As(token).Get("/audit/status")
			return status.Str("state") != "checking"
		})
		expect.Equal(f.t, "the seal "+status.Text, status.Str("state"), "intact")
	}
}
