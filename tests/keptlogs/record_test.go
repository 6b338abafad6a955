//go:build record

package keptlogs

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/webhooktest"
)

var (
	recordName   = flag.String("name", "", "the new log's folder, in testdata/logs")
	recordScenes = flag.String("scenes", "", "a pattern for the scenes to play; by default, all")
)

// scenes fill a log. None needs another to have been played.
var scenes = []struct {
	name string
	play func(*studio)
}{
	{"people", (*studio).people},
	{"sign-on", (*studio).signOn},
	{"roster", (*studio).roster},
	{"package", (*studio).withdrawnPackage},
	{"subscriptions", (*studio).subscriptions},
	{"secrets", (*studio).secrets},
	{"documents", (*studio).documents},
	{"numbering", (*studio).numbering},
	{"reviews", (*studio).reviews},
	{"rounds", (*studio).rounds},
	{"import", (*studio).interruptedImport},
	{"tools", (*studio).tools},
	{"interview", (*studio).interview},
	{"setbacks", (*studio).setbacks},
	{"readings", (*studio).readings},
	{"buildouts", (*studio).buildouts},
	{"lane-bounds", (*studio).laneBounds},
	{"jobs", (*studio).jobs},
	{"branches", (*studio).branches},
	{"coworker-lanes", (*studio).coworkerLanes},
	{"leavers", (*studio).leavers},
	{"archives", (*studio).archives},
	{"erasures", (*studio).erasures},
	{"successors", (*studio).successors},
	{"inbox", (*studio).inbox}, // last, as it pauses all work
}

// TestRecordALog adds a kept log: it plays scenes on the built binary, and writes down its export and its answers.
func TestRecordALog(t *testing.T) {
	kept := keptLogNamed(*recordName)
	if _, err := os.Stat(string(kept)); err == nil || *recordName == "" {
		t.Fatal("give the log a new name: one that is kept is never recorded again")
	}
	s, wanted := newStudio(t), regexp.MustCompile(*recordScenes)
	for _, scene := range scenes {
		if wanted.MatchString(scene.name) {
			t.Log(scene.name)
			scene.play(s)
		}
	}
	s.settle()

	export := s.Admin.Get("/audit/export").Text
	s.write(keptExport, export)
	s.write(keptKey, s.Admin.Get("/audit/key").Text)
	s.writeExchanges(keptQueries, s.queries())
	for _, e := range s.Admin.All("/events")[len(s.draft.events(t)):] {
		expect.Equal(t, "the stream of an event that came after the export", categoryOf(e.Str("stream")), "audit")
	}
	s.writeExchanges(keptCommands, s.commands())
	if t.Failed() {
		return
	}
	if err := os.CopyFS(string(kept), os.DirFS(string(s.draft))); err != nil {
		t.Fatal(err)
	}
}

// A studio is a deployment that is being recorded, with all that it talks to.
type studio struct {
	*cast.Cast
	t          *testing.T
	deployment *harness.Deployment
	draft      keptLog
	model      *modeltest.Server
	crm        *mcptest.Server
	hook       *webhooktest.Receiver
	retries    []exchange // keyed commands, which must give their first answers for good
}

var studioPackage = map[string]string{
	"agents.yaml": `agents:
  - {id: general-assistant, name: General Assistant, title: Help, role_description: Helps., skills: [bot-creator]}
  - {id: goldie, name: Goldie, title: Drafting partner, role_description: Drafts., system_prompt: Propose what is asked for.}
`,
	"skills/bot-creator/SKILL.md": "---\nname: bot-creator\ndescription: Makes a coworker.\n---\n\nAsk what it is for, then show a card.\n",
}

func newStudio(t *testing.T) *studio {
	d := harness.SQLite(t)
	s := &studio{t: t, deployment: d, draft: keptLog(t.TempDir()), model: modeltest.Start(t, studioScript), crm: mcptest.Start(t, studioTools...)}
	s.hook = webhooktest.NewReceiver(t, d, 200)
	for name, content := range studioPackage {
		s.write(filepath.Join(keptPackage, name), content)
	}
	d.Env = []string{"DOCKET_ADMIN_TOKEN=" + keptAdminToken, "DOCKET_SECRET_CRM=example", "DOCKET_SECRET_OIDC=test-secret", "DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
	d.Flags = append(d.Flags, "--package", s.draft.file(keptPackage), "--allow-host", s.crm.Host, "--allow-host", harness.HostOf(t, s.model.AGUIURL()))
	s.Cast = cast.New(t, d, s.config(harness.Obj{})...)
	// Kept answers name their people, and the cast's outsider has its owner's name.
	s.Outsider = s.SignIn("/people/", s.Admin.Post("/people", harness.Obj{"name": "Test outsider"}).ID())
	s.Admin.Do(http.MethodPut, "/workspaces/"+s.Elsewhere+"/members/"+s.Outsider.ID, harness.Obj{"role": "builder"}).OK()
	s.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": s.crm.URL, "secret": "DOCKET_SECRET_CRM"})
	return s
}

// config returns the flag for some settings, and those that every scene has.
func (s *studio) config(settings harness.Obj) []string {
	settings["models"] = harness.Obj{
		"small": harness.Obj{"url": s.model.OpenAIURL(), "model": "small"},
		"large": harness.Obj{"provider": "anthropic", "url": s.model.AnthropicURL(), "model": "large"},
	}
	settings["tiers"] = harness.Obj{"mid": "small", "powerful": "large"}
	settings["hosts"] = harness.Obj{"lease_seconds": 3, "silence_seconds": 9}
	return []string{"--config", harness.TempFile(s.t, "docket.yaml", harness.JSON{Value: settings}.String())}
}

// reopen starts the node again, on the same address.
func (s *studio) reopen(settings harness.Obj, flags ...string) {
	s.Node = s.deployment.Start(s.t, append(append(s.config(settings), "--listen", strings.TrimPrefix(s.Node.URL, "http://")), flags...)...)
}

// settle leaves nothing whose answer would change with the date. No scene leaves a job that has a deadline.
func (s *studio) settle() {
	s.Admin.Post("/work/pause", nil)
	harness.Eventually(s.t, "every host is silent", func() bool { return !strings.Contains(s.Admin.Get("/hosts").Text, `"live":true`) })
}

func (s *studio) write(name, content string) { writeNested(s.t, s.draft.file(name), content) }

func writeNested(t *testing.T, path, content string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
