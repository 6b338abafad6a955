package live

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/eventstore"
)

// A Subscription says what a socket wants.
type Subscription struct {
	Topics string              `query:"topics" doc:"Comma-separated: all, roster, board, document:ID. By default, all."`
	After  eventstore.Position `query:"after" doc:"Start after this position, or at the start with 0. By default, now."`
}

// A topic is a part of the log. An event is on at most one, apart from all.
type topic string

const (
	allTopic    topic = "all"
	rosterTopic topic = "roster"
	boardTopic  topic = "board"

	maxTopics = 200
)

var (
	namedTopics    = []topic{allTopic, rosterTopic, boardTopic, "jobs", "approvals"}
	resourceTopics = []string{folio.Documents.Name, "conversation"}
)

func parseTopics(list string) (topics []topic, err error) {
	for name := range strings.SplitSeq(cmp.Or(list, string(allTopic)), ",") {
		name = strings.TrimSpace(name)
		kind, id, _ := strings.Cut(name, ":")
		if !slices.Contains(namedTopics, topic(name)) && (id == "" || !slices.Contains(resourceTopics, kind)) {
			return nil, fault.InField("topics", "has %.60q; use all, roster, board or document:ID, with commas between", name)
		}
		if topics = append(topics, topic(name)); len(topics) > maxTopics {
			return nil, fault.InField("topics", "has more than %d; use all", maxTopics)
		}
	}
	return topics, nil
}

func topicOf(e *eventstore.Event) topic {
	switch category, id := e.Subject(); {
	case category == roster.Bots.Name, category == roster.Skills.Name:
		return rosterTopic
	case category == buildout.Buildouts.Name && e.Type != event.Noted{}.EventType():
		return boardTopic
	case category == folio.Documents.Name:
		return topic(category + ":" + id)
	}
	return allTopic
}
