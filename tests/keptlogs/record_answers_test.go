//go:build record

package keptlogs

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"docket/tests/cast"
	"docket/tests/harness"
)

// answered completes an exchange with as much of its answer as later releases must give.
func (s *studio) answered(x exchange, by cast.Actor) exchange {
	name := s.nameOf(by)
	reply := x.send(by.Client)
	x.As, x.Status, x.Answer = []string{name}, reply.Status, answerIn(reply)
	forget(x.Answer, "position", "next", "sequence") // positions do not survive a restore
	switch route, _, _ := strings.Cut(x.Path, "?"); {
	case reply.Status >= http.StatusBadRequest:
		keepOnly(x.Answer, "code") // the rest is wording
	case categoryOf(x.Stream) == "deployment":
		forget(x.Answer, "version") // a release that adds to the built-in package moves it
	case categoryOf(x.Stream) == "conversation":
		forget(x.Answer, "id", "run_id") // of the new turn
	case route == "/me":
		forget(x.Answer, "token_id") // each test issues its own
	case route == "/work":
		forget(x.Answer, "restored")
	case route == "/secrets":
		forget(x.Answer, "state") // an export holds no value
	case route == "/subscriptions":
		forget(x.Answer, "since", "state", "lag", "failures", "failed_event") // an export does not hold how far each has come
	case route == "/events" || strings.HasSuffix(route, "/why"):
		for _, e := range reply.List("items") {
			keepOnly(e.Value, "id") // the export has the rest
		}
	}
	return x
}

func (s *studio) nameOf(a cast.Actor) string {
	return harness.Where(s.Admin.All("/people"), "id", a.ID)[0].Str("name")
}

// forget deletes some fields, at any depth.
func forget(value any, names ...string) {
	switch value := value.(type) {
	case harness.Obj:
		for name, field := range value {
			if forget(field, names...); slices.Contains(names, name) {
				delete(value, name)
			}
		}
	case []any:
		for _, item := range value {
			forget(item, names...)
		}
	}
}

func keepOnly(object any, name string) {
	fields, _ := object.(harness.Obj)
	maps.DeleteFunc(fields, func(other string, _ any) bool { return other != name })
}

func (s *studio) writeExchanges(file string, all []exchange) {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, x := range all {
		if err := encoder.Encode(x); err != nil {
			s.t.Fatal(err)
		}
	}
	s.write(file, lines.String())
}
