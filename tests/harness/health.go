package harness

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// AwaitReady waits until each node says that it is ready.
func AwaitReady(t *testing.T, nodes ...*Client) {
	t.Helper()
	for _, node := range nodes {
		Eventually(t, "the node is ready", func() bool { return node.Do(http.MethodGet, "//readyz", nil).Status == http.StatusOK })
	}
}

// AwaitLiveProjections waits until no projection is being built.
func AwaitLiveProjections(t testing.TB, admin *Client) {
	t.Helper()
	Eventually(t, "every projection is live", func() bool {
		reply := admin.Do(http.MethodGet, "/projections", nil)
		states := slices.Compact(Column(reply.List("items"), "state"))
		return slices.Equal(states, []string{"live"})
	})
}

// AwaitCaughtUp waits until every projection has applied the whole log, as one that nobody reads takes its time.
func AwaitCaughtUp(t testing.TB, admin *Client) {
	t.Helper()
	Eventually(t, "no projection lags", func() bool {
		return !slices.ContainsFunc(admin.Get("/projections").List("items"), func(p JSON) bool { return p.Int("lag") > 0 })
	})
}

// Metric returns the value of one of the node's metrics, named with its labels if it has any.
func (c *Client) Metric(name string) float64 {
	c.T.Helper()
	_, rest, _ := strings.Cut(c.Get("//metrics").Text, "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		c.T.Fatalf("the node has no metric %s", name)
	}
	return value
}

// Goroutines returns how many goroutines a node has.
func Goroutines(node *Client) int { return int(node.Metric("go_goroutines")) }
