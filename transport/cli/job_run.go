package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"docket/domain/lane"
	"docket/host/git"
	"docket/projections"
	"docket/transport/client"
)

var (
	objectiveFlag    = flag{name: "objective", kind: proseFlag, help: "instead of a file, `TEXT` that says what is wanted; a lead proposes the lanes"}
	jobHostFlag      = flag{name: "host", query: "host_id", help: "run it on this `HOST`, whatever the file says", complete: hosts}
	baseFlag         = flag{name: "base", query: "base", help: "start from this commit or `BRANCH` (default the host's HEAD)"}
	repositoryFlag   = flag{name: "repository", help: "work on the repository with this `NAME` or address (default the one that you are in)"}
	noRepositoryFlag = flag{name: "no-repository", kind: switchFlag, help: "do not name the repository that you are in"}
)

func jobRun() command {
	return changePrinting(command{
		name: "run", summary: "Start the job in a YAML or JSON file, or have a lead plan one", args: []arg{{name: "FILE", complete: files, optional: true}},
		flags: []flag{objectiveFlag, watchJobFlag, jobHostFlag, repositoryFlag, noRepositoryFlag, baseFlag, workspaceFlag},
	}, "POST /jobs", prepareJob, startedJob)
}

func prepareJob(c *call, r *client.Request) (err error) {
	if err := mayWatch(c, r); err != nil {
		return err
	}
	objective, given := optional[string](c, objectiveFlag), optional[lane.RepositoryName](c, repositoryFlag)
	var file []byte
	switch {
	case given != nil && c.on(noRepositoryFlag):
		return errors.New("--repository and --no-repository do not go together")
	case given != nil && given.Canonical() == "":
		return errors.New("--repository must be a name that `docket host list` shows, or the address of an origin")
	case (objective == nil) == (len(c.args) == 0):
		return errors.New("give either a FILE or --objective; usage: " + c.cmd.UseLine())
	case objective != nil:
		file, err = json.Marshal(lane.Spec{Objective: *objective})
	default:
		file, err = c.readFile(c.args[0])
	}
	if err != nil {
		return err
	}
	r.Body = client.File{MediaType: "application/yaml", Content: file}
	var name lane.RepositoryName
	if given != nil {
		name = given.Canonical() // so no password is sent
	} else if spec, invalid := lane.ParseSpec(file); invalid == nil && spec.Repository == "" && !c.on(noRepositoryFlag) {
		name, err = repositoryHere(c, spec)
	}
	if name != "" {
		r.Query.Set("repository", string(name))
	}
	return err
}

// repositoryHere names the repository that the command is run in, as the job's possible hosts know it.
func repositoryHere(c *call, spec lane.Spec) (lane.RepositoryName, error) {
	here, err := identify(c)
	if errors.Is(err, git.ErrNoRepository) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; to run the job all the same, pass --repository or --no-repository", err)
	}
	spec.Host = cmp.Or(lane.HostID(c.text(jobHostFlag)), spec.Host)
	manifests, err := possibleHosts(c, spec)
	if err != nil {
		return "", err
	}
	var (
		clones []lane.Repository
		folder bool
	)
	for _, m := range manifests {
		clones, folder = append(clones, m.Repositories...), folder || m.Folder
	}
	switch found := here.Among(clones); {
	case manifests != nil && clones == nil && (spec.Host != "" || !folder):
		return "", nil // the person chose the host's folder, or no host says where it works
	case manifests != nil && found == nil:
		c.note("No host has a clone of %s, which you are in. For a job that works elsewhere, pass --repository or --no-repository.", here.Name)
	case found != nil && (lane.Repository{Name: here.Name}).Among(found) == nil:
		return found[0].Name, nil // only the first commit tells that they are one
	}
	return here.Name, nil
}

func identify(c *call) (lane.Repository, error) {
	clone, err := git.Open(c.ctx, ".")
	if err != nil {
		return lane.Repository{}, err
	}
	origin, root, err := clone.Identify(c.ctx)
	return lane.NameRepository(origin, clone.Top, root), err
}

// possibleHosts returns the manifest of the host that a job names, or else of all that would take the caller's jobs.
func possibleHosts(c *call, spec lane.Spec) (manifests []lane.Manifest, _ error) {
	me, err := c.me()
	if err != nil {
		return nil, err
	}
	scope := url.Values{}
	if workspace := cmp.Or(c.text(workspaceFlag), string(spec.Workspace)); workspace != "" {
		scope.Set("workspace_id", workspace)
	}
	all, err := getAll[projections.Host](c, client.Request{Route: "/hosts", Query: scope})
	for _, h := range all {
		open := spec.Host == "" && time.Now().Before(h.LiveUntil) && (h.Shared || string(h.Owner) == me.ID)
		if h.Manifest != nil && (open || h.ID == spec.Host) {
			manifests = append(manifests, *h.Manifest)
		}
	}
	return manifests, err
}
