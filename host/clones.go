package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"docket/domain/fault"
	"docket/domain/lane"
	"docket/host/git"
	"docket/host/wrapper"
)

// A clone is one of the repositories in the host's configuration.
type clone struct {
	*git.Clone
	lane.Repository
	work string
}

// openClones finds the host's repositories, and puts them in its manifest.
func (h *Host) openClones(ctx context.Context) error {
	var check fault.Check
	for i, folder := range append([]string{h.config.Work}, h.config.Repositories...) {
		field := fmt.Sprintf("repositories[%d]", i-1)
		opened, err := wrapper.OpenClone(ctx, folder)
		if i == 0 {
			field, h.manifest.Folder = "work", errors.Is(err, git.ErrNoRepository)
			if h.manifest.Folder {
				continue
			}
		}
		c := clone{Clone: opened, work: folder}
		if err == nil {
			c.Repository, err = wrapper.Identify(ctx, opened)
		}
		switch twin := slices.IndexFunc(h.clones, func(other clone) bool { return other.Name == c.Name }); {
		case err != nil:
			check.Fail(field, "is %s, which cannot be used: %v", folder, err)
		case twin >= 0 && h.clones[twin].work != folder:
			check.Fail(field, "is a second clone of %s; keep one", c.Name)
		case h.config.State == "":
			check.Fail("state", "is required, as there is no home folder to keep worktrees in")
		case inside(c.Top, h.config.State):
			check.Fail("state", "is %s, inside the checkout %s; name a folder outside it", h.config.State, c.Top)
		case twin < 0:
			h.clones, h.manifest.Repositories = append(h.clones, c), append(h.manifest.Repositories, c.Repository)
		}
	}
	for i, r := range h.config.Routing {
		if h.manifest.Folder {
			check.Required(fmt.Sprintf("routing[%d].work", i), r.Work)
		}
	}
	return check.Err()
}

func (h *Host) cloneOf(name lane.RepositoryName) (clone, error) {
	found := lane.Repository{Name: name}.Among(h.manifest.Repositories)
	if len(found) == 0 {
		return clone{}, fmt.Errorf("it has no clone of %s", name)
	}
	return h.clones[slices.Index(h.manifest.Repositories, found[0])], nil
}

func (h *Host) store(c clone) git.Store { return git.Store{Dir: h.config.State, Clone: c.Clone} }

// sweep removes the worktrees of wrappers and hosts that were killed.
func (h *Host) sweep() {
	if len(h.clones) == 0 {
		return
	}
	if err := h.store(clone{}).Sweep(); err != nil {
		h.log.Warn("an abandoned worktree could not be removed", "error", err)
	}
}
