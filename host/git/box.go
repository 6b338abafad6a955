package git

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"docket/domain/lane"
)

// maxOffered bounds how many of its commits a box names. Any that the host knows spares it that commit's history.
const maxOffered = "1000"

// cache is the git folder that keeps what hosts have sent to a box, so that the box's own clone is never written to.
func (s Store) cache(like lane.Commit) string {
	// What was sent leaves out what the clone had, so it is of no use beside another.
	key := fmt.Sprint(len(like))
	if s.Clone != nil {
		key += s.Clone.common
	}
	dir, _ := filepath.Abs(filepath.Join(s.Dir, "received", fmt.Sprintf("%.8x.git", sha256.Sum256([]byte(key)))))
	return dir
}

// received says whether a base has arrived whole.
func (s Store) received(base lane.Commit) bool {
	return exists(filepath.Join(s.cache(base), "bases", string(base)))
}

// lenders returns the git folders that hold a base.
func (s Store) lenders(base lane.Commit) (dirs []string) {
	if s.Clone != nil {
		dirs = append(dirs, s.Clone.common)
	}
	if s.received(base) {
		dirs = append(dirs, s.cache(base))
	}
	return dirs
}

// Lacks says whether a box must be sent a base, and if so, which commits it has with all of their history.
func (s Store) Lacks(ctx context.Context, base lane.Commit) (lacks bool, has []lane.Commit, err error) {
	if err := errors.Join(checkIDs(base), checkVersion(ctx)); err != nil || s.received(base) {
		return false, nil, err
	}
	if s.Clone != nil {
		if had, err := s.Clone.git.commit(ctx, string(base)); err != nil || had != "" {
			return false, nil, err
		}
	}
	if s.Clone != nil && len(shallowCommits(s.Clone.common)) == 0 {
		out, err := s.Clone.git.text(ctx, "rev-list", "--all", "--max-count="+maxOffered)
		if err != nil {
			return false, nil, err
		}
		for id := range strings.FieldsSeq(out) {
			has = append(has, lane.Commit(id))
		}
	}
	earlier, _ := os.ReadDir(filepath.Join(s.cache(base), "bases")) // none before the first
	for _, entry := range earlier {
		has = append(has, lane.Commit(entry.Name()))
	}
	return true, has, nil
}

// Send writes what a box lacks of a base: a line of the commits at which a shallow clone ends, and then a pack.
func (c *Clone) Send(ctx context.Context, w io.Writer, base lane.Commit, has []lane.Commit) error {
	if err := errors.Join(checkIDs(base), checkIDs(has...)); err != nil {
		return err
	}
	known, err := c.git.feed(ctx, lines(has), "rev-list", "--no-walk", "--ignore-missing", "--stdin")
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(w, strings.Join(shallowCommits(c.common), " ")); err != nil {
		return err
	}
	wanted := strings.NewReader(string(base) + "\n" + excluding(strings.Fields(known)))
	return c.git.unattended(ctx, wanted, w, "pack-objects", "--quiet", "--revs", "--delta-base-offset", "--stdout")
}

// Receive keeps what Send wrote, for this lane and later ones.
func (s Store) Receive(ctx context.Context, r io.Reader, base lane.Commit) error {
	if err := errors.Join(checkIDs(base), os.MkdirAll(filepath.Dir(s.cache(base)), 0o700)); err != nil {
		return err
	}
	in := bufio.NewReader(r)
	shallow, err := in.ReadString('\n')
	if err != nil {
		return fmt.Errorf("receiving the job's base: %w", err)
	}
	dir := s.cache(base)
	lock := flock.New(dir + lockSuffix)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	cache, err := newRepository(dir, base, "")
	if err != nil {
		return err
	}
	if err := cache.unattended(ctx, in, nil, "index-pack", "--stdin"); err != nil {
		return err
	}
	if ends := append(shallowCommits(dir), strings.Fields(shallow)...); len(ends) > 0 {
		slices.Sort(ends)
		if err := writeFiles(dir, map[string]string{"shallow.new": lines(slices.Compact(ends))}); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(dir, "shallow.new"), filepath.Join(dir, "shallow")); err != nil {
			return err
		}
	}
	return writeFiles(dir, map[string]string{"bases/" + string(base): ""})
}
