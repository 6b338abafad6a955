package cast

import (
	"docket/tests/harness"
)

// BotProfile returns the body that creates a coworker with some visibility.
func BotProfile(visibility string) harness.Obj {
	return harness.Obj{"name": "Scout", "title": "Researcher", "role_description": "Finds sources.", "visibility": visibility}
}

// NamedProfile returns the body that creates a coworker with some name.
func NamedProfile(name string) harness.Obj {
	return harness.Obj{"name": name, "title": "Tester", "role_description": "You test."}
}

// NewRemoteBot creates a coworker that answers from an endpoint, and returns its id.
func NewRemoteBot(by Actor, endpoint string) string {
	profile := BotProfile("private")
	profile["endpoint"] = endpoint
	return by.Post("/bots", profile).ID()
}
