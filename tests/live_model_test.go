//go:build live

package tests

import (
	"os"
	"testing"
	"time"

	"docket/tests/harness"
)

// talkLive starts a node on the model that the environment names.
func talkLive(t *testing.T) actor {
	t.Helper()
	if os.Getenv("DOCKET_MODEL_URL") == "" || os.Getenv("DOCKET_MODEL") == "" {
		t.Fatal("set DOCKET_MODEL_URL (ending in /v1) and DOCKET_MODEL, and DOCKET_MODEL_KEY if the server needs one")
	}
	talkPatience = 11 * time.Minute // a run's own time limit comes first, and says more
	d := harness.SQLite(t)
	for _, name := range []string{"DOCKET_MODEL_URL", "DOCKET_MODEL", "DOCKET_MODEL_KEY"} {
		d.Env = append(d.Env, name+"="+os.Getenv(name))
	}
	return actor{Client: d.Start(t).Admin()}
}

func TestARealModelConductsTheInterview(t *testing.T) {
	talkInterviewStory(t, talkLive(t))
}

func TestARealModelDraftsAsGoldie(t *testing.T) {
	by := talkLive(t)
	contract := harness.Markdown(harness.Read(t, harness.Root(exampleContract)))
	talkGoldieStory(t, by, "/documents/"+by.Post("/documents", contract).ID())
}
