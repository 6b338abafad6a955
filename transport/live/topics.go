package live

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
)

// A Subscription says what a socket wants.
type Subscription struct {
	Topics string              `query:"topics" doc:"Comma-separated: all, roster, board, jobs, approvals, proposals, settings, document:ID, conversation:ID. By default, all."`
	After  eventstore.Position `query:"after" doc:"Start after this position, or at the start with 0. By default, now."`
}

// A topic is a part of the log.
type topic string

const (
	allTopic       topic = "all"
	rosterTopic    topic = "roster"
	boardTopic     topic = "board"
	jobsTopic      topic = "jobs"
	approvalsTopic topic = "approvals"
	settingsTopic  topic = "settings"
	proposalsTopic topic = "proposals"

	maxTopics = 200
)

// NamedTopics are those that are not about one resource.
var NamedTopics = []string{
	string(allTopic), string(rosterTopic), string(boardTopic), string(jobsTopic), string(approvalsTopic), string(proposalsTopic), string(settingsTopic),
}

var resourceTopics = []string{folio.Documents.Name, run.Conversations.Name}

// TopicChoices lists every form of topic, for a person.
var TopicChoices = strings.Join(NamedTopics, ", ") + ", " + strings.Join(resourceTopics, ":ID, ") + ":ID"

func parseTopics(list string) (topics []topic, err error) {
	for name := range strings.SplitSeq(cmp.Or(list, string(allTopic)), ",") {
		name = strings.TrimSpace(name)
		kind, id, _ := strings.Cut(name, ":")
		if !slices.Contains(NamedTopics, name) && (id == "" || !slices.Contains(resourceTopics, kind)) {
			return nil, fault.InField("topics", "has %.60q; use any of %s, with commas between", name, TopicChoices)
		}
		if topics = append(topics, topic(name)); len(topics) > maxTopics {
			return nil, fault.InField("topics", "has more than %d; use all", maxTopics)
		}
	}
	return topics, nil
}

// topicsOf returns the topics that an event is on, besides all.
func topicsOf(e *eventstore.Event) (topics [2]topic) {
	switch category, id := e.Subject(); category {
	case roster.Bots.Name, roster.Skills.Name:
		topics[0] = rosterTopic
	case buildout.Buildouts.Name:
		if e.Type != (event.Noted{}).EventType() {
			topics[0] = boardTopic
		}
	case folio.Documents.Name, run.Conversations.Name:
		topics[0] = topic(category + ":" + id)
	case run.Runs.Name:
		topics[0] = topic(run.Conversations.Name + ":" + run.ID(id).Thread())
	case lane.Jobs.Name, lane.Hosts.Name:
		topics[0] = jobsTopic
	case access.Deployments.Name, access.People.Name, access.Tokens.Name, access.Workspaces.Name, access.Projects.Name, tool.Connectors.Name:
		topics[0] = settingsTopic
	}
	switch subject, _, _ := strings.Cut(e.Type, "."); subject {
	case "approval":
		topics[1] = approvalsTopic
	case "proposal":
		topics[1] = proposalsTopic
	}
	return topics
}
