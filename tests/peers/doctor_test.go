//go:build peers

package peers

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/pgtest"
)

func TestTheDoctorReadsALogOnAServerAndMakesNoTables(t *testing.T) {
	t.Parallel()
	for _, d := range []*harness.Deployment{harness.Postgres(t), harness.ESDB(t)} {
		if report := d.Doctor(t); strings.Contains(report, "FAIL") || !strings.Contains(report, "ok log empty") {
			t.Errorf("%s, before the first start:\n%s", d.Backend, report)
		}
		if n := pgtest.Count(t, d.DB, `SELECT count(*) FROM pg_tables WHERE tablename LIKE 'docket%'`); n != 0 {
			t.Errorf("%s: it made %d tables", d.Backend, n)
		}
		crm := mcptest.Start(t)
		admin := d.Start(t, "--allow-host", crm.Host).Admin()
		admin.Post("/connectors", harness.Obj{"name": "crm", "url": crm.URL})
		report := d.Doctor(t, "--allow-host", crm.Host)
		if strings.Contains(report, "FAIL") || !strings.Contains(report, "ok connector crm") || !strings.Contains(report, fmt.Sprintf("holds %d events", len(admin.All("/events")))) {
			t.Errorf("%s, beside a server:\n%s", d.Backend, report)
		}
	}
}

func TestTheDoctorFindsAnUnfitPostgreSQL(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	d.Start(t).Stop()
	pgtest.Exec(t, d.DB, `INSERT INTO docket_migrations (version_id, is_applied) VALUES (999, true)`)
	db, err := url.Parse(d.DB)
	if err != nil {
		t.Fatal(err)
	}
	server := "postgres://" + db.User.String() + "@" + db.Host
	for address, want := range map[string]string{
		d.DB: "Run a newer Docket",
		server + db.Path + "?default_transaction_read_only=on": "Point --db at the primary",
		server + db.Path + "?search_path=absent":               "may not create tables",
		server + "/absent?password=hunter2":                    "The database must exist",
		server + db.Path + "?password=hunter2&sslmode=perhaps": "--db is malformed",
		"postgres://" + db.Host + "/hunter2@rest":              "percent-encode the password",
	} {
		if report := d.Doctor(t, "--db", address); !strings.Contains(report, want) || strings.Contains(report, "hunter2") {
			t.Errorf("want %q and no password in:\n%s", want, report)
		}
	}
}
