package live

import (
	"strings"
	"testing"

	"docket/domain/event"
	"docket/eventstore"
	"docket/projections"
)

func TestEveryEventIsOnTheTopicsOfItsStreamAndItsFamily(t *testing.T) {
	t.Parallel()
	ofStreams := map[string]event.Topic{
		"deployment": "settings", "person": "settings", "token": "settings", "workspace": "settings", "project": "settings", "connector": "settings",
		"secrets": "settings", "models": "settings", "erasure": "settings", "holds": "settings", "retention": "settings", "restore": "settings",
		"bot": "roster", "skill": "roster", "buildout": "board", "job": "jobs", "host": "jobs",
		"document": "document:a_1", "conversation": "conversation:a_1", "run": "conversation:a",
	}
	ofFamilies := map[string]event.Topic{"approval": "approvals", "proposal": "proposals"}
	for _, category := range projections.Categories {
		for e := range category.Events() {
			family, _, _ := strings.Cut(e.EventType(), ".")
			want := [2]event.Topic{ofStreams[category.Name], ofFamilies[family]}
			if _, noted := e.(event.Noted); noted && category.Name == "buildout" {
				want[0] = ""
			}
			if got := topicsOf(&eventstore.Event{Stream: category.Stream("a_1"), Type: e.EventType()}); got != want {
				t.Errorf("%s in a %s's stream is on %q, want %q", e.EventType(), category.Name, got, want)
			}
		}
	}
	if got := topicsOf(&eventstore.Event{Stream: "later-1", Type: "later.made"}); got != [2]event.Topic{} {
		t.Errorf("an event of an unknown category is on %q", got)
	}
}
