package harness

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// Configure gives a deployment a configuration file.
func Configure(t *testing.T, d *Deployment, config Obj) *Deployment {
	t.Helper()
	path := filepath.Join(t.TempDir(), "docket.yaml")
	if err := os.WriteFile(path, []byte(JSON{Value: config}.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	d.Flags = append(d.Flags, "--config", path)
	return d
}

func HostOf(t *testing.T, address string) string {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u.Host
}
