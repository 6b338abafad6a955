package wrapper

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"docket/domain/lane"
)

const (
	maxArtifacts = 64 << 20 // bytes, of all that one receipt names
	maxListed    = 200_000
)

// packArtifacts adds the files that a receipt names to a parcel. A folder, or what the lane deleted, has no content to add.
func (at *attempt) packArtifacts(ctx context.Context, root *os.Root, receipt lane.Receipt, p *Parcel) error {
	room := int64(maxArtifacts)
	for i, artifact := range receipt.Artifacts {
		path, _ := lane.ArtifactPath(artifact)
		if path == filepath.ToSlash(handoffOf(*at.Assignment)) || slices.ContainsFunc(p.Artifacts, func(a lane.Artifact) bool { return a.Path == path }) {
			continue
		}
		// Cleaning hides the link in "link/../file".
		_, uncleaned := root.Stat(artifact)
		info, err := root.Stat(path)
		switch {
		case uncleaned != nil && !missing(uncleaned) || err != nil && !missing(err):
			return faultf("artifacts[%d] is %.200q, which cannot be reached without leaving the work folder", i, artifact)
		case err != nil && !at.existed(ctx, path):
			return faultf("artifacts[%d] is %.200q, which does not exist; name only files that are there, or that you deleted", i, artifact)
		case err != nil || !info.Mode().IsRegular():
			continue
		}
		if len(p.Artifacts) == lane.MaxArtifacts {
			return faultf("artifacts names more than %d files; name their folders", lane.MaxArtifacts)
		}
		content, err := readUpTo(root, path, room+1)
		if err != nil {
			return faultf("artifacts[%d] is %.200q, which cannot be read", i, artifact)
		}
		if room -= int64(len(content)); room < 0 {
			return faultf("artifacts[%d] is %.200q, which takes the artifacts past %d MiB; leave it out, or name its folder", i, artifact, maxArtifacts>>20)
		}
		p.Artifacts = append(p.Artifacts, lane.Artifact{Path: path, Ref: p.Add(withoutTokens(content))})
	}
	return nil
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readUpTo(root *os.Root, path string, limit int64) ([]byte, error) {
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// existed says whether a path was there before the lane's work.
func (at *attempt) existed(ctx context.Context, path string) bool {
	if at.tree != nil {
		return at.tree.Has(ctx, at.tree.Start, path)
	}
	return at.before[path]
}

// A listing is the paths in a plain folder, which has no history to say what a lane deleted.
type listing map[string]bool

// list goes through a folder level by level, so that in a huge one it is the deepest paths that are left out.
func list(ctx context.Context, folder string) listing {
	paths := listing{}
	for queue := []string{"."}; len(queue) > 0 && len(paths) < maxListed && ctx.Err() == nil; queue = queue[1:] {
		entries, _ := os.ReadDir(filepath.Join(folder, queue[0])) // what cannot be read cannot be emptied
		for _, entry := range entries {
			path := filepath.Join(queue[0], entry.Name())
			if paths[filepath.ToSlash(path)] = true; entry.IsDir() {
				queue = append(queue, path)
			}
		}
	}
	return paths
}
