package event

// A Topic is a part of the log that the live feed can follow.
type Topic string

// The topics that are not about one resource. Every event is on AllTopic, and one with NoTopic is on no other.
const (
	NoTopic        Topic = ""
	AllTopic       Topic = "all"
	RosterTopic    Topic = "roster"
	BoardTopic     Topic = "board"
	JobsTopic      Topic = "jobs"
	ApprovalsTopic Topic = "approvals"
	ProposalsTopic Topic = "proposals"
	SettingsTopic  Topic = "settings"
)

// On puts all of a category's streams on one topic.
func On(t Topic) func(id string) Topic { return func(string) Topic { return t } }

// OnItsOwn gives each of a category's streams a topic, such as document:ID.
func OnItsOwn(kind string) func(id string) Topic {
	return func(id string) Topic { return Topic(kind + ":" + id) }
}
