// Package ui is what the console's pages share: who is looking, the frame round a page, and the parts that recur.
package ui

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/console/assets"
	"docket/transport/ratelimit"
	"docket/transport/session"
	"docket/workers/webhooks"
)

// Sources are what pages read. They issue no command.
type Sources struct {
	Commands *commands.Service
	Views    *projections.Views
	Seal     *seal.Seal
	Webhooks *webhooks.Sender
	// SingleSignOn says that an identity provider is configured.
	SingleSignOn bool
	// RateLimit is the operator's, which the console's own limits never exceed. Zero turns them off.
	RateLimit int
}

// A Site is the console's pages.
type Site struct {
	*http.ServeMux
	sources Sources
	// Someone who is signed in is counted by their token alone, so nobody else can use up their share.
	visitors  *ratelimit.Limiter
	strangers *ratelimit.ByAddress
}

var (
	visitorRate  = ratelimit.Rate{PerSecond: 50, Burst: 100}
	strangerRate = ratelimit.Rate{PerSecond: 5, Burst: 30}
)

const dashboard = "/dashboard/"

// Owns reports whether a path is the console's.
func Owns(path string) bool {
	return path == "/" || path == session.SignInPath || strings.HasPrefix(path+"/", dashboard) || strings.HasPrefix(path, assets.Prefix)
}

// NewSite returns a site that has only the page for signing in.
func NewSite(sources Sources) *Site {
	s := &Site{
		ServeMux: http.NewServeMux(), sources: sources,
		visitors:  ratelimit.New(visitorRate.Within(sources.RateLimit), "A session may open %d pages a second. Wait a moment."),
		strangers: ratelimit.NewByAddress(strangerRate.Within(sources.RateLimit), "An address that has not signed in may open %d pages a second."),
	}
	s.HandleFunc("GET "+session.SignInPath, func(w http.ResponseWriter, r *http.Request) {
		if s.admitStranger(w, r) {
			templ.Handler(signIn(sources.SingleSignOn, r.URL.Query())).ServeHTTP(w, r)
		}
	})
	s.Handle("GET "+dashboard+"{$}", http.RedirectHandler("/", http.StatusSeeOther))
	s.Page(dashboard, func(*Visit) (Page, error) { return Page{}, fault.NotFound("page") })
	return s
}

// admitStranger holds someone who is not signed in to their address's rate. Others may share that address, so the refusal
// has the form for signing in.
func (s *Site) admitStranger(w http.ResponseWriter, r *http.Request) bool {
	if s.strangers.Allow(r) == nil {
		return true
	}
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Cache-Control", "no-store")
	templ.Handler(signIn(s.sources.SingleSignOn, r.URL.Query()), templ.WithStatus(http.StatusTooManyRequests)).ServeHTTP(w, r)
	return false
}

// A Page is what goes in the frame.
type Page struct {
	Title   string
	Section Section
	Body    templ.Component
	// Topics are the websocket's. An event on any of them refreshes the page.
	Topics []string
	// Poll refreshes it each second, for what changes without an event.
	Poll bool
	// Styles and Scripts name assets that it needs beside the common ones.
	Styles, Scripts []string
	// Wide gives it the whole window, and not a column that is easy to read.
	Wide bool
	// Bare leaves the frame out, for a part of a page that a script asks for.
	Bare bool

	position eventstore.Position
}

// Page serves a page to people who have signed in. The pattern is ServeMux's, without the method.
func (s *Site) Page(pattern string, render func(*Visit) (Page, error)) {
	s.serve(http.MethodGet, pattern, render)
}

func (s *Site) serve(method, pattern string, render func(*Visit) (Page, error)) {
	s.HandleFunc(method+" "+pattern, func(w http.ResponseWriter, r *http.Request) {
		v := &Visit{Sources: s.sources, Request: r, Query: r.URL.Query(), names: map[string]string{}}
		v.Ctx = context.WithValue(r.Context(), visitKey{}, v)
		page, err := v.open(s.visitors, render)
		status := http.StatusOK
		switch {
		case errors.Is(err, commands.ErrUnauthenticated) && !s.admitStranger(w, r):
			return
		case errors.Is(err, commands.ErrUnauthenticated) && r.Header.Get("Authorization") == "":
			http.Redirect(w, r, session.SignInPath+"?"+url.Values{"next": {r.URL.RequestURI()}}.Encode(), http.StatusSeeOther)
			return
		case err != nil:
			problem := api.ProblemOf(r, err)
			status, page = problem.Status, Page{Title: http.StatusText(problem.Status), Body: failed(problem), Poll: problem.Status == http.StatusServiceUnavailable}
		}
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		if !page.Bare {
			page.Body = frame(page)
		}
		if err := page.Body.Render(v.Ctx, w); err != nil {
			slog.DebugContext(v.Ctx, "a page was cut short", "error", err)
		}
	})
}

// open notes the log's head before it reads anything, even the visitor's rights, so that the page's websocket misses
// nothing that the page did.
func (v *Visit) open(limiter *ratelimit.Limiter, render func(*Visit) (Page, error)) (page Page, err error) {
	secret, err := session.Secret(v.Request)
	if err != nil {
		return page, err
	}
	head, err := v.Views.Head(v.Ctx)
	if err != nil {
		return page, err
	}
	by, err := v.Commands.Authenticate(v.Ctx, access.HashToken(secret))
	if err == nil {
		err = limiter.Allow(string(by.Token))
	}
	if err != nil {
		return page, err
	}
	if by.Confined() {
		return page, access.ErrPeopleOnly
	}
	v.By = by
	if address, err := url.PathUnescape(v.Request.URL.RequestURI()); err != nil || !utf8.ValidString(address) || strings.ContainsRune(address, 0) {
		return page, fault.NotFound("page")
	}
	if page, err = render(v); err != nil {
		err = v.Views.Explain(v.Ctx, by, v.Request.PathValue("id"), err)
	}
	page.position = head
	return page, err
}
