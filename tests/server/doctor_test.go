package server

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

func TestTheDoctorChangesNothingBeforeBesideOrAfterAServer(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	parent := d.Data
	d.Data = filepath.Join(parent, "new", "data")
	report := d.Doctor(t)
	expect.Contains(t, report, "data will be made at the first start", "ok database", "ok log empty", "note model none is set")
	expect.Lacks(t, report, "FAIL")
	expect.SameText(t, harness.FolderDigest(t, parent), "\n"+parent)

	crm := mcptest.Start(t, mcptest.Tool{Name: "find", Input: `{"type":"object"}`})
	node := d.Start(t, "--allow-host", crm.Host)
	admin := node.Admin()
	admin.Post("/connectors", harness.Obj{"name": "crm", "url": crm.URL + "?key=in-the-query"})
	admin.Post("/connectors", harness.Obj{"name": "former", "url": crm.URL})
	admin.Do(http.MethodDelete, "/connectors/former", nil).OK()
	events := len(admin.All("/events"))
	report = d.Doctor(t, "--allow-host", crm.Host)
	expect.Contains(t, report, fmt.Sprintf("ok log holds %d events", events), "audit.key can sign", "ok connector crm lists 1 tool\n")
	expect.Lacks(t, report, "FAIL", "former")
	expect.SameText(t, len(admin.All("/events")), events)
	expect.SameText(t, len(crm.Calls()), 0)

	node.Stop()
	before := harness.FolderDigest(t, parent)
	report = d.Doctor(t)
	expect.Contains(t, report, "FAIL connector crm", "--allow-host "+crm.Host, "1 thing to mend")
	expect.Lacks(t, report, "in-the-query")
	expect.SameText(t, harness.FolderDigest(t, parent), before)
}

func TestTheDoctorFindsDamagedStorage(t *testing.T) {
	t.Parallel()
	healthy := harness.SQLite(t)
	node := healthy.Start(t)
	node.Admin().Do(http.MethodGet, "/audit/checkpoint", nil).OK()
	node.Stop()
	for _, c := range []struct{ file, content, want string }{
		{"log.db", "", "Check that this is the right database"},
		{"log.db", "not a database", "log.db is damaged"},
		{"views.db", "not a database", "delete views.db"},
		{"audit.key", "", "audit.key is gone"},
		{"audit.key", "half", "a key file has two lines"},
		{"audit.checkpoint", "half", "it is not a Docket checkpoint"},
		{"restoring", "export", "run docket restore again"},
	} {
		d := harness.SQLite(t)
		path := filepath.Join(d.Data, c.file)
		err := os.CopyFS(d.Data, os.DirFS(healthy.Data))
		if err == nil && c.content == "" {
			err = os.Remove(path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(c.content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		expect.Contains(t, d.Doctor(t), "FAIL", c.want)
	}
	expect.Contains(t, healthy.Doctor(t, "--data", harness.TempFile(t, "data", "")), "FAIL data folder", "is not a folder")
	expect.Contains(t, healthy.Doctor(t, "--audit-key", filepath.Join(t.TempDir(), "absent")), "FAIL audit key")
}

func TestTheDoctorAsksEachModelProgramAndProvider(t *testing.T) {
	t.Parallel()
	const secret = "the-key-of-the-operator"
	models := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Model == "refusing" {
			return modeltest.Reply{Status: http.StatusUnauthorized, Text: "\x1b[2J" + secret + " is wrong"}
		}
		if r.Last().Role == "user" {
			return modeltest.Use(r.Tools[0], `{"word":"OK"}`)
		}
		return modeltest.Say("OK")
	})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%[1]s", "authorization_endpoint": "http://%[1]s/auth", "token_endpoint": "http://%[1]s/token"}`, r.Host)
	}))
	defer provider.Close()
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_SECRET_KEY=" + secret, "DOCKET_MODEL_URL=" + models.OpenAIURL(), "DOCKET_MODEL=usual"}

	report := d.Doctor(t, "--config", harness.TempFile(t, "docket.yaml", fmt.Sprintf(`
public_url: https://docket.example.com
models:
  large: {provider: anthropic, url: %q, model: big, key: DOCKET_SECRET_KEY}
  spare: {url: %q, model: refusing, key: DOCKET_SECRET_KEY}
connectors:
  absent: {command: [%q]}
oidc: {issuer: %q, client_id: docket, client_secret: DOCKET_SECRET_KEY}
`, models.AnthropicURL(), models.OpenAIURL(), filepath.Join(t.TempDir(), "absent"), provider.URL)))
	expect.Contains(t, report, "ok model default usual answered", "ok model large big answered", "FAIL model spare the server answered 401", "under models.spare",
		"FAIL connector absent", "under connectors.absent", "ok sign-on", "https://docket.example.com/sso/callback", "2 things to mend")
	expect.Lacks(t, report, secret, "\x1b")
	expect.SameText(t, len(models.Requests()), 5)

	expect.Contains(t, d.Doctor(t, "--config", harness.TempFile(t, "docket.yaml", "oidc: {client_id: docket, issuer: "+provider.URL+"/}")),
		"FAIL sign-on", fmt.Sprintf("calls itself %q", provider.URL))
}

func TestTheDoctorReadsTheCertificate(t *testing.T) {
	t.Parallel()
	pair := func(days int) (certFile, keyFile string) {
		public, private, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{"docket.example.com"}, NotAfter: time.Now().AddDate(0, 0, days)}
		cert, _ := x509.CreateCertificate(nil, template, template, public, private)
		key, _ := x509.MarshalPKCS8PrivateKey(private)
		return harness.TempFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))),
			harness.TempFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	}
	d := harness.SQLite(t)
	for days, want := range map[int]string{90: "ok TLS", 3: "note TLS the certificate expires", -1: "FAIL TLS the certificate expired"} {
		cert, key := pair(days)
		expect.Contains(t, d.Doctor(t, "--tls-cert", cert, "--tls-key", key, "--public-url", "https://docket.example.com"), want)
	}
	cert, key := pair(90)
	_, otherKey := pair(90)
	expect.Contains(t, d.Doctor(t, "--tls-cert", cert, "--tls-key", otherKey), "FAIL TLS", "does not match")
	expect.Contains(t, d.Doctor(t, "--tls-cert", cert, "--tls-key", key, "--public-url", "https://other.example.com"), "note TLS the certificate is not for other.example.com")
}

func TestAnUnknownSettingIsAnErrorAtEveryDepth(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"lissten: x":                       "lissten is not a known field",
		"Listen: x":                        "Listen is not a known field",
		"config: x":                        "config is not a known field",
		"agents: {}":                       "agents is not a known field",
		"models: {a: {api_key: hunter2}}":  "models.a.api_key is not a known field",
		"models: {a: {key: hunter2}}":      "models.a.key must be the name",
		"tiers: {fast: a}":                 "tiers.fast is not a tier",
		"connectors: {a: {args: [x]}}":     "connectors.a.args is not a known field",
		"runs: {max_step: 1}":              "runs.max_step is not a known field",
		"hosts: {lease: 1}":                "hosts.lease is not a known field",
		"oidc: {secret: hunter2}":          "oidc.secret is not a known field",
		"runs: {max_step: null}":           "runs.max_step is not a known field",
		"runs: {<<: {max_step: 1}}":        "is not a known field",
		"runs: {max_steps: hunter2}":       "runs.max_steps",
		"db: [postgres://a:hunter2@b/one]": "db",
	} {
		report := harness.SQLite(t).Doctor(t, "--config", harness.TempFile(t, "docket.yaml", config))
		expect.Contains(t, report, "FAIL configuration", want)
		expect.Lacks(t, report, "hunter2")
	}
}

func TestTheDoctorFindsWhatElseWouldStopAStart(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	d.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=not a URL"}
	expect.Contains(t, d.Doctor(t, "--package", t.TempDir(), "--listen", "127.0.0.1"), "FAIL traces", "FAIL package", "FAIL address", "3 things to mend")

	for _, unreadable := range []string{"OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer hunter2", "OTEL_TRACES_SAMPLER=sometimes"} {
		d.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:0", unreadable}
		report := d.Doctor(t)
		expect.Contains(t, report, "FAIL traces")
		expect.Lacks(t, report, "hunter2")
	}
}

func TestTheVersionTellsTheBuild(t *testing.T) {
	t.Parallel()
	u := clitest.User{T: t, URL: "http://127.0.0.1:0"}
	told := u.Run("version")
	expect.Contains(t, told, "docket ", "commit ", runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	expect.SameText(t, u.Run("--version"), told)
}
