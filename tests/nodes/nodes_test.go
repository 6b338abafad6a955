package nodes

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
)

// countSessions counts the nodes' sessions that meet a condition on pg_stat_activity.
func countSessions(t *testing.T, c harness.Cluster, condition string) int {
	t.Helper()
	return pgtest.Count(t, c.Direct, `SELECT count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND application_name = 'docket' AND `+condition)
}

// holdLock takes a lock that nodes will wait for.
func holdLock(t *testing.T, c harness.Cluster, lock string) (release func()) {
	t.Helper()
	conn := pgtest.Connect(t, c.Direct)
	if _, err := conn.Exec(t.Context(), `BEGIN; `+lock); err != nil {
		t.Fatal(err)
	}
	return func() { _ = conn.Close(context.Background()) }
}

func TestNodesActAsOne(t *testing.T) {
	harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
		a, b := c.StartPair(t)
		nodes := []*harness.Client{a, b}
		t.Run("a command is seen by the next query and by websockets", func(t *testing.T) { seenElsewhere(t, nodes) })
		t.Run("a revoked token fails at once", func(t *testing.T) { revokedEverywhere(t, nodes) })
		t.Run("a retry has no second effect", func(t *testing.T) { retriedElsewhere(t, nodes) })
		t.Run("a hot stream starves neither", func(t *testing.T) { sharedFairly(t, nodes) })
	})
}

// within returns clients that report to a subtest.
func within(t *testing.T, nodes []*harness.Client) (a, b *harness.Client) {
	return &harness.Client{T: t, URL: nodes[0].URL, Token: nodes[0].Token}, &harness.Client{T: t, URL: nodes[1].URL, Token: nodes[1].Token}
}

func seenElsewhere(t *testing.T, nodes []*harness.Client) {
	a, b := within(t, nodes)
	bot := "/bots/" + a.Post("/bots", cast.NamedProfile("First")).ID()
	feeds := []*harness.Feed{a.Live(""), b.Live("")}
	var positions []string
	for i := range 30 {
		name := fmt.Sprint("Name ", i)
		positions = append(positions, a.Do(http.MethodPatch, bot, harness.Obj{"name": name}).OK().Str("position"))
		expect.Equal(t, "the name", b.Get(bot).Str("name"), name)
		a, b = b, a
	}
	// No query prompts the other node to look for this one. Behind PgBouncer no notification does either.
	positions = append(positions, a.Post("/bots", cast.NamedProfile("Last")).Str("position"))
	for _, feed := range feeds {
		expect.List(t, "the feed", harness.Column(feed.Until(positions[len(positions)-1]), "position"), positions...)
	}
}

func revokedEverywhere(t *testing.T, nodes []*harness.Client) {
	a, b := within(t, nodes)
	for range 4 {
		issued := a.Post("/people/"+a.Get("/me").ID()+"/tokens", nil)
		holder := &harness.Client{T: t, URL: b.URL, Token: issued.Str("token")}
		holder.Get("/me")
		feed := holder.Live("")
		a.Do(http.MethodDelete, "/tokens/"+issued.ID(), nil).OK()
		holder.Do(http.MethodPost, "/bots", cast.NamedProfile("Late")).Problem(http.StatusUnauthorized, "unauthenticated")
		holder.Do(http.MethodGet, "/me", nil).Problem(http.StatusUnauthorized, "unauthenticated")
		_, code := feed.Closed()
		expect.Equal(t, "the close code", code, 4401)
		a, b = b, a
	}
}

func retriedElsewhere(t *testing.T, nodes []*harness.Client) {
	a, b := within(t, nodes)
	before := len(a.All("/events"))
	made := a.Post("/bots", cast.NamedProfile("Once"), "Idempotency-Key", "make")
	expect.Equal(t, "the retry", b.Post("/bots", cast.NamedProfile("Once"), "Idempotency-Key", "make").Text, made.Text)
	b.Do(http.MethodPost, "/bots", cast.NamedProfile("Other"), "Idempotency-Key", "make").Problem(http.StatusUnprocessableEntity, "idempotency_key_reused")

	bot := "/bots/" + made.ID() // both nodes now have it cached
	renamed := a.Do(http.MethodPatch, bot, harness.Obj{"name": "Early"}, "Idempotency-Key", "rename").OK()
	a.Do(http.MethodPatch, bot, harness.Obj{"name": "Later"}).OK()
	expect.Equal(t, "the late retry", b.Do(http.MethodPatch, bot, harness.Obj{"name": "Early"}, "Idempotency-Key", "rename").Text, renamed.Text)
	expect.Equal(t, "the name", b.Get(bot).Str("name"), "Later")

	const races = 10
	for i := range races {
		var racing sync.WaitGroup
		var answers [2]harness.Reply
		for n, node := range []*harness.Client{a, b} {
			racing.Go(func() {
				answers[n], _ = node.Succeeds(http.MethodPost, "/bots", cast.NamedProfile("Raced"), "Idempotency-Key", fmt.Sprint(i))
			})
		}
		racing.Wait()
		expect.Equal(t, "the simultaneous retry", answers[1].Text, answers[0].Text)
	}
	expect.Equal(t, "new events", len(b.All("/events"))-before, 3+races)
}

// One node's queue on the stream never empties, and the other's commands must still get through.
func sharedFairly(t *testing.T, nodes []*harness.Client) {
	a, b := within(t, nodes)
	l := doctest.NewLease(cast.Actor{Client: a})
	var acked atomic.Int64
	comment := func(node *harness.Client) bool {
		_, ok := node.Succeeds(http.MethodPost, l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Mine."})
		acked.Add(1)
		return ok
	}
	for _, turn := range [][2]*harness.Client{{a, b}, {b, a}} {
		crowded := acked.Load() + 20
		stop := harness.InBackground(t, 8, func() bool { return comment(turn[0]) })
		harness.Eventually(t, "the stream is hot", func() bool { return acked.Load() >= crowded || t.Failed() })
		for range 5 {
			comment(turn[1])
		}
		stop()
	}
	expect.Equal(t, "comments", len(b.All(l.Path+"/thread")), int(acked.Load()))
}

func TestNodesThatStartTogetherFoundTheDeploymentOnce(t *testing.T) {
	t.Parallel()
	const chosen = "a-token-that-the-operator-chose"
	for name, start := range map[string]struct{ ownFolders, chosenToken bool }{
		"one folder": {false, false}, "own folders": {true, false}, "one folder and a token": {false, true}, "own folders and a token": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
				var tokens []string
				if start.chosenToken {
					c.Env, tokens = []string{"DOCKET_ADMIN_TOKEN=" + chosen}, []string{chosen}
				}
				var nodes []*harness.Node
				for i := range 3 {
					folder := "shared"
					if start.ownFolders {
						folder = fmt.Sprint(i)
					}
					nodes = append(nodes, c.Launch(t, "--data", filepath.Join(c.Data, folder)))
				}
				for _, node := range nodes {
					harness.AwaitReady(t, node.Await().As(""))
				}
				files, _ := filepath.Glob(filepath.Join(c.Data, "*", "admin.token"))
				for _, file := range files {
					tokens = append(tokens, strings.TrimSpace(harness.Read(t, file)))
				}
				if len(tokens) != 1 {
					t.Fatalf("want one admin token, got %d", len(tokens))
				}
				for _, node := range nodes {
					for list, want := range map[string]int{"/people": 1, "/tokens": 2, "/workspaces": 1, "/projects": 1} { // one token is the sign-in link
						expect.Equal(t, list, len(node.As(tokens[0]).All(list)), want)
					}
				}
				expect.Equal(t, "events that were stored twice", pgtest.Count(t, c.Direct,
					`SELECT count(*) - count(DISTINCT (stream, type, data)) FROM docket_events`), 0)
			})
		})
	}
}

func TestEachEventIsProjectedOnceWhileNodesWriteRebuildAndDie(t *testing.T) {
	harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
		doomed, other, survivor := c.Launch(t), c.Launch(t), c.Launch(t)
		a, b, admin := doomed.Await().Admin(), other.Await().Admin(), survivor.Await().Admin()
		harness.AwaitReady(t, a, b, admin)
		// A second application could hide behind an upsert or a retry, so the database counts them.
		pgtest.Exec(t, c.Direct, `CREATE TABLE moves (name text, generation int, after text);
			CREATE FUNCTION moved() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				INSERT INTO moves VALUES (OLD.name, OLD.generation, CASE WHEN NEW.position > OLD.position THEN OLD.position END);
				RETURN NULL;
			END $$;
			CREATE TRIGGER moved AFTER UPDATE OF position ON docket_projections FOR EACH ROW EXECUTE FUNCTION moved()`)

		writers := logtest.NewCommenters(a)
		writers.Start(a)
		writers.Start(b)
		writers.Await(t, 300)
		b.Post("/projections/history/rebuild", nil)
		writers.Await(t, 100)
		doomed.Kill()
		writers.Await(t, 200)
		other.Kill()
		writers.Running.Wait()

		writers.Verify(t, admin)
		harness.AwaitLiveProjections(t, admin)
		writers.Verify(t, admin)
		expect.Equal(t, "checkpoints that went back, or moved on twice from one place", pgtest.Count(t, c.Direct,
			`SELECT count(*) - count(DISTINCT name || ' ' || generation || ' ' || after) FROM moves`), 0)
		for _, node := range []*harness.Node{doomed, other, survivor} {
			if strings.Contains(node.Log(), "projection stopped") {
				t.Errorf("a projection failed:\n%s", node.Log())
			}
		}
		expect.Equal(t, "sessions left holding a lock", pgtest.Count(t, c.Direct, `SELECT count(*) FROM pg_locks JOIN pg_stat_activity a USING (pid)
			WHERE locktype = 'advisory' AND a.datname = current_database() AND a.state = 'idle'`), 0)
	})
}

func rosterStatus(admin *harness.Client) harness.JSON {
	all := admin.Get("/projections").List("items")
	return all[slices.Index(harness.Column(all, "name"), "roster")]
}

func TestARebuildStartedOnOneNodeIsFinishedByAnother(t *testing.T) {
	harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
		starter, finisher := c.Start(t), c.Start(t)
		a, b := starter.Admin(), finisher.Admin()
		harness.AwaitReady(t, a, b)
		a.Post("/bots", cast.NamedProfile("Kept"))
		before := b.Get("/bots").Text
		// The new generation can make no progress for as long as its starter lives.
		pgtest.Exec(t, c.Direct, `ALTER TABLE docket_projections ADD CONSTRAINT held CHECK (generation = 1 OR position = '0')`)
		a.Post("/projections/roster/rebuild", nil)
		expect.Equal(t, "the roster meanwhile", b.Get("/bots").Text, before)
		starter.Kill()
		pgtest.Exec(t, c.Direct, `ALTER TABLE docket_projections DROP CONSTRAINT held`)

		harness.AwaitLiveProjections(t, b)
		expect.Equal(t, "the generation", rosterStatus(b).Int("generation"), 2)
		expect.Equal(t, "the roster", b.Get("/bots").Text, before)
		harness.Eventually(t, "the old tables are dropped", func() bool {
			return pgtest.Count(t, c.Direct, `SELECT count(*) FROM pg_tables WHERE tablename LIKE 'docket_roster_v%_g1_%'`) == 0
		})
	})
}

// The test takes a lock, lets a node queue for it, freezes the node, and then lets it have the lock.
func TestANodeFrozenWithALockHoldsUpNoOtherForLong(t *testing.T) {
	t.Parallel()
	for name, freeze := range map[string]struct {
		lock, waiter, path string
		body               any
	}{
		"the head":     {`SELECT FROM docket_head FOR UPDATE`, "docket_head", "/bots", cast.NamedProfile("Interrupted")},
		"a checkpoint": {`SELECT FROM docket_projections WHERE name = 'roster' FOR UPDATE`, "docket_projections", "/bots", cast.NamedProfile("Interrupted")},
		"the schema":   {`LOCK docket_projections IN SHARE MODE`, "SET role|INSERT INTO docket_projections", "/projections/board/rebuild", nil},
	} {
		t.Run(name, func(t *testing.T) {
			harness.OnRoutesAtOnce(t, func(t *testing.T, route string) {
				c := harness.NewCluster(t, route, pgtest.Database(t))
				frozen := c.Start(t)
				a := frozen.Admin()
				harness.AwaitLiveProjections(t, a)
				a.Get("/bots")
				release := holdLock(t, c, freeze.lock)
				var request sync.WaitGroup
				request.Go(func() { _, _ = a.Try(http.MethodPost, freeze.path, freeze.body) })
				harness.Eventually(t, "the node waits for the lock", func() bool {
					return countSessions(t, c, `wait_event_type = 'Lock' AND query ~ '`+freeze.waiter+`'`) > 0
				})
				if err := frozen.Process.Signal(syscall.SIGSTOP); err != nil {
					t.Fatal(err)
				}
				release()

				b := c.Start(t).Admin()
				b.Get("/bots/" + b.Post("/bots", cast.NamedProfile("Meanwhile")).ID())
				b.Post("/projections/board/rebuild", nil)

				if err := frozen.Process.Signal(syscall.SIGCONT); err != nil {
					t.Fatal(err)
				}
				request.Wait()
				harness.AwaitLiveProjections(t, a)
				b.Get("/bots/" + a.Post("/bots", cast.NamedProfile("Thawed")).ID())
				expect.Equal(t, "the thawed node's roster", a.Get("/bots").Text, b.Get("/bots").Text)
			})
		})
	}
}

func TestNotificationsAreFarFewerThanCommits(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	node := d.Start(t)
	writers := logtest.NewCommenters(node.Admin())
	listener := pgtest.Connect(t, d.DB)
	began := time.Now()
	if _, err := listener.Exec(t.Context(), `LISTEN docket_log`); err != nil {
		t.Fatal(err)
	}
	for range 4 {
		writers.Start(node.Admin())
	}
	writers.Await(t, 1000)
	node.Kill()
	writers.Running.Wait()

	pgtest.Exec(t, d.DB, `NOTIFY docket_log, 'end'`)
	notifications := 0
	for {
		n, err := listener.WaitForNotification(t.Context())
		if err != nil {
			t.Fatal(err)
		} else if n.Payload == "end" {
			break
		}
		notifications++
	}
	commits := pgtest.Count(t, d.DB, `SELECT count(DISTINCT xmin::text) FROM docket_events WHERE type = 'comment.added'`)
	t.Logf("%d notifications, %d commits, %d commands", notifications, commits, writers.Count.Load())
	// A slow machine only raises this bound.
	if most := min(commits, int(time.Since(began)/(20*time.Millisecond))) + 2; notifications == 0 || notifications > most {
		t.Errorf("want some notifications, and at most %d", most)
	}
}

func TestPollingAloneDeliversAndNoPooledSessionIsLeftListening(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	d.DB = pgtest.Bouncer(t, d.DB, 1)
	writer, reader := d.Start(t), d.Start(t)
	harness.Eventually(t, "the node finds out the pooler", func() bool { return strings.Contains(reader.Log(), "behind a pooler") })
	harness.AwaitReady(t, writer.Admin(), reader.Admin())
	feed := reader.Admin().Live("")
	for range 2 {
		made := writer.Admin().Post("/bots", cast.NamedProfile("Unannounced"))
		expect.Equal(t, "the event", feed.Next().Str("position"), made.Str("position"))
	}
	expect.Equal(t, "channels", pgtest.Count(t, d.DB, `SELECT count(*) FROM pg_listening_channels()`), 0)
}

func TestAKilledListenerComesBack(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, "direct", pgtest.Database(t))
	a, b := c.StartPair(t)
	feed := b.Live("")
	listening := func() bool { return countSessions(t, c, `query LIKE 'LISTEN%'`) == 2 }
	harness.Eventually(t, "both nodes listen", listening)
	pgtest.Exec(t, c.DB, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`)
	made := a.Post("/bots", cast.NamedProfile("Unheard"))
	expect.Equal(t, "the event", feed.Next().Str("position"), made.Str("position"))
	harness.Eventually(t, "both nodes listen again", listening)
}

// buildNextRelease builds a docket that differs only in the version of its roster projection.
func buildNextRelease(t *testing.T) (binary string) {
	dir, source := t.TempDir(), harness.Root("projections", "roster.go")
	raised := regexp.MustCompile(`Version: (\d+),`).ReplaceAllString(harness.Read(t, source), "Version: $1 + 1,")
	for name, content := range map[string]string{
		"roster.go": raised, "overlay.json": fmt.Sprintf(`{"Replace": {%q: %q}}`, source, filepath.Join(dir, "roster.go")),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	binary = filepath.Join(dir, "docket")
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-ldflags=-s -w", "-o", binary, "docket/cmd/docket")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, out)
	}
	return binary
}

func startRelease(t *testing.T, c harness.Cluster, binary string) (url string) {
	cmd := exec.CommandContext(t.Context(), binary, "serve", "--listen", "127.0.0.1:0", "--data", c.Data, "--db", c.DB, "--rate-limit", "0")
	cmd.Env, cmd.SysProcAttr, cmd.Stderr = harness.CleanEnv(), pgtest.DieWithParent(), t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal("the server did not start")
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "Docket is listening on "))
}

func TestTwoVersionsOfAProjectionServeSideBySide(t *testing.T) {
	next := buildNextRelease(t)
	harness.OnClusters(t, func(t *testing.T, c harness.Cluster) {
		oldNode := c.Start(t)
		old := oldNode.Admin()
		harness.AwaitReady(t, old)
		old.Post("/bots", cast.NamedProfile("Before"))
		upgraded := &harness.Client{T: t, URL: startRelease(t, c, next), Token: old.Token}
		harness.AwaitReady(t, upgraded)
		version := rosterStatus(old).Int("version")
		expect.Equal(t, "the new version", rosterStatus(upgraded).Int("version"), version+1)

		for range 5 {
			upgraded.Get("/bots/" + old.Post("/bots", cast.NamedProfile("Old")).ID())
			old.Get("/bots/" + upgraded.Post("/bots", cast.NamedProfile("New")).ID())
		}
		upgraded.Post("/projections/roster/rebuild", nil)
		harness.AwaitLiveProjections(t, upgraded)
		expect.Equal(t, "the old version's generation", rosterStatus(old).Int("generation"), 1)
		logtest.WantSameAnswers(t, logtest.Answers(old), logtest.Answers(upgraded))

		oldNode.Stop()
		upgraded.Post("/bots", cast.NamedProfile("After"))
		pgtest.Exec(t, c.Direct, `UPDATE docket_projections SET used_at = used_at - 25 * 3600 WHERE name = 'roster' AND version = $1`, version)
		harness.Eventually(t, "a version that is a day unused is dropped", func() bool {
			return pgtest.Count(t, c.Direct, `SELECT count(*) FROM pg_tables WHERE tablename LIKE $1`, fmt.Sprintf("docket_roster_v%d_%%", version)) == 0
		})
		rolledBack := c.Start(t).Admin()
		harness.AwaitReady(t, rolledBack)
		logtest.WantSameAnswers(t, logtest.Answers(upgraded), logtest.Answers(rolledBack))
	})
}
