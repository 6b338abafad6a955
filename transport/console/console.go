// Package console is the way in for people: pages that are rendered from queries, and a script that sends their forms
// to the public API and refreshes them from the public websocket. It has no write path of its own.
package console

import (
	"net/http"

	"docket/transport/console/assets"
	"docket/transport/console/buildouts"
	"docket/transport/console/coworkers"
	"docket/transport/console/documents"
	"docket/transport/console/history"
	"docket/transport/console/inbox"
	"docket/transport/console/jobs"
	"docket/transport/console/settings"
	"docket/transport/console/ui"
)

// policy lets a page load from its own origin only, and run no script that is written into it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// New returns the handler of the paths that ui.Owns.
func New(sources ui.Sources) http.Handler {
	site := ui.NewSite(sources)
	for _, add := range []func(*ui.Site){inbox.Pages, coworkers.Pages, documents.Pages, documents.StandardsPages, buildouts.Pages, jobs.Pages, history.Pages, settings.Pages} {
		add(site)
	}
	site.Handle("GET "+assets.Prefix, assets.Handler())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		site.ServeHTTP(w, r)
	})
}
