package main

import (
	"context"
	"net/http"
	"strings"

	"docket/commands"
	"docket/transport/api"
	"docket/transport/console"
	"docket/transport/console/ui"
	"docket/transport/sso"
)

// routes joins the ways in. Whatever is no other's is the API's, which answers for what does not exist.
func (n *node) routes(stopping context.Context, s *settings, public string) http.Handler {
	auditor := commands.NewAuditor(stopping, n.commands, n.room)
	n.views.Record = auditor.RecordReading
	var (
		theAPI     = api.New(api.Config{Commands: n.commands, Views: n.views, Live: n.hub, Seal: n.seal, Auditor: auditor, Webhooks: n.webhooks, Workers: n.workers, Room: n.room, Storage: n.storage, Stopping: stopping, RateLimit: s.RateLimit})
		theConsole = console.New(ui.Sources{Commands: n.commands, Views: n.views, Seal: n.seal, Webhooks: n.webhooks, SingleSignOn: s.OIDC != nil, RateLimit: s.RateLimit})
		door       = theAPI
	)
	if s.OIDC != nil {
		door = sso.New(*s.OIDC, public, s.RateLimit, n.commands)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case ui.Owns(path):
			theConsole.ServeHTTP(w, r)
		case strings.HasPrefix(path, sso.Prefix):
			door.ServeHTTP(w, r)
		default:
			theAPI.ServeHTTP(w, r)
		}
	})
}
