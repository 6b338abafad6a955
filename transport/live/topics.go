package live

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
)

// A Subscription says what a socket wants.
type Subscription struct {
	Topics string              `query:"topics" doc:"Comma-separated: all, roster, board, jobs, approvals, proposals, settings, document:ID, conversation:ID. By default, all."`
	After  eventstore.Position `query:"after" doc:"Start after this position, or at the start with 0. By default, now."`
}

const maxTopics = 200

// NamedTopics are those that are not about one resource.
var NamedTopics = []string{
	string(event.AllTopic), string(event.RosterTopic), string(event.BoardTopic), string(event.JobsTopic),
	string(event.ApprovalsTopic), string(event.ProposalsTopic), string(event.SettingsTopic),
}

var resourceTopics = []string{folio.Documents.Name, run.Conversations.Name}

// TopicChoices lists every form of topic, for a person.
var TopicChoices = strings.Join(NamedTopics, ", ") + ", " + strings.Join(resourceTopics, ":ID, ") + ":ID"

func parseTopics(list string) (topics []event.Topic, err error) {
	for name := range strings.SplitSeq(cmp.Or(list, string(event.AllTopic)), ",") {
		name = strings.TrimSpace(name)
		kind, id, _ := strings.Cut(name, ":")
		if !slices.Contains(NamedTopics, name) && (id == "" || !slices.Contains(resourceTopics, kind)) {
			return nil, fault.InField("topics", "has %.60q; use any of %s, with commas between", name, TopicChoices)
		}
		if topics = append(topics, event.Topic(name)); len(topics) > maxTopics {
			return nil, fault.InField("topics", "has more than %d; use all", maxTopics)
		}
	}
	return topics, nil
}

// topicsOf returns the topics that an event is on, besides all.
func topicsOf(e *eventstore.Event) (topics [2]event.Topic) {
	name, id := e.Subject()
	if category, known := projections.CategoryNamed(name); known {
		topics = category.Topics(id, e.Type)
	}
	if topics[0] == event.BoardTopic && e.Type == (event.Noted{}).EventType() {
		topics[0] = event.NoTopic // each of the board's events brings a card, and this one is about no version
	}
	return topics
}
