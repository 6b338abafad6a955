package lane

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/access"
	"docket/domain/roster"
)

var (
	shopRoot = Commit(strings.Repeat("c3", 20))
	shop     = Repository{Name: "github.com/acme/shop", Root: shopRoot}
	shopFork = Repository{Name: "github.com/ann/shop", Root: shopRoot}
	shopCopy = NameRepository("", "copy", shopRoot)
	blog     = Repository{Name: "github.com/acme/blog"}
)

func hostWith(id HostID, change func(*Candidate), clones ...Repository) Candidate {
	c := hostOf(id, everything)
	if c.Manifest.Repositories = clones; change != nil {
		change(&c)
	}
	return c
}

func inFolder(c *Candidate) { c.Manifest.Folder = true }

func routed(t *testing.T, spec Spec, hosts ...Candidate) (*story, error) {
	t.Helper()
	s := &story{T: t}
	spec.Objective, spec.Workspace = "Ship.", "w"
	spec, err := spec.Complete()
	if err != nil {
		return s, err
	}
	return s, s.then(Submit(builder, "j", spec, Field{
		Hosts: hosts, Runtime: Candidate{ID: RuntimeID, Manifest: RuntimeManifest(nil)}, Coworkers: map[roster.BotID]roster.Kind{"bot": roster.Remote},
	}))
}

func TestWhereAJobIsRouted(t *testing.T) {
	one := tasks(1)
	with := func(change func(*Task)) []Task {
		lanes := tasks(1)
		change(&lanes[0])
		return lanes
	}
	var (
		a, b, fork, copied = hostWith("a", nil, shop), hostWith("b", nil, blog, shop), hostWith("f", nil, shopFork), hostWith("c", nil, shopCopy)
		folder             = hostWith("d", inFolder)
		bare               = hostWith("n", func(c *Candidate) { c.Manifest.Sandbox = Unconfined }, shop)
		checking           = hostWith("t", func(c *Candidate) { c.Manifest.Checks = []CheckName{"test", "vet"} }, shop)
		coworker           = Task{ID: "ask", Specialist: "bot", Prompt: "Advise."}
	)
	for name, c := range map[string]struct {
		spec  Spec
		hosts []Candidate
		want  string // the host, the repository and the drops, or part of the refusal
	}{
		"by its address":          {Spec{Lanes: one, Repository: "https://ann:s3cret@GitHub.com/acme/shop.git"}, []Candidate{fork, folder, b}, "b github.com/acme/shop []"},
		"not to a fork":           {Spec{Lanes: one, Repository: shop.Name}, []Candidate{fork}, "no clone of github.com/acme/shop (it has github.com/ann/shop)"},
		"not to a named folder":   {Spec{Lanes: one, Repository: shop.Name, Host: "d"}, []Candidate{a, folder}, "(it has none)"},
		"by its first commit":     {Spec{Lanes: one, Repository: shopCopy.Name}, []Candidate{a}, "a github.com/acme/shop []"},
		"by its very name first":  {Spec{Lanes: one, Repository: shopCopy.Name}, []Candidate{a, copied}, "c " + string(shopCopy.Name) + " []"},
		"not to one of two forks": {Spec{Lanes: one, Repository: shopCopy.Name}, []Candidate{a, fork}, "different places"},
		"unnamed, one place":      {Spec{Lanes: one}, []Candidate{a, copied, checking}, "a github.com/acme/shop []"},
		"unnamed, two places":     {Spec{Lanes: one}, []Candidate{a, b}, "host a in github.com/acme/shop, host b in github.com/acme/blog"},
		"unnamed, or a folder":    {Spec{Lanes: one}, []Candidate{a, folder}, "host d in no repository"},
		"unnamed, a named host":   {Spec{Lanes: one, Host: "b"}, []Candidate{a, b}, "b github.com/acme/blog []"},
		"past a stopped host":     {Spec{Lanes: one}, []Candidate{hostWith("s", func(c *Candidate) { c.Stopped = true }, blog), a}, "a github.com/acme/shop []"},
		"one's own host first":    {Spec{Lanes: one}, []Candidate{hostWith("o", func(c *Candidate) { c.Borrowed = true }, shop), a}, "a github.com/acme/shop []"},
		"a folder before a clone": {Spec{Lanes: one}, []Candidate{hostWith("d", inFolder, shop)}, "d  [isolation>shared_folder]"},
		"the first release":       {Spec{Lanes: one}, []Candidate{hostWith("r", func(c *Candidate) { c.Manifest.Source = "docket-host" })}, "r  [isolation>shared_folder]"},
		"another program":         {Spec{Lanes: one}, []Candidate{hostWith("x", nil)}, "x  []"},
		"a base in a folder":      {Spec{Lanes: one, Base: "main"}, []Candidate{folder}, "base needs a repository"},
		"no sandbox":              {Spec{Lanes: one}, []Candidate{bare}, "n github.com/acme/shop [permission>ask]"},
		"a sandbox first":         {Spec{Lanes: one}, []Candidate{bare, a}, "a github.com/acme/shop []"},
		"a check":                 {Spec{Lanes: with(func(t *Task) { t.Checks = []CheckName{"vet"} })}, []Candidate{a, checking}, "t github.com/acme/shop []"},
		"an unknown check":        {Spec{Lanes: with(func(t *Task) { t.Checks = []CheckName{"lint"} })}, []Candidate{checking}, "no check named lint (it has test, vet)"},
		"a reviewer elsewhere":    {Spec{Lanes: with(func(t *Task) { t.Review = &Reviewer{Host: "f"} }), Host: "a"}, []Candidate{a, fork}, "a github.com/acme/shop [repository>packet]"},
		"a reviewer with a copy":  {Spec{Lanes: with(func(t *Task) { t.Review = &Reviewer{Host: "c"} }), Host: "a"}, []Candidate{a, copied}, "a github.com/acme/shop []"},
		"coworkers alone":         {Spec{Lanes: []Task{coworker}, Repository: blog.Name}, []Candidate{a}, "docket  [substrate>native]"},
		"a coworker among others": {Spec{Lanes: []Task{one[0], coworker}}, []Candidate{a}, "a github.com/acme/shop [substrate>native files>none]"},
		"a lead":                  {Spec{}, []Candidate{hostOf("w", everything, Allow), a}, "a github.com/acme/shop []"},
		"no lead on the runtime":  {Spec{Host: RuntimeID}, nil, "has no lead"},
	} {
		s, err := routed(t, c.spec, c.hosts...)
		var drops []string
		for _, e := range s.events {
			if d, dropped := e.(Degraded); dropped {
				drops = append(drops, d.What+">"+d.To)
			}
		}
		if got := fmt.Sprint(s.Host, " ", s.Repository, " ", drops); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want %q, got %q, %v", name, c.want, got, err)
		}
	}
}

func TestABaseIsOneRevisionAndNoOption(t *testing.T) {
	for want, bases := range map[bool][]string{
		true:  {"main", "origin/feature/x-1", "v1.2~1", "HEAD^", "@", "größe", string(shopRoot)},
		false: {"--upload-pack=x", "-b", "+main", "^main", "a..b", "main:go.mod", ":/fix", "main@{1}", "a b", "main\n", "ma*", strings.Repeat("a", maxBase+1)},
	} {
		for _, base := range bases {
			if _, err := (Spec{Objective: "Ship.", Base: base}).Complete(); (err == nil) != want {
				t.Errorf("%q: got %v", base, err)
			}
		}
	}
}

func TestAPasswordInARepositoryIsNeverRepeated(t *testing.T) {
	for _, address := range []string{"https://ann:s3cret@github.com/acme/blog", "https://ann:s3cret/@github.com/acme/blog"} {
		_, submitted := routed(t, Spec{Repository: RepositoryName(address)}, hostWith("a", nil, shop))
		_, advertised := ParseManifest(fmt.Appendf(nil, `{"schema_version": %q, "host_kind": "claude", "repositories": [{"name": %q}]}`, ManifestSchema, address))
		for _, err := range []error{submitted, advertised} {
			if err == nil || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%s: got %v", address, err)
			}
		}
	}
}

func TestAPlanIsRoutedOnTheHostThatItsJobBeganWith(t *testing.T) {
	s, _ := routed(t, Spec{}, hostWith("h", func(c *Candidate) { c.Manifest.Sandbox = Unconfined }, shop))
	lanes := tasks(1)
	lanes[0].Review = &Reviewer{Host: "c"}
	r, err := s.RoutePlan(lanes, Field{Hosts: []Candidate{hostWith("h", nil, blog), hostWith("c", nil, shopCopy)}})
	if err != nil || r.Lanes[0].Permission != Ask || len(r.Drops) != 1 || r.Routes[1].Repository != shopCopy.Name {
		t.Errorf("got %+v, %v", r, err)
	}
	lanes[0].Checks = []CheckName{"test"}
	if _, err := s.RoutePlan(lanes, Field{}); err == nil || !strings.Contains(err.Error(), "no check named test") {
		t.Errorf("got %v", err)
	}
}

func TestOneLaneAtATimeWritesInAFolder(t *testing.T) {
	lanes := tasks(3)
	lanes[2].Permission = Deny
	for taken, want := range map[bool][]TaskID{false: {"t0", "t2"}, true: {"t2"}} {
		s, _ := submit(t, Field{Hosts: []Candidate{hostWith("h", inFolder)}}, lanes...)
		var got []TaskID
		for range lanes {
			events, a := s.Offer(Claimant{ID: "h", FolderTaken: taken}, s.at)
			if _ = s.then(events, nil); a != nil {
				got = append(got, a.Task)
			}
		}
		if !slices.Equal(got, want) || s.HoldsFolder("h") == taken {
			t.Errorf("with the folder taken %v: got %v", taken, got)
		}
	}
}

func TestAJobFromBeforeThereWasSharingGoesOn(t *testing.T) {
	var h Host
	h.Evolve(HostRegistered{ID: "h", Workspace: "w", Owner: access.PersonID("another")}, 0)
	if s := begin(t, tasks(1)...); s.TurnAway(h.Claimant()) != nil || !strings.Contains(h.Candidate("p", s.at.Now).Unfit, "only its owner's") {
		t.Error("want the job to go on, and no new one to be taken")
	}
}
