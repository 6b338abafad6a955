//go:build live

package realmodel

import (
	"os"
	"testing"
	"time"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// startOnRealModel starts a node on the model that the environment names.
func startOnRealModel(t *testing.T) cast.Actor {
	t.Helper()
	if os.Getenv("DOCKET_MODEL_URL") == "" || os.Getenv("DOCKET_MODEL") == "" {
		t.Fatal("set DOCKET_MODEL_URL (ending in /v1) and DOCKET_MODEL, and DOCKET_MODEL_KEY if the server needs one")
	}
	runtest.Patience = 11 * time.Minute // a run's own time limit comes first, and says more
	d := harness.SQLite(t)
	for _, name := range []string{"DOCKET_MODEL_URL", "DOCKET_MODEL", "DOCKET_MODEL_KEY"} {
		d.Env = append(d.Env, name+"="+os.Getenv(name))
	}
	return cast.Actor{Client: d.Start(t).Admin()}
}

func TestARealModelConductsTheInterview(t *testing.T) {
	runtest.InterviewStory(t, startOnRealModel(t))
}

func TestARealModelDraftsAsGoldie(t *testing.T) {
	by := startOnRealModel(t)
	contract := harness.Markdown(harness.Read(t, harness.Root(harness.ExampleContract)))
	doctest.GoldieStory(t, by, "/documents/"+by.Post("/documents", contract).ID())
}
