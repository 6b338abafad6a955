package harness

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func AwaitReady(t *testing.T, nodes ...*Client) {
	t.Helper()
	for _, node := range nodes {
		Eventually(t, "the node is ready", func() bool { return node.Do(http.MethodGet, "//readyz", nil).Status == http.StatusOK })
	}
}

func AwaitLiveProjections(t testing.TB, admin *Client) {
	t.Helper()
	Eventually(t, "every projection is live", func() bool {
		reply := admin.Do(http.MethodGet, "/projections", nil)
		states := slices.Compact(Column(reply.List("items"), "state"))
		return slices.Equal(states, []string{"live"})
	})
}

var goroutinesMetric = regexp.MustCompile(`\ngo_goroutines (\d+)`)

func Goroutines(node *Client) int {
	count, _ := strconv.Atoi(goroutinesMetric.FindStringSubmatch(node.Get("//metrics").Text)[1])
	return count
}
