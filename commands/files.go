package commands

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/eventstore"
	"docket/platform/disk"
)

// This file is the one store for files. It authorises nothing: that is for the use cases of each kind of owner.

func catalogOf(owner string) target { return on(file.Catalogs, derive("files of "+owner)) }

// storeFile puts a file that has been received in the log. Whoever stores the same file for the same owner appends the
// same chunks to the same stream, so a retry resumes it and a race is harmless.
func (svc *Service) storeFile(ctx context.Context, call Call, owner file.Owner, f *receivedFile) error {
	call = Call{By: call.By, Correlation: call.Correlation} // its other terms are about the owner's stream
	var entry file.Entry
	_, err := execute(ctx, svc, call, catalogOf(owner.Stream), func(c *file.Catalog) (out outcome, err error) {
		entry, out.events, err = c.Begin(owner, f.Ref, file.ID(uuid.NewString()))
		return out, err
	})
	if err != nil || entry.Whole {
		return err
	}
	// The stream is never folded, so it stays out of the cache.
	s := &stream{name: file.Files.Stream(string(entry.ID)), category: file.Files, folded: folded{state: stateless{}, workspace: string(owner.Workspace)}}
	buffer := make([]byte, min(f.Size, file.ChunkSize))
	for offset := int64(0); offset < f.Size; offset += file.ChunkSize {
		chunk := file.ChunkAdded{Span: file.Span{Offset: offset, Size: min(f.Size-offset, file.ChunkSize)}}
		chunk.Content = buffer[:chunk.Size]
		if _, err := f.content.ReadAt(chunk.Content, offset); err != nil {
			return err
		}
		s.version = offset / file.ChunkSize
		err := svc.append(ctx, s, call, outcome{events: []event.Event{chunk}}, nil)
		if errors.Is(err, eventstore.ErrConflict) { // this chunk is there, unless a tombstone is
			_, err = File{entry, svc.log}.chunk(ctx, offset/file.ChunkSize)
		}
		if err != nil {
			return err
		}
	}
	_, err = execute(ctx, svc, call, catalogOf(owner.Stream), func(c *file.Catalog) (outcome, error) { return decided(c.Finish(f.Digest), nil) })
	return err
}

type stateless struct{}

func (stateless) Evolve(event.Event, int64) {}

// requireFiles refuses, as file_missing, any reference that is not to a whole file of the owner's stream.
func (svc *Service) requireFiles(ctx context.Context, owner string, refs ...file.Ref) error {
	_, err := inspect(ctx, svc, catalogOf(owner), func(c *file.Catalog) (any, error) { return nil, c.Require(refs...) })
	return err
}

// A File is a whole one that the caller may read. The zero File is empty.
type File struct {
	file.Entry
	log eventstore.Log
}

// openFile finds one of the files of the owner's stream.
func (svc *Service) openFile(ctx context.Context, owner string, digest file.Digest) (File, error) {
	entry, err := inspect(ctx, svc, catalogOf(owner), func(c *file.Catalog) (file.Entry, error) { return c.Find(digest) })
	return File{entry, svc.log}, err
}

// readFile returns the first bytes of one of the files of the owner's stream. A zero Ref has none.
func (svc *Service) readFile(ctx context.Context, owner string, ref file.Ref, most int) ([]byte, error) {
	if ref.Size == 0 {
		return nil, nil
	}
	f, err := svc.openFile(ctx, owner, ref.Digest)
	if err != nil {
		return nil, err
	}
	return f.Head(ctx, most)
}

// Head returns the file's first bytes.
func (f File) Head(ctx context.Context, most int) (head []byte, _ error) {
	for n := int64(0); n*file.ChunkSize < min(int64(most), f.Size); n++ {
		chunk, err := f.chunk(ctx, n)
		if err != nil {
			return nil, err
		}
		head = append(head, chunk[:min(len(chunk), most-len(head))]...)
	}
	return head, nil
}

// Copy writes out the file, a chunk at a time. If the log no longer holds what was stored, the last is withheld.
func (f File) Copy(ctx context.Context, to io.Writer) error {
	read := file.NewHasher()
	for offset := int64(0); offset < f.Size; offset += file.ChunkSize {
		chunk, err := f.chunk(ctx, offset/file.ChunkSize)
		if err != nil {
			return err
		}
		if _, _ = read.Write(chunk); offset+file.ChunkSize >= f.Size && read.Ref() != f.Ref {
			return fmt.Errorf("%w: file %s does not match its digest", disk.ErrDamaged, f.ID)
		}
		if _, err := to.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (f File) chunk(ctx context.Context, n int64) ([]byte, error) {
	found, err := f.log.ReadStream(ctx, file.Files.Stream(string(f.ID)), n, 1)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fmt.Errorf("%w: file %s lacks its chunk %d", disk.ErrDamaged, f.ID, n+1)
	case found[0].Gone():
		return nil, fault.ErrErased
	}
	e, err := file.Files.Decode(found[0].Type, found[0].Schema, found[0].Data)
	chunk, _ := e.(file.ChunkAdded)
	return chunk.Content, err
}
