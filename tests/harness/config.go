package harness

import (
	"net/url"
	"testing"
)

// Configure gives a deployment a configuration file.
func Configure(t *testing.T, d *Deployment, config Obj) *Deployment {
	t.Helper()
	d.Flags = append(d.Flags, "--config", TempFile(t, "docket.yaml", JSON{Value: config}.String()))
	return d
}

// UseModel makes the scripted model at an OpenAI URL the deployment's only one.
func (d *Deployment) UseModel(url string) {
	d.Env = append(d.Env, "DOCKET_MODEL_URL="+url, "DOCKET_MODEL=scripted")
}

// HostOf returns a URL's host and port, as --allow-host takes them.
func HostOf(t *testing.T, address string) string {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u.Host
}
