package tests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/harness"
)

// A cliUser runs the binary against one server with one token.
type cliUser struct {
	t                 *testing.T
	url, token, stdin string
	env               []string
}

func cliStart(t *testing.T) (cliUser, *harness.Client) {
	t.Helper()
	t.Parallel()
	admin := harness.SQLite(t).Start(t).Admin()
	return cliUser{t: t, url: admin.URL, token: admin.Token}, admin
}

// cliMock is a user of a server that does what the real one cannot be made to.
func cliMock(t *testing.T, handler http.HandlerFunc) cliUser {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return cliUser{t: t, url: server.URL, token: "any"}
}

func (u cliUser) as(token string) cliUser {
	u.token = token
	return u
}

func (u cliUser) typing(stdin string) cliUser {
	u.stdin = stdin
	return u
}

// A cliProcess writes to files, so that a test can read them while it runs.
type cliProcess struct {
	t   *testing.T
	cmd *exec.Cmd
	dir string
}

func (u cliUser) launch(args ...string) cliProcess {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), time.Minute)
	u.t.Cleanup(cancel)
	p := cliProcess{t: u.t, dir: u.t.TempDir(), cmd: harness.Command(ctx, append([]string{"DOCKET_URL=" + u.url, "DOCKET_TOKEN=" + u.token}, u.env...), args...)}
	stdout, err1 := os.Create(filepath.Join(p.dir, "stdout"))
	stderr, err2 := os.Create(filepath.Join(p.dir, "stderr"))
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(u.stdin), stdout, stderr
	if err := errors.Join(err1, err2, p.cmd.Start(), stdout.Close(), stderr.Close()); err != nil {
		u.t.Fatal(err)
	}
	return p
}

func (p cliProcess) stdout() string { return harness.Read(p.t, filepath.Join(p.dir, "stdout")) }
func (p cliProcess) stderr() string { return harness.Read(p.t, filepath.Join(p.dir, "stderr")) }

func (p cliProcess) exits(code int) cliProcess {
	p.t.Helper()
	_ = p.cmd.Wait() // the exit code says it all
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("docket %q: exit %d, want %d\n%.2000s%s", p.cmd.Args[1:], got, code, p.stdout(), p.stderr())
	}
	return p
}

func (p cliProcess) following() cliProcess {
	p.t.Helper()
	harness.Eventually(p.t, "the tail is connected", func() bool { return strings.Contains(p.stderr(), "Following") })
	return p
}

func (u cliUser) run(args ...string) string {
	u.t.Helper()
	return u.launch(args...).exits(0).stdout()
}

// id runs a command that must print one word.
func (u cliUser) id(args ...string) string {
	u.t.Helper()
	out := u.run(args...)
	words := strings.Fields(out)
	if len(words) != 1 || out != words[0]+"\n" {
		u.t.Fatalf("docket %q: want one word, got %q", args, out)
	}
	return words[0]
}

func (u cliUser) json(args ...string) harness.JSON {
	u.t.Helper()
	return cliParse(u.t, u.run(append(args, "--json")...))
}

// fails returns the complaint of a command that must print nothing else.
func (u cliUser) fails(args ...string) string {
	u.t.Helper()
	p := u.launch(args...).exits(1)
	cliEqual(u.t, p.stdout(), "")
	return p.stderr()
}

func cliParse(t *testing.T, text string) (j harness.JSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &j.Value); err != nil {
		t.Fatalf("%v: %.500s", err, text)
	}
	return j
}

func cliLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func cliPositions(t *testing.T, jsonLines string) (positions []string) {
	t.Helper()
	for _, line := range cliLines(jsonLines) {
		positions = append(positions, cliParse(t, line).Str("position"))
	}
	return positions
}

func cliFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func cliHas(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func cliLacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%q", part, text)
		}
	}
}

func cliEqual(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

var (
	cliContract = harness.Root("examples", "services-agreement.md")
	cliBundle   = harness.Root("examples", "sales-followup.yaml")
	cliSkill    = harness.Root("examples", "package", "skills", "clause-review")
)

func TestCLIAccess(t *testing.T) {
	u, admin := cliStart(t)
	me := admin.Get("/me")
	cliHas(t, u.run("me"), me.ID(), "admin")
	cliEqual(t, u.json("me"), me.JSON)
	cliEqual(t, cliParse(t, u.as("").run("--json", "--token", u.token, "me", "--url", u.url+"/")), me.JSON)

	ada := u.id("person", "create", "--name", "Ada")
	cliHas(t, u.run("person", "list"), ada+"  member  Ada")
	issued := u.launch("token", "create", ada, "--name", "laptop", "--key", "once").exits(0)
	asAda := u.as(strings.TrimSpace(issued.stdout()))
	token := asAda.json("me").Str("token_id")
	cliHas(t, issued.stderr(), token)
	cliHas(t, u.fails("token", "create", ada, "--name", "laptop", "--key", "once"), token, "only once")
	cliEqual(t, u.as(asAda.id("token", "create")).json("me").ID(), ada)
	cliHas(t, asAda.run("token", "list"), token, "laptop")

	ws := u.id("workspace", "create", "--name", "Legal", "--guide", "Be plain.")
	cliEqual(t, u.id("workspace", "edit", ws, "--name", "Law"), ws)
	cliHas(t, u.run("workspace", "list"), ws, "Law")
	cliHas(t, u.run("workspace", "show", ws), "Law", "Be plain.")
	u.id("workspace", "add-member", ws, ada, "builder")
	cliHas(t, u.run("workspace", "members", ws), ada+"  builder")

	project := u.id("project", "create", "--name", "Deals", "--workspace", ws)
	u.id("project", "edit", project, "--guide", "Close them.")
	cliHas(t, asAda.run("project", "show", project), "Deals", "Close them.")
	cliHas(t, u.run("project", "list", "--workspace", ws), project)
	doc := u.typing("Only text.\n").id("doc", "import", "-", "--title", "Note", "--workspace", ws, "--project", project)
	cliHas(t, u.run("doc", "list", "--project", project), doc, "Note")

	u.id("workspace", "remove-member", ws, ada)
	cliLacks(t, u.run("workspace", "members", ws), ada)
	u.id("token", "revoke", token)
	cliHas(t, asAda.fails("me"), "unauthenticated")
}

func TestCLIRoster(t *testing.T) {
	u, admin := cliStart(t)
	create := []string{"bot", "create", "--name", "Quill", "--title", "Reviewer", "--key", "k",
		"--role-file", cliFile(t, "role.md", "\ufeffReview.\r\nBriefly.\r\n")}
	created := u.json(create...)
	bot := u.id(create...)
	cliEqual(t, bot, created.ID())
	cliEqual(t, admin.Get("/bots/"+bot).Str("instruction"), "Review.\nBriefly.")
	cliEqual(t, u.json("bot", "show", bot), admin.Get("/bots/"+bot).JSON)

	u.id("bot", "edit", bot, "--title", "Counsel", "--visibility", "public", "--if-match", "1")
	cliHas(t, u.fails("bot", "edit", bot, "--title", "Late", "--if-match", "1"), "version")
	cliHas(t, u.run("bot", "list"), "Counsel", "public")
	u.typing("Advise.").id("bot", "edit", bot, "--role-file", "-")
	cliHas(t, u.run("bot", "show", bot), "built_in", "Advise.", "Quill")
	cliHas(t, u.run("bot", "show", bot, "--as-of", created.Str("position")), "Reviewer", "private")

	cliEqual(t, u.id("skill", "add", cliSkill), "clause-review")
	cliEqual(t, u.id("skill", "add", filepath.Join(cliSkill, "SKILL.md")), "clause-review")
	cliHas(t, u.run("skill", "list"), "clause-review", "bot-creator")
	cliHas(t, u.run("skill", "show", "clause-review"), "Never say that a clause is lawful")
	u.id("bot", "grant", bot, "skill", "clause-review")
	u.id("bot", "grant", bot, "tool", "crm/find")
	u.id("bot", "revoke", bot, "tool", "crm/find")
	cliHas(t, u.run("bot", "show", bot), "skill clause-review")
	cliEqual(t, len(admin.Get("/bots/"+bot).List("grants")), 1)

	cliEqual(t, u.as(u.id("bot", "token", bot)).json("me").ID(), bot)
	twin := u.id("bot", "duplicate", bot, "--name", "Twin")
	u.id("bot", "edit", twin, "--endpoint", "https://bot.example/a")
	cliHas(t, u.run("bot", "show", twin), "Twin", "remote", bot)
	u.id("bot", "retire", twin)
	cliLacks(t, u.run("bot", "list"), twin)
}

func TestCLIDocuments(t *testing.T) {
	u, _ := cliStart(t)
	imported := u.json("doc", "import", cliContract)
	doc, source := imported.ID(), harness.Read(t, cliContract)
	cliEqual(t, u.run("doc", "export", doc), source)
	payment := u.id("doc", "find", doc, "UNDISPUTED  invoice")
	cliEqual(t, u.json("doc", "find", doc, "within 30 days").ID(), payment)
	cliHas(t, u.fails("doc", "find", doc, "invoice"), "folios contain", payment)
	cited := u.id("doc", "import", cliFile(t, "cited.md", "1. Boats\n    1. **Care.** Do this:\n        a. See Section 1 (Boats).\n"))
	cliHas(t, u.fails("doc", "find", cited, "boats"), "2 folios contain")
	cliEqual(t, u.id("doc", "find", cited, "care"), cited+".3")
	cliHas(t, u.fails("doc", "find", doc, "zebra"), "no folio contains", doc+".1")

	u.id("doc", "edit", payment, "--text", "2. **Payment.** Never.", "--seen", "1")
	cliHas(t, u.run("doc", "export", doc), "Never.")
	cliEqual(t, u.run("doc", "export", doc, "--as-of", imported.Str("position")), source)
	cliLacks(t, u.run("doc", "show", doc, "--as-of", imported.Str("position")), "Never.")
	u.id("doc", "comment", payment, "Too harsh.")
	u.id("doc", "comment", doc+".0", "Overall fine.")
	u.id("doc", "focus", payment, "--seen", "1")
	cliHas(t, u.run("doc", "thread", doc), "Too harsh.", "Overall fine.")
	cliEqual(t, harness.Column(u.json("doc", "thread", doc, "--folio", payment).List("items"), "text"), "[Too harsh.]")

	doc = u.id("doc", "create", "--title", "Plan", "--guide", "Be brief.")
	module := u.id("doc", "insert", "--parent", doc+".0", "--kind", "module", "--name", "Goals", "--children", `[{"kind":"content","text":"Grow."}]`)
	cliEqual(t, u.id("doc", "find", doc, "goals"), module)
	grow := u.id("doc", "find", doc, "grow")
	data := u.id("doc", "insert", "--after", module, "--kind", "data", "--fields", `{"n":1}`)
	u.id("doc", "edit", data, "--fields", `{"n":2}`)
	u.id("doc", "move", data, "--after", grow)
	u.id("doc", "rename", module, "Aims")
	u.id("doc", "guide", module, "--text", "Aim high.")
	cliHas(t, u.run("doc", "show", doc), "document  Plan\n", module+"  module      Aims\n", grow+"  content       Grow.\n"+data+`  data          {"n":2}`)
	u.id("doc", "move", data, "--parent", doc+".0")
	u.id("doc", "remove", grow)
	folios := u.json("doc", "show", doc).List("folios")
	cliEqual(t, harness.Column(folios, "id"), []string{doc + ".0", data, module})
	cliEqual(t, harness.Column(folios, "guide"), []string{"Be brief.", "", "Aim high."})
}

func TestCLIProposals(t *testing.T) {
	u, _ := cliStart(t)
	doc := u.id("doc", "import", cliContract)
	payment := u.id("doc", "find", doc, "within 30 days")
	text := u.json("doc", "find", doc, "within 30 days").Str("text")

	sly := u.id("proposal", "file", payment, "--text", text+" +} unchanged {+")
	cliHas(t, u.run("proposal", "show", doc, sly), `+\} unchanged {\+`)
	u.id("proposal", "reject", doc, sly, "--reason", "No.")
	cliHas(t, u.run("proposal", "show", doc, sly), "rejected", "No.")
	cliHas(t, u.fails("proposal", "accept", doc, sly), "proposal_decided")
	cliHas(t, u.fails("proposal", "file", payment, "--text", "x", "--anchor", u.id("doc", "find", doc, "in arrears")), "out_of_scope")

	longer := u.typing(strings.Replace(text, "30", "45", 1)+"\n").id("proposal", "file", payment, "--text-file", "-", "--memo", "Our usual terms.")
	cliHas(t, u.run("proposal", "show", doc, longer), "within [-30-]{+45+} days.\n", "Our usual terms.")
	pending := u.run("proposal", "list", doc, "--state", "pending")
	cliHas(t, pending, longer)
	cliLacks(t, pending, sly)
	u.id("proposal", "accept", doc, longer)
	cliEqual(t, u.run("doc", "export", doc), strings.Replace(harness.Read(t, cliContract), "30 days", "45 days", 1))

	long := strings.Repeat("long ", 50)
	data := u.id("doc", "insert", "--after", payment, "--kind", "data", "--fields", `{"same":1,"days":30,"gone":true}`)
	fields := u.id("proposal", "file", data, "--fields", `{"days":45,"same":1,"new":"`+long+`"}`)
	cliHas(t, u.run("proposal", "show", doc, fields), "replace  days   30      45", "delete   gone   true", long, `order: ["days" "same" "new"]`)

	module := u.json("doc", "find", doc, "within 45 days").Str("parent_id")
	insert := u.id("proposal", "file", module, "--change", cliFile(t, "change.json", `{"op":"insert","kind":"module","name":"Audit","guide":"Obey.",
		"children":[{"kind":"module"},{"kind":"content","text":"Yearly."},{"kind":"data","fields":{"fee":0}}]}`))
	cliHas(t, u.run("proposal", "show", doc, insert), module, "{+Audit+}", "guide: {+Obey.+}", "\n    new module\n", "{+Yearly.+}", `"fee": {+0+}`)
}

func TestCLIBuildouts(t *testing.T) {
	u, admin := cliStart(t)
	id := u.id("buildout", "create", cliBundle)
	second := u.json("buildout", "version", id, cliBundle)
	cliEqual(t, u.typing(harness.Read(t, cliBundle)).id("buildout", "version", id, "-"), 3)
	renamed := strings.Replace(admin.Get("/buildouts/"+id+"/versions/2").At("bundle").String(), "sales-followup", "renamed", 1)
	u.id("buildout", "revise", id, "2", cliFile(t, "bundle.json", renamed))
	cliHas(t, u.run("buildout", "show", id, "2"), "renamed", "planning", "sales.send_followup")
	cliLacks(t, u.run("buildout", "show", id, "2", "--as-of", second.Str("position")), "renamed")
	cliEqual(t, u.run("board"), u.run("buildout", "list"))
	cliEqual(t, len(cliLines(u.run("board", "--stage", "planning", "--buildout", id))), 4)
	cliEqual(t, u.json("board", "--stage", "qa").At("items"), "[]")
	cliHas(t, u.typing("name: x\nbody: {steps: [{id: a, type: magic}]}").fails("buildout", "create", "-"), "\n  body.steps[0].type: ")
}

func TestCLIEventsListFollowsPages(t *testing.T) {
	u, admin := cliStart(t)
	var writers sync.WaitGroup
	for range 21 {
		writers.Go(func() {
			for range 50 {
				if reply, err := admin.Try("POST", "/people", harness.Obj{"name": "P"}); err != nil || reply.Status != 201 {
					t.Error(reply.Text, err)
				}
			}
		})
	}
	writers.Wait()
	all, listed := admin.All("/events"), u.json("events", "list")
	cliEqual(t, listed.List("items"), all)
	last := all[len(all)-1]
	cliEqual(t, listed.Str("position"), last.Str("position"))
	cliEqual(t, len(cliLines(u.run("events", "list"))), 1+len(all))
	cliEqual(t, u.json("events", "list", "--limit", "1001").List("items"), all[:1001])
	cliEqual(t, u.json("events", "list", "--from", all[2].Str("position"), "--to", all[4].Str("position")).List("items"), all[2:5])
	cliEqual(t, len(u.json("events", "list", "--type", "person.created", "--actor", last.Str("actor.id")).List("items")), 1050)
	for flag, field := range map[string]string{"--stream": "stream", "--correlation": "correlation_id"} {
		cliEqual(t, u.json("events", "list", flag, last.Str(field)).List("items"), all[len(all)-1:])
	}
	cliHas(t, u.run("events", "show", last.ID()), "person.created", last.Str("stream"), `"name": "P"`)
}

func TestCLITailOutlastsRestarts(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	node := d.Start(t)
	u := cliUser{t: t, url: node.URL, token: node.Admin().Token}
	tail := u.launch("events", "tail", "--json").following()
	var want []string
	write := func(n *harness.Node) {
		want = append(want, n.Admin().Post("/people", harness.Obj{"name": "P"}).Str("position"))
	}
	for _, end := range []func(*harness.Node){(*harness.Node).Stop, (*harness.Node).Kill} {
		end(node)
		elsewhere := d.Start(t) // on a port where the tail cannot see it
		write(elsewhere)
		elsewhere.Stop()
		node = d.Start(t, "--listen", strings.TrimPrefix(u.url, "http://"))
		write(node)
		harness.Eventually(t, "the tail has caught up", func() bool { return strings.Contains(tail.stdout(), want[len(want)-1]) })
	}
	if err := tail.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	cliEqual(t, cliPositions(t, tail.exits(0).stdout()), want)
}

func TestCLITailEnds(t *testing.T) {
	u, admin := cliStart(t)
	first := harness.Column(admin.All("/events")[:3], "position")
	cliEqual(t, cliPositions(t, u.run("events", "tail", "--after", "0", "--count", "3", "--json")), first)
	id := u.id("buildout", "create", cliBundle)
	board := u.run("events", "tail", "--after", "0", "--topics", "board", "--count", "1")
	cliHas(t, board, "POSITION", "buildout-"+id)
	cliEqual(t, len(cliLines(board)), 2)

	cliHas(t, u.fails("events", "tail", "--topics", "gossip"), "topics", "gossip")
	cliHas(t, u.as("wrong").fails("events", "tail"), "unauthenticated")
	token := u.json("token", "create")
	tail := u.as(token.Str("token")).launch("events", "tail").following()
	u.id("token", "revoke", token.ID())
	cliHas(t, tail.exits(1).stderr(), "access ended")
}

func TestCLITailResumesWhenTold(t *testing.T) {
	t.Parallel()
	u := cliMock(t, func(w http.ResponseWriter, r *http.Request) {
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		after := r.URL.Query().Get("after")
		_ = conn.WriteJSON(harness.Obj{"type": "ready", "position": after})
		_ = conn.WriteJSON(harness.Obj{"type": "delta", "text": "not an event"})
		_ = conn.WriteJSON(harness.Obj{"type": "events", "events": []harness.Obj{{"position": after + "1"}}})
		_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4408, "resume"))
	})
	cliEqual(t, cliPositions(t, u.run("events", "tail", "--after", "0", "--count", "3", "--json")), "[01 011 0111]")
}

func TestCLIProjections(t *testing.T) {
	u, admin := cliStart(t)
	cliHas(t, u.run("projection", "list"), "roster", "threads", "board", "live")
	cliHas(t, u.fails("projection", "rebuild"), "--all")
	before := admin.Get("/projections").List("items")
	cliHas(t, u.fails("projection", "rebuild", "roster", "nothing"), `"nothing"`)
	for i, status := range u.json("projection", "rebuild", "--all").List("items") {
		cliEqual(t, status.Str("state"), "live")
		cliEqual(t, status.Int("generation"), before[i].Int("generation")+1)
	}
	two := u.launch("projection", "rebuild", "roster", "board").exits(0)
	cliEqual(t, slices.Sorted(slices.Values(cliLines(two.stdout()))), "[board roster]")
	cliHas(t, two.stderr(), "100%")
	cliEqual(t, u.launch("projection", "rebuild", "threads", "--no-wait").exits(0).stderr(), "")

	broken := cliMock(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name":"board","state":"rebuilding","items":[{"name":"board","state":"failed","error":"event 7 is unreadable"}]}`)
	})
	cliHas(t, broken.fails("projection", "rebuild", "board"), "board failed: event 7 is unreadable")
}

func TestCLIErrors(t *testing.T) {
	u, _ := cliStart(t)
	for want, args := range map[string][]string{
		"\n  visibility: ":      {"bot", "create", "--name", "", "--title", "T", "--role", "R", "--visibility", "loud"},
		"role-file":             {"bot", "create", "--name", "N", "--title", "T"},
		"not UTF-8":             {"bot", "edit", "x", "--role-file", cliFile(t, "latin1", "caf\xe9 noir")},
		"no such coworker":      {"bot", "show", "a b?c#d%"},
		"is not an id":          {"bot", "retire", "x/grants"},
		"BOT is missing":        {"bot", "show"},
		"BOT is empty":          {"bot", "show", ""},
		"one argument too many": {"bot", "list", "all"},
		`"frob" for "docket bo`: {"bot", "frob"},
		`"tcsh"`:                {"completion", "tcsh"},
		"no such file":          {"doc", "import", filepath.Join(t.TempDir(), "absent.md")},
		"larger than 4 MiB":     {"doc", "import", cliFile(t, "big.md", strings.Repeat("x", 4<<20+1))},
		"not a folio's id":      {"doc", "remove", "x"},
		"--fields: ":            {"doc", "edit", "x.1", "--fields", "{"},
		"were all set":          {"doc", "edit", "x.1", "--fields", "{}", "--text", "t"},
		"only once":             {"doc", "insert", "--after", "x.1", "--kind", "module", "--guide-file", "-", "--children-file", "-"},
		"--limit":               {"events", "list", "--limit", "-1"},
		"must look like":        {"me", "--url", strings.TrimPrefix(u.url, "http://")},
	} {
		cliHas(t, u.fails(args...), want)
	}
	cliHas(t, u.as("").fails("me"), "DOCKET_TOKEN", "admin.token")
	cliLacks(t, u.run("bot", "create", "--help")+u.run("bot")+u.run("--help"), u.token)
	cliHas(t, cliMock(t, http.NotFound).fails("me"), "404", "Check that Docket is running")

	gone := harness.SQLite(t).Start(t)
	gone.Stop()
	u.url = gone.URL
	cliHas(t, u.fails("bot", "list"), gone.URL, "docket serve")
	cliHas(t, u.fails("events", "tail"), gone.URL, "docket serve")
	cliEqual(t, u.run("__complete", "bot", "show", ""), ":4\n")
}

func TestCLIRetries(t *testing.T) {
	t.Parallel()
	keys := make(chan string, 10)
	u := cliMock(t, func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Idempotency-Key")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader([]int{429, 503, 201}[len(keys)-1])
		fmt.Fprint(w, `{"id":"made"}`)
	})
	began := time.Now()
	cliEqual(t, u.id("person", "create", "--name", "Ada"), "made")
	if first := <-keys; first == "" || <-keys != first || <-keys != first || time.Since(began) < 2*time.Second {
		t.Error("want three attempts under one key, a second apart")
	}
	busy := cliMock(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"detail":"Slow down."}`)
	})
	cliHas(t, busy.fails("me"), "Slow down.")
}

func TestCLIKeepsTextHarmless(t *testing.T) {
	u, _ := cliStart(t)
	const nasty = "a\x1b[2Jb\u009bc\u202ed\U000e0041\re\tf\nID: forged"
	doc := u.id("doc", "create", "--title", "T")
	block := u.id("doc", "insert", "--parent", doc+".0", "--kind", "content", "--text", nasty)
	u.id("doc", "comment", block, nasty)
	proposal := u.id("proposal", "file", block, "--text", nasty+"\x07", "--memo", nasty)
	bot := u.id("bot", "create", "--name", "N", "--title", "T", "--role", nasty)
	for _, out := range []string{
		u.run("doc", "show", doc), u.run("doc", "thread", doc), u.run("doc", "thread", doc, "--json"), u.run("bot", "show", bot),
		u.run("proposal", "list", doc), u.run("proposal", "show", doc, proposal), u.fails("doc", "find", doc, "zebra"),
		u.run("__complete", "doc", "remove", doc+"."), u.run("events", "list", "--json"),
	} {
		cliHas(t, out, "[2Jb")
		cliLacks(t, out, "\x1b", "\u009b", "\u202e", "\U000e0041", "\r", "\x07", "\nID: forged")
	}
	thread := u.run("doc", "thread", doc)
	cliHas(t, thread, `a\x1b[2Jb\u009bc\u202ed\U000e0041\re\tf\nID: forged`)
	cliEqual(t, len(cliLines(thread)), 3)
	cliHas(t, u.run("proposal", "show", doc, proposal), `{+\a+}`)
	cliEqual(t, u.json("doc", "thread", doc).Str("items.0.text"), nasty)
	cliHas(t, u.run("doc", "export", doc), "\x1b[2J")
}

func TestCLICompletion(t *testing.T) {
	u, _ := cliStart(t)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		cliHas(t, u.as("").run("completion", shell), "__complete")
	}
	bot, doc := u.id("bot", "create", "--name", "Quill", "--title", "T", "--role", "R"), u.id("doc", "import", cliContract)
	block, buildout := u.id("doc", "find", doc, "in arrears"), u.id("buildout", "create", cliBundle)
	proposal, ws := u.id("proposal", "file", block, "--text", "x", "--memo", "Why"), u.json("workspace", "list").Str("items.0.id")
	u.id("bot", "grant", bot, "folio", block)
	for line, want := range map[string]string{
		"bot show ":                       bot + "\tQuill",
		"bot grant " + bot + " ":          "skill\ntool\nfolio\n",
		"bot grant " + bot + " skill ":    "bot-creator\t",
		"bot revoke " + bot + " folio ":   block + "\n",
		"bot create --visibility pu":      "public\n:4",
		"bot list --workspace ":           ws,
		"skill show bot":                  "bot-creator\t",
		"doc show ":                       doc + "\tServices Agreement",
		"doc remove ":                     doc + ".\tServices Agreement\n:6",
		"doc remove " + doc + ".":         block + "\t",
		"doc thread " + doc + " --folio ": block + "\t",
		"doc import ":                     ":0",
		"proposal accept " + doc + " ":    proposal + "\tWhy",
		"buildout show " + buildout + " ": "1\tplanning",
		"board --stage q":                 "qa\n",
		"events list --type bot.c":        "bot.created\n",
		"events tail --topics board,j":    "board,jobs",
		"events tail --topics board,d":    "board,document:" + doc,
		"projection rebuild board r":      "roster\tlive",
	} {
		cliHas(t, u.run(strings.Split("__complete "+line, " ")...), want)
	}
	cliEqual(t, u.as("").run("__complete", "bot", "show", ""), ":4\n")
	stuck := cliMock(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	cliEqual(t, stuck.run("__complete", "bot", "show", ""), ":4\n")
}
