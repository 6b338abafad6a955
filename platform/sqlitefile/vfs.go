package sqlitefile

import (
	"encoding/binary"
	"errors"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// secure_delete zeroes a row where it lies. But when SQLite rearranges a page, it leaves the old copies of rows that moved
// in the page's unused middle, and nothing finds those again. This file is a VFS shim over the system's own, which zeroes
// that middle as each page is written to the database file. So no erasure has to rewrite the whole file.

const vfsName = "docket"

// maxPages keeps the first byte of a page that begins with a page's number below 2, so that it cannot be taken for a B-tree's.
const maxPages = 1<<25 - 1

// clearUnused zeroes what lies between a B-tree page's cell pointers and its cells. See sqlite.org/fileformat.html.
func clearUnused(page []byte) {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	header := 8
	switch page[0] {
	case interiorIndex, interiorTable:
		header = 12
	case leafIndex, leafTable:
	default:
		return
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from < to && to <= len(page) {
		clear(page[from:to])
	}
}

type (
	openFunc  = func(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32
	writeFunc = func(tls *libc.TLS, file, buffer uintptr, size int32, offset int64) int32
)

// shimmedMethods are the system's methods for a file, with the write replaced.
type shimmedMethods struct {
	sqlite3.Tsqlite3_io_methods
	write uintptr // the system's
}

var (
	systemVFS uintptr

	shimsMu sync.Mutex
	shims   = map[uintptr]uintptr{} // by the system's methods
)

var registerVFS = sync.OnceValue(func() error {
	tls := libc.NewTLS()
	defer tls.Close()
	name, err := libc.CString(vfsName)
	if systemVFS = sqlite3.Xsqlite3_vfs_find(tls, 0); err != nil || systemVFS == 0 {
		return errors.Join(err, errors.New("SQLite has no VFS"))
	}
	vfs := keep(tls, *at[sqlite3.Tsqlite3_vfs](systemVFS))
	shim := at[sqlite3.Tsqlite3_vfs](vfs)
	shim.FzName, shim.FpNext, shim.FxOpen = name, 0, cast[uintptr, openFunc](openShimmed)
	if sqlite3.Xsqlite3_vfs_register(tls, vfs, 0) != sqlite3.SQLITE_OK {
		return errors.New("SQLite refused a VFS")
	}
	return nil
})

func openShimmed(tls *libc.TLS, _, name, file uintptr, flags int32, outFlags uintptr) int32 {
	code := cast[openFunc](at[sqlite3.Tsqlite3_vfs](systemVFS).FxOpen)(tls, systemVFS, name, file, flags, outFlags)
	if code != sqlite3.SQLITE_OK || flags&sqlite3.SQLITE_OPEN_MAIN_DB == 0 {
		return code
	}
	shimsMu.Lock()
	defer shimsMu.Unlock()
	methods := &at[sqlite3.Tsqlite3_file](file).FpMethods
	if shims[*methods] == 0 {
		shim := shimmedMethods{Tsqlite3_io_methods: *at[sqlite3.Tsqlite3_io_methods](*methods)}
		shim.write, shim.FxWrite = shim.FxWrite, cast[uintptr, writeFunc](writeCleared)
		shims[*methods] = keep(tls, shim)
	}
	*methods = shims[*methods]
	return code
}

func writeCleared(tls *libc.TLS, file, buffer uintptr, size int32, offset int64) int32 {
	const smallestPage = 512
	if size >= smallestPage && offset > 0 && offset%int64(size) == 0 { // a whole page, and not the first, which has only the schema
		clearUnused(unsafe.Slice(at[byte](buffer), size)) //nolint:gosec // SQLite's own buffer, of that size
	}
	return cast[writeFunc](at[shimmedMethods](at[sqlite3.Tsqlite3_file](file).FpMethods).write)(tls, file, buffer, size, offset)
}

// cast converts between Go's pointers or functions, and the numbers by which the translated C knows them.
func cast[To, From any](value From) To { return *(*To)(unsafe.Pointer(&value)) } //nolint:gosec // both are one word

func at[T any](address uintptr) *T { return cast[*T](address) }

// keep copies a value into C's memory, for good.
func keep[T any](tls *libc.TLS, value T) uintptr {
	address := libc.Xmalloc(tls, libc.Tsize_t(unsafe.Sizeof(value)))
	*at[T](address) = value
	return address
}
