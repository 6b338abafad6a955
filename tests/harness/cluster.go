package harness

import (
	"sync"
	"testing"

	"docket/tests/pgtest"
)

// A Cluster is a deployment for several nodes.
type Cluster struct {
	*Deployment
	Direct string // its database, past any pooler
}

// NewCluster returns a cluster on a database, which it reaches through a pooler if the route is "pgbouncer".
func NewCluster(t *testing.T, route, database string) Cluster {
	t.Helper()
	c := Cluster{&Deployment{Backend: "postgres", Data: t.TempDir(), DB: database}, database}
	if route == "pgbouncer" {
		c.DB = pgtest.Bouncer(t, database, 4)
	}
	return c
}

// Nodes reach their database directly, or through a PgBouncer that has far fewer connections than one would open.
var clusterRoutes = []string{"direct", "pgbouncer"}

// OnClusters runs a test, in parallel, on each route.
func OnClusters(t *testing.T, test func(t *testing.T, c Cluster)) {
	t.Parallel()
	for _, route := range clusterRoutes {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			test(t, NewCluster(t, route, pgtest.Database(t)))
		})
	}
}

// OnRoutesAtOnce is for tests that mostly wait for timeouts, and so need not queue for a core.
func OnRoutesAtOnce(t *testing.T, test func(t *testing.T, route string)) {
	t.Parallel()
	var running sync.WaitGroup
	for _, route := range clusterRoutes {
		running.Go(func() { t.Run(route, func(t *testing.T) { test(t, route) }) })
	}
	running.Wait()
}

// StartPair starts two nodes together, and returns the admin on each.
func (c Cluster) StartPair(t *testing.T) (a, b *Client) {
	t.Helper()
	first, second := c.Launch(t), c.Launch(t)
	a, b = first.Await().Admin(), second.Await().Admin()
	AwaitReady(t, a, b)
	return a, b
}
