package keptlogs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
)

// A keptLog is a folder of testdata/logs: an export that some release made, and what that release answered.
type keptLog string

// What its folder holds.
const (
	keptExport   = "log.jsonl"
	keptKey      = "docket.pub"
	keptQueries  = "queries.jsonl"
	keptCommands = "commands.jsonl"
	// The package replaces the built-in coworkers and skill, so that rewording those changes no kept answer.
	keptPackage = "package"
)

// keptAdminToken is the first admin's in every kept log, and opens nothing else.
const keptAdminToken = "an-example-token-for-the-kept-logs"

func keptLogNamed(name string) keptLog {
	return keptLog(harness.Root("tests", "testdata", "logs", name))
}

func keptLogs(t *testing.T) (logs []keptLog) {
	t.Helper()
	folders, err := os.ReadDir(string(keptLogNamed("")))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if folder.IsDir() {
			logs = append(logs, keptLogNamed(folder.Name()))
		}
	}
	return logs
}

func (l keptLog) name() string { return filepath.Base(string(l)) }

func (l keptLog) file(name string) string { return filepath.Join(string(l), name) }

// A keptEvent is a line of an export.
type keptEvent struct {
	ID, Type, Stream string
	Schema           int
	Data             json.RawMessage
}

func (l keptLog) events(t *testing.T) []keptEvent {
	t.Helper()
	lines := jsonLines[keptEvent](t, l.file(keptExport))
	return lines[:len(lines)-1] // the last is the checkpoint
}

func categoryOf(stream string) string {
	category, _, _ := strings.Cut(stream, "-")
	return category
}

// An exchange is a request, and the answer that each of some people got.
type exchange struct {
	As     []string `json:"as"` // their names
	Method string   `json:"method"`
	Path   string   `json:"path"`
	Key    string   `json:"idempotency_key,omitempty"`
	Body   any      `json:"body,omitempty"`
	Stream string   `json:"stream,omitempty"` // the one that a command must fold
	Status int      `json:"status"`
	Answer any      `json:"answer"`
}

func (x exchange) send(by *harness.Client) harness.Reply {
	by.T.Helper()
	if x.Key != "" {
		return by.Do(x.Method, x.Path, x.Body, "Idempotency-Key", x.Key)
	}
	return by.Do(x.Method, x.Path, x.Body)
}

// answerIn returns a reply's JSON or, if it has none, its text.
func answerIn(reply harness.Reply) any {
	if reply.Value == nil {
		return reply.Text
	}
	return reply.Value
}

func jsonLines[T any](t *testing.T, path string) (values []T) {
	t.Helper()
	for line := range strings.Lines(harness.Read(t, path)) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%s:%d: %v", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values
}
