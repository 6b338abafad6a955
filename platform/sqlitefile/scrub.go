package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// zeroing is the user_version of a file in which whatever was deleted has been overwritten. An older file has 0.
const zeroing = 1

var errReaders = errors.New("a long query keeps the write-ahead log in use")

// prepareToZero marks a new file as one that holds nothing deleted, and bounds its size.
func (c *Conn) prepareToZero() error {
	pages, err := c.number(`PRAGMA page_count`)
	if err == nil && pages > maxPages {
		return fmt.Errorf("the file has more than %d pages; move to PostgreSQL", maxPages)
	} else if err == nil && pages <= 1 {
		err = c.Exec(fmt.Sprint(`PRAGMA user_version = `, zeroing))
	}
	return errors.Join(err, c.Exec(fmt.Sprint(`PRAGMA max_page_count = `, maxPages)))
}

// Scrub sees to it that nothing which has been deleted or overwritten is left in the file, or in its write-ahead log.
// A file from an older release is rewritten, once.
func (f *File) Scrub(ctx context.Context) error {
	return borrow(ctx, f.writer, func(c *Conn) error {
		version, err := c.number(`PRAGMA user_version`)
		if err == nil && version < zeroing {
			err = c.rewrite()
		}
		if err != nil {
			return err
		}
		return c.Query(`PRAGMA wal_checkpoint(TRUNCATE)`, nil, func(rows *sql.Rows) error {
			var busy, frames, written int
			if rows.Next() {
				err = rows.Scan(&busy, &frames, &written)
			}
			if busy != 0 {
				return errReaders
			}
			return err
		})
	})
}

// rewrite takes room on the disk for the copy, and not in memory.
func (c *Conn) rewrite() error {
	_, err := c.conn.ExecContext(context.Background(), fmt.Sprint(`PRAGMA temp_store = FILE; VACUUM; PRAGMA user_version = `, zeroing))
	_, undone := c.conn.ExecContext(context.Background(), `PRAGMA temp_store = MEMORY`)
	return errors.Join(err, undone)
}

func (c *Conn) number(query string) (n int64, err error) {
	err = c.conn.QueryRowContext(context.Background(), query).Scan(&n)
	return n, err
}
