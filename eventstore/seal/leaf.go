package seal

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

// Leaf commits to an event's envelope, less its position, and to the bytes of its payload.
// The record is each field in turn as a netstring, so no encoder's habits can change it.
// This format is permanent: a later field may only be added at the end, and only where it is set.
func Leaf(e *eventstore.Event) tlog.Hash {
	payload := sha256.Sum256(e.Data)
	fields := []string{
		e.ID, e.Type, e.Stream, strconv.FormatInt(e.Version, 10), strconv.FormatInt(e.Time.UnixMicro(), 10), strconv.Itoa(e.Schema),
		e.WorkspaceID, e.Actor.ID, e.Actor.Kind, e.Actor.OnBehalfOf, e.Actor.Via, e.CorrelationID, e.CausationID,
		hex.EncodeToString(payload[:]), "", "", "",
	}
	if r := e.Request; r != nil {
		copy(fields[len(fields)-3:], []string{r.Key, r.Hash, string(r.Answer)})
	}
	if e.Traceparent != "" {
		fields = append(fields, e.Traceparent)
	}
	record := make([]byte, 0, 512)
	for _, field := range fields {
		record = strconv.AppendInt(record, int64(len(field)), 10)
		record = append(append(append(record, ':'), field...), ',')
	}
	return tlog.RecordHash(record)
}

// A frontier is a Merkle tree that keeps only what it needs to grow: the roots of its complete subtrees.
type frontier struct {
	size  int64
	roots []tlog.Hash // largest first
}

func (f *frontier) add(leaf tlog.Hash) {
	for n := f.size; n&1 == 1; n >>= 1 {
		last := len(f.roots) - 1
		leaf, f.roots = tlog.NodeHash(f.roots[last], leaf), f.roots[:last]
	}
	f.size, f.roots = f.size+1, append(f.roots, leaf)
}

// tree returns the tree so far, which must not be empty.
func (f *frontier) tree() tlog.Tree {
	root := f.roots[len(f.roots)-1]
	for i := len(f.roots) - 2; i >= 0; i-- {
		root = tlog.NodeHash(f.roots[i], root)
	}
	return tlog.Tree{N: f.size, Hash: root}
}
