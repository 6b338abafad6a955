package file

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Catalogs is the category of the streams that list one resource's files. Only admins see their events, and those of
// Files. Everyone else learns of a file from the event of its owner that names it.
var Catalogs = event.NewCategory("catalog", event.On(event.NoTopic),
	event.Of(Begun{Owner: "job-019cadf7-41b2-7c6e-8f03-9b5d2e6a7c14"}, func(e Begun) string {
		return "Began to store a file of " + sizeInWords(e.Size) + " for " + e.Owner
	}),
	event.Of(Stored{}, func(e Stored) string { return "Stored the whole of a file of " + sizeInWords(e.Size) }),
)

// The limits on one file, and on the files of one resource together.
const (
	MaxSize      = 256 << 20
	MaxTotalSize = 2 << 30
	MaxCount     = 20_000
)

var (
	// ErrTooLarge refuses a file that is past MaxSize.
	ErrTooLarge = fault.New(fault.TooLarge, "too_large", "A file can hold at most %d MiB.", MaxSize>>20)
	// ErrDigestMismatch refuses content that is not what its sender said.
	ErrDigestMismatch = fault.New(fault.Invalid, "digest_mismatch", "The content does not have that digest, so it was not stored. Send it again, under its own SHA-256.")
	errFull           = fault.New(fault.TooLarge, "too_large", "One resource can have at most %d files, of %d GiB together.", MaxCount, MaxTotalSize>>30)
)

// An ID is that of a file's stream. It is random: a stream's name outlasts its erasure, and must say nothing of the content.
type ID string

// An Owner is the resource that a file belongs to.
type Owner struct {
	Stream    string
	Workspace access.WorkspaceID
}

type (
	// Begun lists a file before any of its chunks is stored, so that even half of one can be found from its owner.
	Begun struct {
		ID ID `json:"file_id" doc:"Its chunks are in the stream file-ID."`
		Ref
		Owner     string             `json:"owner" doc:"The stream of the resource that it belongs to."`
		Workspace access.WorkspaceID `json:"workspace_id,omitempty"`
	}
	// Stored says that all of a file's chunks are in the log. From then on it can be read, and named by its owner's events.
	Stored struct{ Ref }
)

func (Begun) EventType() string  { return "file.begun" }
func (Stored) EventType() string { return "file.stored" }

// Audience implements access.Founding.
func (e Begun) Audience() access.Audience { return access.Audience{Workspace: e.Workspace} }

// An Entry is what a catalog knows of one file.
type Entry struct {
	ID ID
	Ref
	Whole bool
}

// A Catalog is all of one resource's files, whole or not.
type Catalog struct {
	entries map[Digest]Entry
	size    int64
}

// Evolve implements event.State.
func (c *Catalog) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case Begun:
		if c.entries == nil {
			c.entries = map[Digest]Entry{}
		}
		c.entries[e.Digest] = Entry{ID: e.ID, Ref: e.Ref}
		c.size += e.Size
	case Stored:
		entry := c.entries[e.Digest]
		entry.Whole = true
		c.entries[e.Digest] = entry
	}
}

// Footprint estimates the bytes that the catalog takes in memory.
func (c *Catalog) Footprint() int { return 256 * len(c.entries) }

// Admit refuses a file for which there is no room. One that is listed has its room.
func (c *Catalog) Admit(ref Ref) error {
	switch _, listed := c.entries[ref.Digest]; {
	case ref.Size > MaxSize:
		return ErrTooLarge
	case !listed && (len(c.entries) >= MaxCount || c.size+ref.Size > MaxTotalSize):
		return errFull
	}
	return nil
}

// Begin lists a file under a new id, unless it is listed. It returns the entry that all who upload it are to fill.
func (c *Catalog) Begin(owner Owner, ref Ref, id ID) (Entry, []event.Event, error) {
	if entry, listed := c.entries[ref.Digest]; listed {
		return entry, nil, nil
	}
	if err := c.Admit(ref); err != nil {
		return Entry{}, nil, err
	}
	return Entry{ID: id, Ref: ref}, []event.Event{Begun{ID: id, Ref: ref, Owner: owner.Stream, Workspace: owner.Workspace}}, nil
}

// Finish records that a listed file is whole.
func (c *Catalog) Finish(digest Digest) []event.Event {
	if entry, listed := c.entries[digest]; listed && !entry.Whole {
		return []event.Event{Stored{entry.Ref}}
	}
	return nil
}

// Find returns a file that is whole. Any other does not exist yet.
func (c *Catalog) Find(digest Digest) (Entry, error) {
	if entry := c.entries[digest]; entry.Whole {
		return entry, nil
	}
	return Entry{}, fault.NotFound("file")
}

// Require refuses to let an event name any file that is not whole. A zero Ref names none.
func (c *Catalog) Require(refs ...Ref) error {
	for _, ref := range refs {
		if entry := c.entries[ref.Digest]; ref != (Ref{}) && (!entry.Whole || entry.Ref != ref) {
			return fault.New(fault.Invalid, "file_missing", "No file of %d bytes has been uploaded under the digest %.80q. Upload it first.", ref.Size, ref.Digest)
		}
	}
	return nil
}
