package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"docket/platform/sqlitefile"
)

const nameCheckEvery = 500 * time.Millisecond

// A fileName knows whether a path still leads to the file that is open. SQLite goes on committing to one that
// has been deleted, and all that it holds is lost when the process ends.
type fileName struct {
	path   string
	file   *sqlitefile.File
	opened os.FileInfo

	rescue sync.Once
	lost   atomic.Pointer[damage]
}

func (n *fileName) bind(path string, file *sqlitefile.File) (err error) {
	n.path, n.file = path, file
	n.opened, err = os.Stat(path)
	return err
}

// check looks at the path. If the file has gone from there, it saves a copy beside it.
func (n *fileName) check(ctx context.Context) error {
	found, err := os.Stat(n.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(found, n.opened) {
		n.rescue.Do(func() {
			rescued := n.path + ".rescued-" + time.Now().UTC().Format("20060102T150405")
			outcome := "it is saved as " + rescued + ": stop the server, and give that file the old name"
			err := n.file.Copy(context.WithoutCancel(ctx), rescued)
			if err != nil {
				outcome = fmt.Sprint("no copy could be saved: ", err)
			}
			n.lost.Store(new(damage("the file was deleted or replaced while it was open, and " + outcome)))
		})
	}
	return n.err()
}

// err returns what check has found.
func (n *fileName) err() error {
	if lost := n.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}
