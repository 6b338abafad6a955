package commands

import (
	"bytes"
	"context"
	"io"
	"os"

	"golang.org/x/sync/semaphore"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/platform/disk"
)

// maxSpooled bounds the bytes of the uploads that a node holds on disk at once.
const maxSpooled = 8 * file.MaxSize

var errUploadsBusy = fault.New(fault.Unavailable, "busy", "Too many large files are being uploaded. Try again shortly.")

// An Upload is a file on its way in.
type Upload struct {
	// Digest is what its sender says that it has, and Size is -1 if they have not said.
	Digest  file.Digest
	Size    int64
	Content io.Reader
	// Token is the sender's, whose rights may end while the content arrives.
	Token access.TokenHash
}

// upload stores a file for the owner that authorise returns. That is asked before the content is read, and again after.
func (svc *Service) upload(ctx context.Context, call Call, up Upload, authorise func(access.Principal) (file.Owner, error)) (file.Ref, error) {
	owner, err := authorise(call.By)
	if err != nil {
		return file.Ref{}, err
	} else if !up.Digest.Valid() {
		return file.Ref{}, fault.InField("digest", "must be sha256: and 64 lower-case hexadecimal digits")
	}
	promised := file.Ref{Digest: up.Digest, Size: max(up.Size, 0)}
	if _, err := inspect(ctx, svc, catalogOf(owner.Stream), func(c *file.Catalog) (any, error) { return nil, c.Admit(promised) }); err != nil {
		return file.Ref{}, err
	}
	f, err := svc.receiveFile(ctx, up.Content, up.Size)
	if err != nil {
		return file.Ref{}, err
	}
	defer f.discard()
	if f.Digest != up.Digest {
		return file.Ref{}, file.ErrDigestMismatch
	}
	if call.By, err = svc.Authenticate(ctx, up.Token); err != nil {
		return file.Ref{}, err
	} else if _, err := authorise(call.By); err != nil {
		return file.Ref{}, err
	}
	return f.Ref, svc.storeFile(ctx, call, owner, f)
}

// A receivedFile has arrived whole, holds no live token, and is not in the log yet. The log takes nothing back, so
// no part of a file goes there before all of it has been checked.
type receivedFile struct {
	file.Ref
	content io.ReaderAt
	discard func()
}

// receiveFile reads a file of the given size, or -1 if that is not known. One of more than a chunk waits on disk.
func (svc *Service) receiveFile(ctx context.Context, from io.Reader, size int64) (*receivedFile, error) {
	hasher := file.NewHasher()
	check := io.MultiWriter(hasher, &fileScreen{tokens: tokenFinder{svc: svc}, ctx: ctx})
	if size >= 0 && size <= file.ChunkSize {
		content, err := io.ReadAll(io.TeeReader(io.LimitReader(from, size), check))
		return &receivedFile{Ref: hasher.Ref(), content: bytes.NewReader(content), discard: func() {}}, err
	}
	spool, err := svc.newSpool()
	if err != nil {
		return nil, err
	}
	read, err := io.Copy(io.MultiWriter(check, spool), io.LimitReader(from, file.MaxSize+1))
	if err == nil && read > file.MaxSize {
		err = file.ErrTooLarge
	}
	if err != nil {
		spool.discard()
		return nil, err
	}
	return &receivedFile{Ref: hasher.Ref(), content: spool.file, discard: spool.discard}, nil
}

// A spool is a temporary file. It takes its room as it fills, so an upload that dawdles keeps none from the others.
type spool struct {
	file  *os.File
	named bool // the system does not let an open file be removed, so a crash would leave it behind
	room  *semaphore.Weighted
	taken int64
}

func (svc *Service) newSpool() (*spool, error) {
	f, err := os.CreateTemp(svc.Scratch, "upload-")
	if err != nil && !disk.Full(err) { // a node on PostgreSQL need have no folder of its own
		f, err = os.CreateTemp("", "docket-upload-")
	}
	if err != nil {
		return nil, err
	}
	return &spool{file: f, named: os.Remove(f.Name()) != nil, room: svc.spooled}, nil
}

func (s *spool) Write(data []byte) (int, error) {
	if !s.room.TryAcquire(int64(len(data))) {
		return 0, errUploadsBusy
	}
	s.taken += int64(len(data))
	return s.file.Write(data)
}

func (s *spool) discard() {
	if _ = s.file.Close(); s.named {
		_ = os.Remove(s.file.Name())
	}
	s.room.Release(s.taken)
}

// A fileScreen fails when a live token is written to it, even across two writes.
type fileScreen struct {
	ctx    context.Context
	tokens tokenFinder
	window []byte
}

func (s *fileScreen) Write(data []byte) (int, error) {
	const longestToken = 128 // with its underscore escaped many times over
	chosen := s.tokens.svc.OperatorToken
	overlap := min(len(s.window), max(longestToken, 2*len(chosen)))
	s.window = append(append(s.window[:0], s.window[len(s.window)-overlap:]...), data...)
	raw := len(chosen) >= minOperatorToken && bytes.Contains(s.window, []byte(chosen)) && s.tokens.isLive(s.ctx, chosen)
	if raw || !bytes.Equal(s.tokens.strike(s.ctx, s.window), s.window) {
		return 0, access.ErrSecretInText
	}
	return len(data), s.tokens.err
}
