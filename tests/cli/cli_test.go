package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
)

// mockServer is a user of a server that does what the real one cannot be made to.
func mockServer(t *testing.T, handler http.HandlerFunc) clitest.User {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return clitest.User{T: t, URL: server.URL, Token: "any"}
}

var (
	contractText = harness.Root("examples", "services-agreement.md")
	bundleText   = harness.Root("examples", "sales-followup.yaml")
	skillText    = harness.Root("examples", "package", "skills", "clause-review")
)

func TestCLIAccess(t *testing.T) {
	u, admin := clitest.Start(t)
	me := admin.Get("/me")
	expect.Contains(t, u.Run("me"), me.ID(), "admin")
	expect.SameText(t, u.JSON("me"), me.JSON)
	expect.SameText(t, harness.Parse(t, u.As("").Run("--json", "--token", u.Token, "me", "--url", u.URL+"/")), me.JSON)

	ada := u.ID("person", "create", "--name", "Ada")
	expect.Contains(t, u.Run("person", "list"), ada+"  member  Ada")
	issued := u.Launch("token", "create", ada, "--name", "laptop", "--key", "once").Exits(0)
	asAda := u.As(strings.TrimSpace(issued.Stdout()))
	token := asAda.JSON("me").Str("token_id")
	expect.Contains(t, issued.Stderr(), token)
	expect.Contains(t, u.Fails("token", "create", ada, "--name", "laptop", "--key", "once"), token, "only once")
	expect.SameText(t, u.As(asAda.ID("token", "create")).JSON("me").ID(), ada)
	expect.Contains(t, asAda.Run("token", "list"), token, "laptop")

	ws := u.ID("workspace", "create", "--name", "Legal", "--guide", "Be plain.")
	expect.SameText(t, u.ID("workspace", "edit", ws, "--name", "Law"), ws)
	expect.Contains(t, u.Run("workspace", "list"), ws, "Law")
	expect.Contains(t, u.Run("workspace", "show", ws), "Law", "Be plain.")
	u.ID("workspace", "add-member", ws, ada, "builder")
	expect.Contains(t, u.Run("workspace", "members", ws), ada+"  builder")

	project := u.ID("project", "create", "--name", "Deals", "--workspace", ws)
	u.ID("project", "edit", project, "--guide", "Close them.")
	expect.Contains(t, asAda.Run("project", "show", project), "Deals", "Close them.")
	expect.Contains(t, u.Run("project", "list", "--workspace", ws), project)
	doc := u.Typing("Only text.\n").ID("doc", "import", "-", "--title", "Note", "--workspace", ws, "--project", project)
	expect.Contains(t, u.Run("doc", "list", "--project", project), doc, "Note")

	u.ID("workspace", "remove-member", ws, ada)
	expect.Lacks(t, u.Run("workspace", "members", ws), ada)
	u.ID("token", "revoke", token)
	expect.Contains(t, asAda.Fails("me"), "unauthenticated")
}

func TestCLIRoster(t *testing.T) {
	u, admin := clitest.Start(t)
	create := []string{"bot", "create", "--name", "Quill", "--title", "Reviewer", "--key", "k",
		"--role-file", harness.TempFile(t, "role.md", "\ufeffReview.\r\nBriefly.\r\n")}
	created := u.JSON(create...)
	bot := u.ID(create...)
	expect.SameText(t, bot, created.ID())
	expect.SameText(t, admin.Get("/bots/"+bot).Str("instruction"), "Review.\nBriefly.")
	expect.SameText(t, u.JSON("bot", "show", bot), admin.Get("/bots/"+bot).JSON)

	u.ID("bot", "edit", bot, "--title", "Counsel", "--visibility", "public", "--if-match", "1")
	expect.Contains(t, u.Fails("bot", "edit", bot, "--title", "Late", "--if-match", "1"), "version")
	expect.Contains(t, u.Run("bot", "list"), "Counsel", "public")
	u.Typing("Advise.").ID("bot", "edit", bot, "--role-file", "-")
	expect.Contains(t, u.Run("bot", "show", bot), "built_in", "Advise.", "Quill")
	expect.Contains(t, u.Run("bot", "show", bot, "--as-of", created.Str("position")), "Reviewer", "private")

	expect.SameText(t, u.ID("skill", "add", skillText), "clause-review")
	expect.SameText(t, u.ID("skill", "add", filepath.Join(skillText, "SKILL.md")), "clause-review")
	expect.Contains(t, u.Run("skill", "list"), "clause-review", "bot-creator")
	expect.Contains(t, u.Run("skill", "show", "clause-review"), "Never say that a clause is lawful")
	u.ID("bot", "grant", bot, "skill", "clause-review")
	u.ID("bot", "grant", bot, "tool", "crm/find")
	u.ID("bot", "revoke", bot, "tool", "crm/find")
	expect.Contains(t, u.Run("bot", "show", bot), "skill clause-review")
	expect.SameText(t, len(admin.Get("/bots/"+bot).List("grants")), 1)

	expect.SameText(t, u.As(u.ID("bot", "token", bot)).JSON("me").ID(), bot)
	twin := u.ID("bot", "duplicate", bot, "--name", "Twin")
	u.ID("bot", "edit", twin, "--endpoint", "https://bot.example/a")
	expect.Contains(t, u.Run("bot", "show", twin), "Twin", "remote", bot)
	u.ID("bot", "retire", twin)
	expect.Lacks(t, u.Run("bot", "list"), twin)
}

func TestCLIDocuments(t *testing.T) {
	u, _ := clitest.Start(t)
	imported := u.JSON("doc", "import", contractText)
	doc, source := imported.ID(), harness.Read(t, contractText)
	expect.SameText(t, u.Run("doc", "export", doc), source)
	payment := u.ID("doc", "find", doc, "UNDISPUTED  invoice")
	expect.SameText(t, u.JSON("doc", "find", doc, "within 30 days").ID(), payment)
	expect.Contains(t, u.Fails("doc", "find", doc, "invoice"), "folios contain", payment)
	cited := u.ID("doc", "import", harness.TempFile(t, "cited.md", "1. Boats\n    1. **Care.** Do this:\n        a. See Section 1 (Boats).\n"))
	expect.Contains(t, u.Fails("doc", "find", cited, "boats"), "2 folios contain")
	expect.SameText(t, u.ID("doc", "find", cited, "care"), cited+".3")
	expect.Contains(t, u.Fails("doc", "find", doc, "zebra"), "no folio contains", doc+".1")

	u.ID("doc", "edit", payment, "--text", "2. **Payment.** Never.", "--seen", "1")
	expect.Contains(t, u.Run("doc", "export", doc), "Never.")
	expect.SameText(t, u.Run("doc", "export", doc, "--as-of", imported.Str("position")), source)
	expect.Lacks(t, u.Run("doc", "show", doc, "--as-of", imported.Str("position")), "Never.")
	u.ID("doc", "comment", payment, "Too harsh.")
	u.ID("doc", "comment", doc+".0", "Overall fine.")
	u.ID("doc", "focus", payment, "--seen", "1")
	expect.Contains(t, u.Run("doc", "thread", doc), "Too harsh.", "Overall fine.")
	expect.SameText(t, harness.Column(u.JSON("doc", "thread", doc, "--folio", payment).List("items"), "text"), "[Too harsh.]")

	doc = u.ID("doc", "create", "--title", "Plan", "--guide", "Be brief.")
	module := u.ID("doc", "insert", "--parent", doc+".0", "--kind", "module", "--name", "Goals", "--children", `[{"kind":"content","text":"Grow."}]`)
	expect.SameText(t, u.ID("doc", "find", doc, "goals"), module)
	grow := u.ID("doc", "find", doc, "grow")
	data := u.ID("doc", "insert", "--after", module, "--kind", "data", "--fields", `{"n":1}`)
	u.ID("doc", "edit", data, "--fields", `{"n":2}`)
	u.ID("doc", "move", data, "--after", grow)
	u.ID("doc", "rename", module, "Aims")
	u.ID("doc", "guide", module, "--text", "Aim high.")
	expect.Contains(t, u.Run("doc", "show", doc), "document  Plan\n", module+"  module      Aims\n", grow+"  content       Grow.\n"+data+`  data          {"n":2}`)
	u.ID("doc", "move", data, "--parent", doc+".0")
	u.ID("doc", "remove", grow)
	folios := u.JSON("doc", "show", doc).List("folios")
	expect.SameText(t, harness.Column(folios, "id"), []string{doc + ".0", data, module})
	expect.SameText(t, harness.Column(folios, "guide"), []string{"Be brief.", "", "Aim high."})
}

func TestCLIProposals(t *testing.T) {
	u, _ := clitest.Start(t)
	doc := u.ID("doc", "import", contractText)
	payment := u.ID("doc", "find", doc, "within 30 days")
	text := u.JSON("doc", "find", doc, "within 30 days").Str("text")

	sly := u.ID("proposal", "file", payment, "--text", text+" +} unchanged {+")
	expect.Contains(t, u.Run("proposal", "show", doc, sly), `+\} unchanged {\+`)
	u.ID("proposal", "reject", doc, sly, "--reason", "No.")
	expect.Contains(t, u.Run("proposal", "show", doc, sly), "rejected", "No.")
	expect.Contains(t, u.Fails("proposal", "accept", doc, sly), "proposal_decided")
	expect.Contains(t, u.Fails("proposal", "file", payment, "--text", "x", "--anchor", u.ID("doc", "find", doc, "in arrears")), "out_of_scope")

	longer := u.Typing(strings.Replace(text, "30", "45", 1)+"\n").ID("proposal", "file", payment, "--text-file", "-", "--memo", "Our usual terms.")
	expect.Contains(t, u.Run("proposal", "show", doc, longer), "within [-30-]{+45+} days.\n", "Our usual terms.")
	pending := u.Run("proposal", "list", doc, "--state", "pending")
	expect.Contains(t, pending, longer)
	expect.Lacks(t, pending, sly)
	u.ID("proposal", "accept", doc, longer)
	expect.SameText(t, u.Run("doc", "export", doc), strings.Replace(harness.Read(t, contractText), "30 days", "45 days", 1))

	long := strings.Repeat("long ", 50)
	data := u.ID("doc", "insert", "--after", payment, "--kind", "data", "--fields", `{"same":1,"days":30,"gone":true}`)
	fields := u.ID("proposal", "file", data, "--fields", `{"days":45,"same":1,"new":"`+long+`"}`)
	expect.Contains(t, u.Run("proposal", "show", doc, fields), "replace  days   30      45", "delete   gone   true", long, `order: ["days" "same" "new"]`)

	module := u.JSON("doc", "find", doc, "within 45 days").Str("parent_id")
	insert := u.ID("proposal", "file", module, "--change", harness.TempFile(t, "change.json", `{"op":"insert","kind":"module","name":"Audit","guide":"Obey.",
		"children":[{"kind":"module"},{"kind":"content","text":"Yearly."},{"kind":"data","fields":{"fee":0}}]}`))
	expect.Contains(t, u.Run("proposal", "show", doc, insert), module, "{+Audit+}", "guide: {+Obey.+}", "\n    new module\n", "{+Yearly.+}", `"fee": {+0+}`)
}

func TestCLIBuildouts(t *testing.T) {
	u, admin := clitest.Start(t)
	id := u.ID("buildout", "create", bundleText)
	second := u.JSON("buildout", "version", id, bundleText)
	expect.SameText(t, u.Typing(harness.Read(t, bundleText)).ID("buildout", "version", id, "-"), 3)
	renamed := strings.Replace(admin.Get("/buildouts/"+id+"/versions/2").At("bundle").String(), "sales-followup", "renamed", 1)
	u.ID("buildout", "revise", id, "2", harness.TempFile(t, "bundle.json", renamed))
	expect.Contains(t, u.Run("buildout", "show", id, "2"), "renamed", "planning", "sales.send_followup")
	expect.Lacks(t, u.Run("buildout", "show", id, "2", "--as-of", second.Str("position")), "renamed")
	expect.SameText(t, u.Run("board"), u.Run("buildout", "list"))
	expect.SameText(t, len(harness.Lines(u.Run("board", "--stage", "planning", "--buildout", id))), 4)
	expect.SameText(t, u.JSON("board", "--stage", "qa").At("items"), "[]")
	expect.Contains(t, u.Typing("name: x\nbody: {steps: [{id: a, type: magic}]}").Fails("buildout", "create", "-"), "\n  body.steps[0].type: ")
}

func TestCLIEventsListFollowsPages(t *testing.T) {
	u, admin := clitest.Start(t)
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
	all, listed := admin.All("/events"), u.JSON("events", "list")
	expect.SameText(t, listed.List("items"), all)
	last := all[len(all)-1]
	expect.SameText(t, listed.Str("position"), last.Str("position"))
	expect.SameText(t, len(harness.Lines(u.Run("events", "list"))), 1+len(all))
	expect.SameText(t, u.JSON("events", "list", "--limit", "1001").List("items"), all[:1001])
	expect.SameText(t, u.JSON("events", "list", "--from", all[2].Str("position"), "--to", all[4].Str("position")).List("items"), all[2:5])
	expect.SameText(t, len(u.JSON("events", "list", "--type", "person.created", "--actor", last.Str("actor.id")).List("items")), 1050)
	for flag, field := range map[string]string{"--stream": "stream", "--correlation": "correlation_id"} {
		expect.SameText(t, u.JSON("events", "list", flag, last.Str(field)).List("items"), all[len(all)-1:])
	}
	expect.Contains(t, u.Run("events", "show", last.ID()), "person.created", last.Str("stream"), `"name": "P"`)
}

func TestCLITailOutlastsRestarts(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	node := d.Start(t)
	u := clitest.User{T: t, URL: node.URL, Token: node.Admin().Token}
	tail := u.Launch("events", "tail", "--json").Following()
	var want []string
	write := func(n *harness.Node) {
		want = append(want, n.Admin().Post("/people", harness.Obj{"name": "P"}).Str("position"))
	}
	for _, end := range []func(*harness.Node){(*harness.Node).Stop, (*harness.Node).Kill} {
		end(node)
		elsewhere := d.Start(t) // on a port where the tail cannot see it
		write(elsewhere)
		elsewhere.Stop()
		node = d.Start(t, "--listen", strings.TrimPrefix(u.URL, "http://"))
		write(node)
		harness.Eventually(t, "the tail has caught up", func() bool { return strings.Contains(tail.Stdout(), want[len(want)-1]) })
	}
	if err := tail.Cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	expect.SameText(t, clitest.Positions(t, tail.Exits(0).Stdout()), want)
}

func TestCLITailEnds(t *testing.T) {
	u, admin := clitest.Start(t)
	first := harness.Column(admin.All("/events")[:3], "position")
	expect.SameText(t, clitest.Positions(t, u.Run("events", "tail", "--after", "0", "--count", "3", "--json")), first)
	id := u.ID("buildout", "create", bundleText)
	board := u.Run("events", "tail", "--after", "0", "--topics", "board", "--count", "1")
	expect.Contains(t, board, "POSITION", "buildout-"+id)
	expect.SameText(t, len(harness.Lines(board)), 2)

	expect.Contains(t, u.Fails("events", "tail", "--topics", "gossip"), "topics", "gossip")
	expect.Contains(t, u.As("wrong").Fails("events", "tail"), "unauthenticated")
	token := u.JSON("token", "create")
	tail := u.As(token.Str("token")).Launch("events", "tail").Following()
	u.ID("token", "revoke", token.ID())
	expect.Contains(t, tail.Exits(1).Stderr(), "access ended")
}

func TestCLITailResumesWhenTold(t *testing.T) {
	t.Parallel()
	u := mockServer(t, func(w http.ResponseWriter, r *http.Request) {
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
	expect.SameText(t, clitest.Positions(t, u.Run("events", "tail", "--after", "0", "--count", "3", "--json")), "[01 011 0111]")
}

func TestCLIProjections(t *testing.T) {
	u, admin := clitest.Start(t)
	expect.Contains(t, u.Run("projection", "list"), "roster", "threads", "board", "live")
	expect.Contains(t, u.Fails("projection", "rebuild"), "--all")
	before := admin.Get("/projections").List("items")
	expect.Contains(t, u.Fails("projection", "rebuild", "roster", "nothing"), `"nothing"`)
	for i, status := range u.JSON("projection", "rebuild", "--all").List("items") {
		expect.SameText(t, status.Str("state"), "live")
		expect.SameText(t, status.Int("generation"), before[i].Int("generation")+1)
	}
	two := u.Launch("projection", "rebuild", "roster", "board").Exits(0)
	expect.SameText(t, slices.Sorted(slices.Values(harness.Lines(two.Stdout()))), "[board roster]")
	expect.Contains(t, two.Stderr(), "100%")
	expect.SameText(t, u.Launch("projection", "rebuild", "threads", "--no-wait").Exits(0).Stderr(), "")

	broken := mockServer(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name":"board","state":"rebuilding","items":[{"name":"board","state":"failed","error":"event 7 is unreadable"}]}`)
	})
	expect.Contains(t, broken.Fails("projection", "rebuild", "board"), "board failed: event 7 is unreadable")
}

func TestCLIErrors(t *testing.T) {
	u, _ := clitest.Start(t)
	for want, args := range map[string][]string{
		"\n  visibility: ":      {"bot", "create", "--name", "", "--title", "T", "--role", "R", "--visibility", "loud"},
		"role-file":             {"bot", "create", "--name", "N", "--title", "T"},
		"not UTF-8":             {"bot", "edit", "x", "--role-file", harness.TempFile(t, "latin1", "caf\xe9 noir")},
		"no such coworker":      {"bot", "show", "a b?c#d%"},
		"is not an id":          {"bot", "retire", "x/grants"},
		"BOT is missing":        {"bot", "show"},
		"BOT is empty":          {"bot", "show", ""},
		"one argument too many": {"bot", "list", "all"},
		`"frob" for "docket bo`: {"bot", "frob"},
		`"tcsh"`:                {"completion", "tcsh"},
		"no such file":          {"doc", "import", filepath.Join(t.TempDir(), "absent.md")},
		"larger than 4 MiB":     {"doc", "import", harness.TempFile(t, "big.md", strings.Repeat("x", 4<<20+1))},
		"not a folio's id":      {"doc", "remove", "x"},
		"--fields: ":            {"doc", "edit", "x.1", "--fields", "{"},
		"were all set":          {"doc", "edit", "x.1", "--fields", "{}", "--text", "t"},
		"only once":             {"doc", "insert", "--after", "x.1", "--kind", "module", "--guide-file", "-", "--children-file", "-"},
		"--limit":               {"events", "list", "--limit", "-1"},
		"must look like":        {"me", "--url", strings.TrimPrefix(u.URL, "http://")},
	} {
		expect.Contains(t, u.Fails(args...), want)
	}
	expect.Contains(t, u.As("").Fails("me"), "DOCKET_TOKEN", "admin.token")
	expect.Lacks(t, u.Run("bot", "create", "--help")+u.Run("bot")+u.Run("--help"), u.Token)
	expect.Contains(t, mockServer(t, http.NotFound).Fails("me"), "404", "Check that Docket is running")

	gone := harness.SQLite(t).Start(t)
	gone.Stop()
	u.URL = gone.URL
	expect.Contains(t, u.Fails("bot", "list"), gone.URL, "docket serve")
	expect.Contains(t, u.Fails("events", "tail"), gone.URL, "docket serve")
	expect.SameText(t, u.Run("__complete", "bot", "show", ""), ":4\n")
}

func TestCLIRetries(t *testing.T) {
	t.Parallel()
	keys := make(chan string, 10)
	u := mockServer(t, func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Idempotency-Key")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader([]int{429, 503, 201}[len(keys)-1])
		fmt.Fprint(w, `{"id":"made"}`)
	})
	began := time.Now()
	expect.SameText(t, u.ID("person", "create", "--name", "Ada"), "made")
	if first := <-keys; first == "" || <-keys != first || <-keys != first || time.Since(began) < 2*time.Second {
		t.Error("want three attempts under one key, a second apart")
	}
	busy := mockServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"detail":"Slow down."}`)
	})
	expect.Contains(t, busy.Fails("me"), "Slow down.")
}

func TestCLIKeepsTextHarmless(t *testing.T) {
	u, _ := clitest.Start(t)
	const nasty = "a\x1b[2Jb\u009bc\u202ed\U000e0041\re\tf\nID: forged"
	doc := u.ID("doc", "create", "--title", "T")
	block := u.ID("doc", "insert", "--parent", doc+".0", "--kind", "content", "--text", nasty)
	u.ID("doc", "comment", block, nasty)
	proposal := u.ID("proposal", "file", block, "--text", nasty+"\x07", "--memo", nasty)
	bot := u.ID("bot", "create", "--name", "N", "--title", "T", "--role", nasty)
	for _, out := range []string{
		u.Run("doc", "show", doc), u.Run("doc", "thread", doc), u.Run("doc", "thread", doc, "--json"), u.Run("bot", "show", bot),
		u.Run("proposal", "list", doc), u.Run("proposal", "show", doc, proposal), u.Fails("doc", "find", doc, "zebra"),
		u.Run("__complete", "doc", "remove", doc+"."), u.Run("events", "list", "--json"),
	} {
		expect.Contains(t, out, "[2Jb")
		expect.Lacks(t, out, "\x1b", "\u009b", "\u202e", "\U000e0041", "\r", "\x07", "\nID: forged")
	}
	thread := u.Run("doc", "thread", doc)
	expect.Contains(t, thread, `a\x1b[2Jb\u009bc\u202ed\U000e0041\re\tf\nID: forged`)
	expect.SameText(t, len(harness.Lines(thread)), 3)
	expect.Contains(t, u.Run("proposal", "show", doc, proposal), `{+\a+}`)
	expect.SameText(t, u.JSON("doc", "thread", doc).Str("items.0.text"), nasty)
	expect.Contains(t, u.Run("doc", "export", doc), "\x1b[2J")
}

func TestCLICompletion(t *testing.T) {
	u, _ := clitest.Start(t)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		expect.Contains(t, u.As("").Run("completion", shell), "__complete")
	}
	bot, doc := u.ID("bot", "create", "--name", "Quill", "--title", "T", "--role", "R"), u.ID("doc", "import", contractText)
	block, buildout := u.ID("doc", "find", doc, "in arrears"), u.ID("buildout", "create", bundleText)
	proposal, ws := u.ID("proposal", "file", block, "--text", "x", "--memo", "Why"), u.JSON("workspace", "list").Str("items.0.id")
	u.ID("bot", "grant", bot, "folio", block)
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
		expect.Contains(t, u.Run(strings.Split("__complete "+line, " ")...), want)
	}
	expect.SameText(t, u.As("").Run("__complete", "bot", "show", ""), ":4\n")
	stuck := mockServer(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	expect.SameText(t, stuck.Run("__complete", "bot", "show", ""), ":4\n")
}
