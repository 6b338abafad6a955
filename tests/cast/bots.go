package cast

import (
	"docket/tests/harness"
)

func BotProfile(visibility string) harness.Obj {
	return harness.Obj{"name": "Scout", "title": "Researcher", "role_description": "Finds sources.", "visibility": visibility}
}

func NamedBot(name string) harness.Obj {
	return harness.Obj{"name": name, "title": "Tester", "role_description": "You test."}
}

func RemoteBot(by Actor, endpoint string) string {
	profile := BotProfile("private")
	profile["endpoint"] = endpoint
	return by.Post("/bots", profile).ID()
}
