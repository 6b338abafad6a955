package disk

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"docket/platform/sqldb"
)

// A Probe writes some bytes, and takes them back. Asking how much is free would
// miss a quota, and PostgreSQL cannot be asked.
type Probe func(ctx context.Context, size int64) error

// InFolder probes the disk that a folder is on.
func InFolder(folder string) Probe {
	return func(_ context.Context, size int64) error {
		file, err := os.CreateTemp(folder, ".probe-*")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		_, err = io.CopyN(file, rand.Reader, size) // zeros would take no room where files are compressed
		return errors.Join(err, file.Close())
	}
}

var errTakenBack = errors.New("the probe is rolled back")

// InPostgres probes the disk that a database's tables are on.
func InPostgres(db sqldb.DB) Probe {
	const rowSize = 1 << 10 // too short to be compressed
	return func(ctx context.Context, size int64) error {
		fill := sqldb.Statement{SQL: fmt.Sprintf(`CREATE UNLOGGED TABLE docket_probe AS SELECT repeat('x', %d) FROM generate_series(1, %d)`,
			rowSize, size/rowSize)}
		err := db.Write(ctx, func(tx sqldb.Tx) error {
			if err := tx.Exec(ctx, fill); err != nil {
				return err
			}
			return errTakenBack
		})
		if errors.Is(err, errTakenBack) {
			return nil
		}
		return err
	}
}
