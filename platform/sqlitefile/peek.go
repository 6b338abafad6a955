package sqlitefile

import (
	"bytes"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
)

const (
	walHeaderSize = 32
	walMagic      = "\x37\x7f\x06"
)

// needsNewIndex tells by its first bytes a write-ahead file that SQLite cannot read unless it may write the -shm index:
// one that is spoilt, or has a header and nothing more, as when its writer is killed in its first commit.
func needsNewIndex(wal []byte) bool {
	return len(wal) == walHeaderSize || len(wal) > walHeaderSize && !bytes.HasPrefix(wal, []byte(walMagic))
}

func startOf(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// Peek lends the database at path for reading, if there is one, and changes nothing that it stores.
func Peek(path string, read func(*sql.DB) error) error {
	// On opening an empty file, SQLite would delete the write-ahead file beside it.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	// Even a reader creates the write-ahead files, and leaves them behind. If there are none, nobody has the database open.
	mode := "?mode=ro&_pragma=busy_timeout(10000)"
	if start, err := startOf(path+"-wal", walHeaderSize+1); errors.Is(err, fs.ErrNotExist) {
		mode += "&immutable=1"
	} else if err != nil {
		return err
	} else if _, err := os.Stat(path + "-shm"); err == nil && !needsNewIndex(start) {
		mode += "&readonly_shm=1"
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+mode)
	if err != nil {
		return err
	}
	defer db.Close()
	return read(db)
}
