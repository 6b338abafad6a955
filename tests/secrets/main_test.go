// Package secrets tests what an admin sets with no restart: secrets, models and webhooks' keys.
package secrets

import (
	"net/http"
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func store(admin *harness.Client, name, value, host string, headers ...string) harness.Reply {
	return admin.Do(http.MethodPut, "/secrets/"+name, harness.Obj{"value": value, "hosts": []string{host}}, headers...)
}

// second returns the admin on another node, where there can be one.
func second(t *testing.T, d *harness.Deployment, admin *harness.Client) *harness.Client {
	t.Helper()
	if d.DB == "" {
		return admin
	}
	return admin.On(d.Start(t))
}
