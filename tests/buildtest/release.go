// Package buildtest takes buildouts through their builds and the gate.
package buildtest

import (
	"fmt"
	"net/http"

	"docket/tests/cast"
	"docket/tests/harness"
)

// A Release is one version of a buildout, in one person's hands.
type Release struct {
	cast.Actor
	Buildout, Path string
}

// NewRelease creates a buildout, and returns its first version.
func NewRelease(by cast.Actor, bundle any) Release {
	by.T.Helper()
	id := by.Post("/buildouts", bundle).ID()
	return Release{by, id, "/buildouts/" + id + "/versions/1"}
}

// Next adds a version to the buildout.
func (r Release) Next(bundle any) Release {
	r.T.Helper()
	r.Path = fmt.Sprint("/buildouts/", r.Buildout, "/versions/", r.Post("/buildouts/"+r.Buildout+"/versions", bundle).Int("number"))
	return r
}

// Settled waits for a build to end, and returns the version.
func (r Release) Settled() (version harness.Reply) {
	r.T.Helper()
	harness.Eventually(r.T, "the build is over", func() bool {
		version = r.Get(r.Path)
		return version.Str("stage") != "building"
	})
	return version
}

// Build builds the version, and returns it once the build is over.
func (r Release) Build() harness.Reply {
	r.T.Helper()
	r.Post(r.Path+"/build", nil)
	return r.Settled()
}

// Promote asks for the version to pass the gate as it stands, which may be refused.
func (r Release) Promote() harness.Reply {
	r.T.Helper()
	return r.Do(http.MethodPost, r.Path+"/promote", harness.Obj{"hash": r.Get(r.Path + "/gate").Str("hash")})
}

// Publish builds and promotes the version, both of which must succeed.
func (r Release) Publish() Release {
	r.T.Helper()
	if built := r.Build(); built.Str("stage") != "qa" {
		r.T.Fatalf("the build gave %s", built.Text)
	}
	r.Promote().OK()
	return r
}
