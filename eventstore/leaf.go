package eventstore

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// Leaf commits to an event's envelope, less its position, and to its content. Erasing the event does not change it.
// The record is each field in turn as a netstring, so no encoder's habits can change it.
// This format is permanent: a later field may only be added at the end, and only where it is set.
func (e *Event) Leaf() tlog.Hash {
	if e.Erased && e.KeptLeaf != (tlog.Hash{}) {
		return e.KeptLeaf
	}
	var correlation, key, hash, answer string
	if e.Salt == "" {
		correlation = e.CorrelationID
		key, hash, answer = e.Request.fields()
	}
	record := netstrings(make([]byte, 0, 512),
		e.ID, e.Type, e.Stream, strconv.FormatInt(e.Version, 10), strconv.FormatInt(e.Time.UnixMicro(), 10), strconv.Itoa(e.Schema),
		e.WorkspaceID, e.Actor.ID, e.Actor.Kind, e.Actor.OnBehalfOf, e.Actor.Via, correlation, e.CausationID, e.digest(), key, hash, answer)
	if e.Traceparent != "" {
		record = netstrings(record, e.Traceparent)
	}
	return tlog.RecordHash(record)
}

// digest stands in the leaf for the payload. With a salt, it also stands for all else that a caller can fill.
func (e *Event) digest() string {
	if e.Erased {
		return e.Digest
	}
	sum := sha256.New()
	if e.Salt != "" {
		key, hash, answer := e.Request.fields()
		sum.Write(netstrings(make([]byte, 0, 256), e.Salt, e.CorrelationID, key, hash, answer))
	}
	sum.Write(e.Data)
	return hex.EncodeToString(sum.Sum(nil))
}

func (r *Request) fields() (key, hash, answer string) {
	if r == nil {
		return "", "", ""
	}
	return r.Key, r.Hash, string(r.Answer)
}

func netstrings(to []byte, fields ...string) []byte {
	for _, field := range fields {
		to = strconv.AppendInt(to, int64(len(field)), 10)
		to = append(append(append(to, ':'), field...), ',')
	}
	return to
}
