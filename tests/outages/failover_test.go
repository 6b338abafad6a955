package outages

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/esdbtest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
)

// A replicaSet is a real primary and its standby.
type replicaSet struct{ primary, standby *pgtest.Server }

func newReplicaSet(t *testing.T) replicaSet {
	primary := pgtest.Private(t)
	return replicaSet{primary, primary.Standby(t)}
}

// after returns a database's URL with the standby as its second host.
func (r replicaSet) after(t *testing.T, database string) string {
	u, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Replace(database, u.Host, u.Host+","+r.standby.Address(), 1)
}

// awaitReplay waits until the standby has every event.
func (r replicaSet) awaitReplay(t *testing.T) {
	written := pgtest.Count(t, r.primary.URL(), `SELECT (pg_current_wal_lsn() - '0/0')::bigint`)
	harness.Eventually(t, "the standby has caught up", func() bool {
		return pgtest.Count(t, r.standby.URL(), `SELECT (pg_last_wal_replay_lsn() - '0/0')::bigint`) >= written
	})
}

func TestANodeFollowsPostgreSQLToItsNewPrimary(t *testing.T) {
	t.Parallel()
	// Each arranges a deployment, and returns what ends the old primary, and what follows the promotion.
	for name, arrange := range map[string]func(*testing.T, replicaSet, *harness.Deployment) (lose, redirect func()){
		"two hosts, and the first comes back as a standby": func(t *testing.T, r replicaSet, d *harness.Deployment) (_, _ func()) {
			d.DB = r.after(t, r.primary.URL())
			return func() { r.primary.Demote(t) }, func() {}
		},
		"two hosts, and the first goes silent": func(t *testing.T, r replicaSet, d *harness.Deployment) (_, _ func()) {
			network := pgtest.NewProxy(t, r.primary.URL())
			d.DB = r.after(t, network.URL)
			return network.Silence, func() {}
		},
		"one address, which moves": func(t *testing.T, r replicaSet, d *harness.Deployment) (_, _ func()) {
			address := pgtest.NewProxy(t, r.primary.URL())
			d.DB = address.URL
			return func() { r.primary.Demote(t) }, func() { address.MoveTo(r.standby.Address()) }
		},
		"a pooler before that address": func(t *testing.T, r replicaSet, d *harness.Deployment) (_, _ func()) {
			address := pgtest.NewProxy(t, r.primary.URL())
			d.DB = pgtest.Bouncer(t, address.URL, 4)
			return func() { r.primary.Demote(t) }, func() { address.MoveTo(r.standby.Address()); r.primary.Crash() }
		},
		"read models only, and the first is made read-only with its sessions open": func(t *testing.T, r replicaSet, d *harness.Deployment) (_, _ func()) {
			d.DB, d.Log = r.after(t, r.primary.URL()), esdbtest.New(t, esdbtest.Options{}).URL()
			d.Log = strings.Replace(d.Log, "esdb://", "kurrentdb://", 1)
			return func() {
				pgtest.Exec(t, r.primary.URL(), `ALTER SYSTEM SET default_transaction_read_only = on`)
				pgtest.Exec(t, r.primary.URL(), `SELECT pg_reload_conf()`)
			}, func() {}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, d := newReplicaSet(t), &harness.Deployment{Backend: "postgres", Data: t.TempDir()}
			lose, redirect := arrange(t, r, d)
			admin := d.Start(t).Admin()
			harness.AwaitReady(t, admin)
			before := admin.Post("/bots", cast.NamedProfile("Before")).ID()
			admin.Get("/audit/checkpoint")
			r.awaitReplay(t)

			lose()
			harness.Eventually(t, "the node says that it has no primary", func() bool {
				return admin.Do(http.MethodGet, "//readyz", nil).Str("code") == "no_primary"
			})
			admin.Get("//healthz")
			expect.Contains(t, d.Doctor(t), "FAIL database the database is read-only")

			r.standby.Promote(t)
			redirect()
			harness.AwaitReady(t, admin)
			var after harness.Reply
			harness.Eventually(t, "a command succeeds", func() bool {
				after = admin.Do(http.MethodPost, "/bots", cast.NamedProfile("After"), "Idempotency-Key", "after")
				return after.Status != http.StatusServiceUnavailable
			})
			admin.Get("/bots/" + before)
			admin.Get("/bots/" + after.OK().ID())
			logtest.NewAuditor(t, admin).Verify(admin.Get("/audit/export").Text).Exits(0)
		})
	}
}
