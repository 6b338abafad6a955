//go:build record

package keptlogs

import (
	"cmp"
	"net/http"
	"strings"

	"docket/tests/harness"
)

// commandsByCategory has one for the streams of each. $id is the stream's, and $name is in its first event.
var commandsByCategory = []struct{ category, request, body string }{
	{"deployment", "POST /bots/general-assistant/pause", ""},
	{"conversation", "POST /conversations/$id/turns", `{"text":"hello again"}`},
	{"run", "POST /runs/$id/cancel", ""},
	{"job", "POST /jobs/$id/cancel", ""},
	{"host", "DELETE /hosts/$id", ""},
	{"document", "POST /documents/$id/changes", `{"change":{"op":"insert","parent_id":"$id.0","kind":"content","text":"Later."}}`},
	{"buildout", "POST /buildouts/$id/versions", `{"name":"later","body":{"steps":[{"id":"saved","type":"checkpoint"}]}}`},
	{"bot", "PATCH /bots/$id", `{"title":"Later"}`},
	{"skill", "POST /skills", `{"name":"$name","description":"Later.","workspace_id":"$workspace","replace":true}`},
	{"connector", "DELETE /connectors/$name", ""},
	{"subscription", "DELETE /subscriptions/$id", ""},
	{"secrets", "DELETE /secrets/$name", ""},
	{"models", "PUT /models/later", `{"url":"https://api.example.com/v1","model":"later"}`},
	{"holds", "DELETE /holds/$hold", ""},
	{"retention", "PUT /workspaces/$id/retention", `{"conversation_days":0}`},
	{"project", "PATCH /projects/$id", `{"guide":"Later."}`},
	{"workspace", "PATCH /workspaces/$id", `{"guide":"Later."}`},
	{"token", "DELETE /tokens/$id", ""},
	{"person", "PUT /people/$id/email", `{"email":"$id@example.com"}`},
}

// commands issues one on each stream. Many are refused, as a finished run cannot be cancelled, but it takes a fold to say so.
func (s *studio) commands() (all []exchange) {
	for _, retry := range s.retries {
		all = append(all, s.answered(retry, s.Builder))
	}
	history := s.Admin.All("/events")
	for _, c := range commandsByCategory {
		for _, first := range history {
			category, id, _ := strings.Cut(first.Str("stream"), "-")
			if category != c.category || first.Int("version") != 1 || s.isOutOfReach(first) {
				continue
			}
			fill := strings.NewReplacer("$id", id, "$hold", first.Str("data.id"), "$name", cmp.Or(first.Str("data.name"), first.Str("data.slug")), "$workspace", first.Str("workspace_id")).Replace
			x := exchange{Stream: first.Str("stream")}
			x.Method, x.Path, _ = strings.Cut(fill(c.request), " ")
			if c.body != "" {
				x.Body = harness.Parse(s.t, fill(c.body)).Value
			}
			by := s.Admin
			if category == "conversation" {
				by = s.Builder // who has them all
			}
			all = append(all, s.answered(x, by))
		}
	}
	return all
}

// isOutOfReach says whether a stream is the admin's token, which is in use, or a skill of the package, which no route changes.
func (s *studio) isOutOfReach(first harness.JSON) bool {
	return first.Str("data.holder.id") == s.Admin.ID || first.Str("type") == "skill.saved" && first.Str("workspace_id") == ""
}

// keyed issues a command that creates something, as the builder, and has its retry kept.
func (s *studio) keyed(key, path string, body harness.Obj) harness.Reply {
	x := exchange{Method: http.MethodPost, Path: path, Key: key, Body: body}
	s.retries = append(s.retries, x)
	return x.send(s.Builder.Client).OK()
}
