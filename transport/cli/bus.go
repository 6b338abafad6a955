package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/lane"
	"docket/host/bus"
)

// writeJobFiles writes a job's file bus into a work folder, with its diffs and artifacts, and prints their paths.
func writeJobFiles(c *call, work string, files lane.Files) error {
	job := lane.JobID(c.args[0])
	if err := bus.Write(work, job, files.Items); err != nil {
		return err
	}
	for _, f := range files.Items {
		c.printLine(f.Path)
	}
	root, err := os.OpenRoot(work)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files.Stored {
		// Git would run what an artifact's own .git folder told it to.
		if !filepath.IsLocal(f.Path) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(f.Path)), "/"), ".git") {
			return fmt.Errorf("%q is not a path that a job's file may have", f.Path)
		}
		if err := fetchInto(c, root, job, f); err != nil {
			return err
		}
		c.printLine(safeLine(f.Path))
	}
	return nil
}

// fetchInto replaces whatever is at the file's path, and leaves nothing there unless all of it came.
func fetchInto(c *call, root *os.Root, job lane.JobID, f lane.Artifact) error {
	path := filepath.Join(bus.Folder(job), f.Path)
	if err := cmp.Or(root.MkdirAll(filepath.Dir(path), 0o755), root.RemoveAll(path)); err != nil {
		return err
	}
	out, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if err = cmp.Or(c.api.DownloadJobFile(c.ctx, job, f.Ref, out), out.Close()); err != nil {
		_ = root.Remove(path) // the first error is the one to report
	}
	return err
}
