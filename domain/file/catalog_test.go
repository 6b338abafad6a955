package file

import (
	"errors"
	"strconv"
	"testing"
)

func TestACatalogAdmitsFilesUpToEachLimit(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]struct {
		files int
		size  int64
	}{"size": {MaxTotalSize / MaxSize, MaxSize}, "count": {MaxCount, 0}} {
		var c Catalog
		for i := range limit.files {
			_, events, err := c.Begin(Owner{}, Ref{Digest(strconv.Itoa(i)), limit.size}, "id")
			if err != nil {
				t.Fatalf("%s: file %d: %v", name, i+1, err)
			}
			c.Evolve(events[0], 0)
		}
		if _, _, err := c.Begin(Owner{}, RefTo([]byte("1")), "id"); !errors.Is(err, errFull) {
			t.Errorf("%s: one more byte got %v", name, err)
		}
		if err := c.Admit(Ref{"0", limit.size}); err != nil {
			t.Errorf("%s: a listed file cannot be resumed: %v", name, err)
		}
	}
}

func TestOnlyAWholeFileCanBeNamed(t *testing.T) {
	t.Parallel()
	var c Catalog
	ref := RefTo([]byte("test"))
	if c.Evolve(Begun{Ref: ref}, 1); c.Require(ref) == nil {
		t.Error("half a file can be named")
	}
	if c.Evolve(Stored{ref}, 2); c.Require(ref, Ref{}) != nil {
		t.Error("a whole file, or none, cannot be named")
	}
	if c.Require(Ref{ref.Digest, 5}) == nil || c.Require(Ref{Size: 4}) == nil {
		t.Error("a file can be named with the wrong size, or by its size alone")
	}
}
