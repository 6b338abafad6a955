package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"docket/eventstore/seal"
	"docket/eventstore/sqlite"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// checkedAtStart is the size up to which a file is read whole before the server starts. A larger one is read while it serves.
const checkedAtStart = 64 << 20

// explain names the part in an error that is damage, and says what to do.
func (s *settings) explain(p part, err error) error {
	if !disk.Damaged(err) {
		return err
	}
	return fmt.Errorf("%w. %s", &disk.DamageError{Part: s.nameOf(p), Err: err}, cmp.Or(p.remedy, "The next start rebuilds it."))
}

// watches has a watch for each part.
type watches map[part]*disk.DamageWatch

func (s *settings) newWatches() watches {
	w := watches{}
	for _, p := range parts {
		isDamage := disk.Damaged
		if p == viewsPart {
			// A projection replaces its own tables, and so a query may miss one. Only a ruined file is beyond it.
			isDamage = func(err error) bool {
				return s.DB == "" && (disk.Corrupt(err) || disk.TableMissing(err) && strings.Contains(err.Error(), viewsPart.tables))
			}
		}
		w[p] = disk.NewDamageWatch(s.nameOf(p), isDamage)
	}
	return w
}

// found returns the parts that are known to be damaged.
func (w watches) found() (damaged []part) {
	for _, p := range parts {
		if w[p].Err() != nil {
			damaged = append(damaged, p)
		}
	}
	return damaged
}

// checkFiles reads whole the SQLite files that are small, or else those that are large, and notes any damage.
func (s *settings) checkFiles(ctx context.Context, w watches, small bool) {
	for _, p := range parts {
		if info, err := os.Stat(s.pathOf(p)); s.DB == "" && err == nil && small == (info.Size() <= checkedAtStart) {
			_ = w[p].Note(sqlite.Check(ctx, s.pathOf(p))) // whoever opens the file meets any other error
		}
	}
}

// beyondRepair returns the first damage that no rebuild can mend.
func (s *settings) beyondRepair(w watches) error {
	for _, p := range w.found() {
		if !p.rebuildable() {
			return s.explain(p, errors.Unwrap(w[p].Err()))
		}
	}
	return nil
}

// A rebuildError stops a node, so that the next can start without the parts that are damaged.
type rebuildError struct{ damaged []part }

func (*rebuildError) Error() string { return "storage is damaged, and the next start rebuilds it" }

// rebuildWanted returns a *rebuildError if there is damage, and a rebuild would mend all of it.
func (s *settings) rebuildWanted(w watches) error {
	if damaged := w.found(); len(damaged) > 0 && s.beyondRepair(w) == nil {
		return &rebuildError{damaged}
	}
	return nil
}

// awaitRebuild returns a *rebuildError when one is wanted, or nil when ctx ends.
func (s *settings) awaitRebuild(ctx context.Context, w watches) error {
	select {
	case <-w[viewsPart].Found():
	case <-w[sealPart].Found():
	case <-ctx.Done():
		return nil
	}
	return s.rebuildWanted(w)
}

// discard empties a part that can be rebuilt. The caller has the log open.
func (s *settings) discard(ctx context.Context, p part) error {
	if s.DB == "" {
		return s.eachFileOf(p, os.Remove)
	}
	forget := map[part]func(context.Context, sqldb.DB) error{sealPart: seal.Forget, viewsPart: projector.Forget}[p]
	return s.with(ctx, p, func(db sqldb.DB) error { return forget(ctx, db) })
}
