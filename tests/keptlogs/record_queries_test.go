//go:build record

package keptlogs

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"docket/tests/cast"
	"docket/tests/harness"
)

// queries asks each question as the admin, as a viewer, and as someone of another workspace.
func (s *studio) queries() (all []exchange) {
	paths := s.questions()
	for _, reader := range []cast.Actor{s.Admin, s.Viewer, s.Outsider} {
		for _, path := range paths {
			if path == wholeHistory && reader == s.Admin {
				continue // that is the export
			}
			x := s.answered(exchange{Method: http.MethodGet, Path: path}, reader)
			same := slices.IndexFunc(all, func(other exchange) bool { return other.Path == path && reflect.DeepEqual(other.Answer, x.Answer) })
			if same < 0 {
				all = append(all, x)
			} else {
				all[same].As = append(all[same].As, x.As...)
			}
		}
	}
	return all
}

const wholeHistory = "/events?limit=1000"

// questions returns the paths of every list, and of everything in them.
func (s *studio) questions() []string {
	paths := []string{"/me", "/work", wholeHistory, "/approvals?state=pending", "/jobs?state=queued"}
	for _, list := range []struct {
		path  string
		parts []string // of each item
	}{
		{"/people", nil}, {"/tokens", nil}, {"/connectors", nil}, {"/subscriptions", nil}, {"/secrets", nil}, {"/marketplace", nil}, {"/board", nil},
		{"/workspaces", []string{"", "/members"}}, {"/projects", []string{""}}, {"/bots", []string{""}}, {"/skills", []string{""}},
		{"/documents", []string{"", "/markdown", "/blame", "/thread", "/proposals", "/rounds"}},
		{"/conversations", []string{""}}, {"/runs", []string{""}}, {"/approvals", []string{""}},
		{"/hosts", []string{""}}, {"/jobs", []string{"", "/files", "/diff", "/bundle"}}, {"/learnings", nil}, {"/erasures", []string{""}}, {"/holds", nil},
	} {
		paths = append(paths, list.path+"?limit=1000")
		for _, item := range s.Admin.All(list.path) {
			for _, part := range list.parts {
				paths = append(paths, list.path+"/"+item.ID()+part)
			}
		}
	}
	for _, job := range s.Admin.All("/jobs") {
		for _, lane := range s.Admin.Get("/jobs/" + job.ID()).List("lanes") {
			path := "/jobs/" + job.ID() + "/lanes/" + lane.Str("task_id")
			paths = append(paths, path+"/diff")
			for _, artifact := range lane.List("artifacts") {
				paths = append(paths, path+"/artifacts?path="+url.QueryEscape(artifact.Str("path")))
			}
		}
	}
	for _, card := range s.Admin.All("/board") {
		version := fmt.Sprint("/buildouts/", card.Str("buildout_id"), "/versions/", card.Int("number"))
		paths = append(paths, version, version+"/gate", version+"/bundle")
	}
	return append(paths, s.questionsOfThePast()...)
}

// questionsOfThePast asks what led to a few events, and how things stood then.
func (s *studio) questionsOfThePast() (paths []string) {
	history := harness.Where(s.Admin.All("/events"), "workspace_id", s.Workspace)
	for _, moment := range [][2]string{
		{"proposal.accepted", "/documents/ID"}, {"folio.moved", "/documents/ID/markdown"},
		{"configuration.changed", "/bots/ID"}, {"build.finished", "/buildouts/ID/versions/1"},
	} {
		if found := harness.Where(history, "type", moment[0]); len(found) > 0 {
			e := found[0]
			_, id, _ := strings.Cut(e.Str("stream"), "-")
			paths = append(paths, "/events/"+e.ID(), "/events/"+e.ID()+"/why", "/events/export?format=cloudevents&correlation="+e.Str("correlation_id"),
				strings.Replace(moment[1], "ID", id, 1)+"?as_of="+url.QueryEscape(e.Str("time")))
			if proposal := e.Str("data.proposal_id"); proposal != "" {
				paths = append(paths, "/documents/"+id+"/proposals/"+proposal)
			}
		}
	}
	return paths
}
