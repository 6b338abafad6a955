package secrets

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/platform/sqldb"
	"docket/platform/vault"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

const marker = "marker-7f3a9c51e2"

func boxesIn(t *testing.T, d *harness.Deployment) (count int) {
	t.Helper()
	err := sqldb.PeekSQLite(filepath.Join(d.Data, "state.db"), func(q sqldb.Querier) error {
		boxes, err := vault.Read(t.Context(), q)
		count = len(boxes)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func TestAValueIsKeptNowhereThatItCouldBeReadOrGuessed(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_SECRET_TAKEN=the operator's"}
	node := d.Start(t, "--log-level", "debug")
	admin := node.Admin()
	u := clitest.User{T: t, URL: node.URL, Token: admin.Token}

	expect.Equal(t, "what it prints", u.Typing(marker+"\n").ID("secret", "set", "crm", "--hosts", "crm.example.com, program:crm"), "crm")
	first := store(admin, "crm", marker+"-2", "crm.example.com", "Idempotency-Key", "once").OK()
	expect.Equal(t, "a retry", store(admin, "crm", marker+"-2", "crm.example.com", "Idempotency-Key", "once").Text, first.Text)
	store(admin, "crm", "another", "crm.example.com", "Idempotency-Key", "once").Problem(422, "idempotency_key_reused")
	store(admin, "crm", marker+"-3", "crm.example.com", "Idempotency-Key", "twice").OK()
	store(admin, "DOCKET_SECRET_TAKEN", marker, "example.com").Problem(409, "name_taken")
	expect.Equal(t, "values that are kept", boxesIn(t, d), 1)

	seen := []string{u.Fails("secret", "set", "crm", marker, "--hosts", "example.com"), u.Run("secret", "list"), admin.Get("//dashboard/settings/secrets").Text}
	expect.Contains(t, seen[1], "crm", "ready", "crm.example.com")
	for _, body := range []string{`{"value":"` + marker + `"}`, `{"value":["` + marker + `"]}`, `{"value":"` + marker, `{"value":` + marker + `}`} {
		seen = append(seen, admin.Do(http.MethodPut, "/secrets/crm", harness.RawJSON(body)).Text)
	}
	// A value that is given where a name belongs is neither stored nor repeated.
	for path, body := range map[string]harness.Obj{
		"POST /connectors":    {"name": "crm", "url": "https://crm.example.com"},
		"POST /subscriptions": {"url": "https://crm.example.com", "types": []string{"*"}},
		"POST /bots":          {"name": "Far", "title": "Far", "role_description": "Far.", "endpoint": "https://crm.example.com"},
		"PUT /models/far":     {"url": "https://crm.example.com", "model": "m"},
	} {
		method, path, _ := strings.Cut(path, " ")
		body["secret"] = marker
		reply := admin.Do(method, path, body)
		expect.Invalid(t, reply, "secret")
		seen = append(seen, reply.Text)
	}

	export := admin.Get("/audit/export").Text
	var hashes []string
	for _, line := range harness.Lines(export) {
		if e := harness.Parse(t, line); e.Str("type") == "secret.set" {
			hashes = append(hashes, e.Str("request.hash"))
		}
	}
	expect.Equal(t, "the hashes of two requests that differ in their values", hashes[1], hashes[2])
	seen = append(seen, export, node.Log())
	files, _ := filepath.Glob(filepath.Join(d.Data, "*.db*"))
	for _, file := range files {
		seen = append(seen, harness.Read(t, file))
	}
	expect.Lacks(t, strings.Join(seen, "\n"), marker, base64.StdEncoding.EncodeToString([]byte(marker[:15])))

	u.Run("secret", "remove", "crm")
	expect.Equal(t, "values that are left", boxesIn(t, d), 0)
	expect.List(t, "the history", harness.Column(admin.All("/events?stream=secrets-all"), "type"), "secret.set", "secret.set", "secret.set", "secret.removed")

	restored := harness.SQLite(t)
	logtest.Restore(t, restored, export).Exits(0)
	expect.Contains(t, restored.Doctor(t), "FAIL secrets the database holds no value for crm")
	admin = restored.Start(t).Admin()
	expect.Equal(t, "after a restore", admin.Get("/secrets").Str("items.0.state"), "no_value")
	store(admin, "crm", marker, "crm.example.com").OK()
	expect.Equal(t, "once it is set again", admin.Get("/secrets").Str("items.0.state"), "ready")
}

func TestAMissingOrWrongKeyIsNamedAndCanBePutRight(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		node, path := d.Start(t), filepath.Join(d.Data, "secrets.key")
		store(node.Admin(), "crm", marker, "example.com").OK()
		expect.Contains(t, d.Doctor(t), "ok secrets")
		node.Stop()
		key := harness.TempFile(t, "copy.key", harness.Read(t, path))
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}

		admin := d.Start(t).Admin()
		state := func() string { return admin.Get("/secrets").Str("items.0.state") }
		expect.Equal(t, "with no key", state(), "no_key")
		store(admin, "other", marker, "example.com").Problem(409, "no_secrets_key")
		expect.Contains(t, d.Doctor(t), "FAIL secrets there is no key to decrypt crm")

		if err := vault.CreateKey(path); err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, "with another key", state(), "wrong_key")
		store(admin, "crm", marker, "example.com").Problem(409, "wrong_secrets_key")
		expect.Contains(t, admin.Do(http.MethodPut, "/models/far", harness.Obj{"url": "https://example.com", "model": "m", "secret": "crm"}).Text, "--secrets-key")
		expect.Contains(t, d.Doctor(t), "FAIL secrets", "is not the key that encrypted crm")
		expect.Contains(t, d.Doctor(t, "--secrets-key", key), "ok secrets")

		if err := os.Rename(key, path); err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, "with its key back", state(), "ready")
	})
}
