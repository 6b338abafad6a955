package commands

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"docket/domain/access"
	"docket/domain/file"
	"docket/eventstore"
	"docket/platform/disk"
)

const testOwner = "job-1"

// threeChunks is a file that takes five appends, with the two of its catalog.
func threeChunks() []byte {
	content := make([]byte, 2*file.ChunkSize+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func store(ctx context.Context, svc *Service, content []byte) error {
	f, err := svc.receiveFile(ctx, bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	defer f.discard()
	return svc.storeFile(ctx, Call{By: access.System}, file.Owner{Stream: testOwner}, f)
}

// wantStoredOnce also checks that every event can be found from the file's owner.
func wantStoredOnce(t *testing.T, svc *Service, content []byte) {
	t.Helper()
	var read bytes.Buffer
	f, err := svc.openFile(t.Context(), testOwner, file.RefTo(content).Digest)
	if err := errors.Join(err, f.Copy(t.Context(), &read)); err != nil || !bytes.Equal(read.Bytes(), content) {
		t.Fatalf("read back %d bytes of %d: %v", read.Len(), len(content), err)
	}
	if events := eventsOfFiles(t, svc); events != 5 {
		t.Errorf("the file took %d events, want 5", events)
	}
}

func eventsOfFiles(t *testing.T, svc *Service) (count int) {
	t.Helper()
	for _, err := range eventstore.All(t.Context(), svc.log, eventstore.Start) {
		if count++; err != nil {
			t.Fatal(err)
		}
	}
	return count
}

func TestAnUploadThatIsCutShortShowsNothingAndResumes(t *testing.T) {
	t.Parallel()
	content, log := threeChunks(), newLog(t)
	log.failAt, log.loseReplyAt = 3, 6 // the second chunk, and then the third
	for _, stored := range []int{2, 4} {
		svc := New(log, nil)
		if err := store(t.Context(), svc, content); !errors.Is(err, eventstore.ErrUnavailable) {
			t.Fatal(err)
		}
		if _, err := svc.openFile(t.Context(), testOwner, file.RefTo(content).Digest); err == nil || eventsOfFiles(t, svc) != stored {
			t.Fatalf("want %d events and no file, got %d and %v", stored, eventsOfFiles(t, svc), err)
		}
	}
	svc := New(log, nil)
	if err := store(t.Context(), svc, content); err != nil {
		t.Fatal(err)
	}
	wantStoredOnce(t, svc, content)
	for _, most := range []int{0, 3, file.ChunkSize + 1, len(content) + 1} {
		if head, err := svc.readFile(t.Context(), testOwner, file.RefTo(content), most); err != nil || !bytes.Equal(head, content[:min(most, len(content))]) {
			t.Errorf("asked for %d bytes, and got %d: %v", most, len(head), err)
		}
	}
}

func TestNodesThatRaceToStoreAFileStoreItOnce(t *testing.T) {
	t.Parallel()
	content, log := threeChunks(), newLog(t)
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() {
			if err := store(t.Context(), New(log, nil), content); err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
	wantStoredOnce(t, New(log, nil), content)
}

// alteredLog turns a file that says "test" into one that says "best".
type alteredLog struct{ eventstore.Log }

func (l alteredLog) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	events, err := l.Log.ReadStream(ctx, stream, after, limit)
	for i := range events {
		events[i].Data = bytes.Replace(events[i].Data, []byte(`"dGVzdA=="`), []byte(`"YmVzdA=="`), 1)
	}
	return events, err
}

func TestAFileThatWasAlteredInTheLogIsNotServed(t *testing.T) {
	t.Parallel()
	svc, content := New(alteredLog{newLog(t)}, nil), []byte("test")
	if err := store(t.Context(), svc, content); err != nil {
		t.Fatal(err)
	}
	var read bytes.Buffer
	f, _ := svc.openFile(t.Context(), testOwner, file.RefTo(content).Digest)
	if err := f.Copy(t.Context(), &read); !errors.Is(err, disk.ErrDamaged) || read.Len() > 0 {
		t.Errorf("read %q: %v", &read, err)
	}
}

type liveTokens struct {
	Directory
	secrets []string
}

func (d liveTokens) Principal(_ context.Context, hash access.TokenHash) (access.Principal, bool, error) {
	return access.Principal{}, slices.ContainsFunc(d.secrets, func(s string) bool { return access.HashToken(s) == hash }), nil
}

func TestALiveTokenIsFoundInAFileHoweverThatArrives(t *testing.T) {
	t.Parallel()
	issued, chosen := NewToken(), `the "operator's" own choice`
	svc := New(newLog(t), liveTokens{secrets: []string{issued, chosen}})
	svc.OperatorToken, svc.Scratch = chosen, t.TempDir()
	for secret, want := range map[string]error{issued: access.ErrSecretInText, chosen: access.ErrSecretInText, NewToken(): nil} {
		text := strings.Repeat("\x00", 300) + secret + "\n"
		for _, size := range []int64{int64(len(text)), -1} {
			f, err := svc.receiveFile(t.Context(), iotest.OneByteReader(strings.NewReader(text)), size)
			if !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", secret, err, want)
			} else if err == nil {
				f.discard()
			}
		}
	}
	if left, _ := os.ReadDir(svc.Scratch); len(left) > 0 || !svc.spooled.TryAcquire(maxSpooled) {
		t.Errorf("the uploads left %v behind, or kept their room", left)
	}
	if _, err := svc.receiveFile(t.Context(), strings.NewReader("x"), -1); !errors.Is(err, errUploadsBusy) {
		t.Errorf("with no room left, an upload got %v", err)
	}
}
