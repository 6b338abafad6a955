package harness

import (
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
