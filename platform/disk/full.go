// Package disk tells a full disk and damaged data from storage's other failures, and remembers having met them.
package disk

import (
	"errors"
	"log/slog"
	"runtime"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	postgresDiskFull = "53100"
	windowsDiskFull  = syscall.Errno(112)
)

// Full reports whether a file or a database could not be written for want of space.
func Full(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() == codes.SQLITE_FULL || failure.Code() == codes.SQLITE_IOERR_SHMSIZE // the index of the WAL could not grow
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code == postgresDiskFull
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || runtime.GOOS == "windows" && errors.Is(err, windowsDiskFull)
}

// RetryLevel is the level at which to log a failure that will be tried again. A full disk fails every
// attempt until someone frees space, and the server's log may well be on that disk.
func RetryLevel(err error) slog.Level {
	if Full(err) {
		return slog.LevelDebug
	}
	return slog.LevelWarn
}
