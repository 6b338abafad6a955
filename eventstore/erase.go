package eventstore

import (
	"errors"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"
)

// Tombstone is the type of the event that ends a stream which is to be erased. Its envelope says all that there is
// to say, because it is erased with the rest.
const Tombstone = "stream.erased"

// ViaErasure begins how a tombstone's actor came to act. The id of the erasure that covers the stream follows.
const ViaErasure = "erasure:"

// ViaRestore is how a restore comes to order an erasure again.
const ViaRestore = "restore"

// ErrNotOrdered refuses to erase a stream that does not end in a tombstone.
var ErrNotOrdered = errors.New("no erasure covers the stream")

// Blank returns what remains of an event once it is erased. It has the same Leaf, and nothing that a caller wrote.
func (e *Event) Blank() Event {
	blank := *e
	if e.Erased {
		return blank
	}
	blank.Erased, blank.Data, blank.Salt, blank.Request = true, nil, "", nil
	switch {
	case e.Salt != "":
		blank.Digest, blank.CorrelationID = e.digest(), ""
	case e.Request == nil && uuid.Validate(e.CorrelationID) == nil:
		blank.Digest = e.digest()
	default: // an unsalted leaf holds the request and the correlation id as they are, so it cannot be worked out without them
		blank.KeptLeaf, blank.CorrelationID = e.Leaf(), ""
	}
	return blank
}

// ErrInTheClear says that a backend hides a stream from Docket, but cannot take it out of its storage.
var ErrInTheClear = errors.New("EventStoreDB holds some of this unencrypted, as an earlier release wrote it, and cannot change an event. " +
	"Docket no longer shows it. To finish, move the log to a new namespace, as docs/erasure.md describes")

// Gone reports whether an event has nothing to say but that its stream has been erased, or is about to be.
func (e *Event) Gone() bool { return e.Erased || e.Type == Tombstone }

// WellFormed reports whether an event is either whole or blank. Its leaf covers nothing else.
func (e *Event) WellFormed() bool {
	if !e.Erased {
		return e.Digest == "" && e.KeptLeaf == tlog.Hash{}
	}
	return e.Data == nil && e.Salt == "" && e.Request == nil && (e.Digest == "") != (e.KeptLeaf == tlog.Hash{})
}
