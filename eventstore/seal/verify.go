package seal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

// A Finding names the first place at which an export is not what was sealed.
type Finding struct {
	Line   int
	Number int64  // of the event in the log, from 1
	ID     string // if it is known
	What   string
}

func (f *Finding) Error() string {
	id := ""
	if f.ID != "" {
		id = fmt.Sprintf(" (%.64q)", f.ID)
	}
	return fmt.Sprintf("line %d: event %d%s %s", f.Line, f.Number, id, f.What)
}

// Verified is what a chain of exports proves.
type Verified struct {
	Tree       tlog.Tree
	Checkpoint Checkpoint
	// Erased counts the blank events, each of which one of the Erasures covers.
	Erased   int64
	Erasures []*Erasure

	gone map[string]bool
}

// ErrNotSince marks an export that is sound in itself, but does not follow from the earlier checkpoint.
var ErrNotSince = errors.New("the log has not only grown since the earlier checkpoint")

// An Export is one file of a chain. The first begins with the log, and each of the others where the last ended, or sooner.
type Export struct {
	Name string
	// Read lends the file's text, from its start.
	Read func(func(io.Reader) error) error
}

// Verify checks a chain of exports, holding a count for each stream in memory and no more. It also checks that the log has
// only grown since an earlier tree, which may be empty. If visit is not nil, it gets each event once its signature is found good.
func Verify(chain []Export, key PublicKey, since tlog.Tree, visit func(*eventstore.Event) error) (verified Verified, err error) {
	v := verification{key: key, kept: since, visit: visit, ledger: newLedger()}
	for _, export := range chain {
		err = export.Read(func(file io.Reader) (err error) {
			verified, err = v.read(file)
			return err
		})
		if err != nil && len(chain) > 1 {
			return verified, fmt.Errorf("%s: %w", export.Name, err)
		} else if err != nil {
			return verified, err
		}
	}
	if n := verified.Tree.N; n < since.N {
		return Verified{}, fmt.Errorf("%w: that covers %d events, so event %d was cut off, or the export is the older of the two", ErrNotSince, since.N, n+1)
	}
	verified.Erased, err = v.ledger.close()
	verified.Erasures, verified.gone = v.ledger.List, v.ledger.gone()
	return verified, err
}

func (v *verification) read(file io.Reader) (Verified, error) {
	v.before, v.next, v.closing = v.tree.size, "", nil
	for lines := newLineReader(file); ; {
		chunk, err := lines.next()
		if err != nil {
			return Verified{}, err
		}
		if len(chunk) == 0 {
			return v.finish(lines.count)
		}
		readAll(chunk, v.key)
		for i := range chunk {
			if err := v.take(&chunk[i]); err != nil {
				return Verified{}, v.explain(err, chunk[i:], lines)
			}
		}
	}
}

// A line is one of an export, with all that can be known of it alone.
type line struct {
	number int
	text   []byte

	eventLine
	closing *closingLine
	leaf    tlog.Hash
	signed  bool
	err     error
}

func (l *line) read(key PublicKey) {
	if l.err = json.Unmarshal(l.text, &l.eventLine, json.RejectUnknownMembers(true)); l.err == nil {
		l.leaf = l.Leaf()
		l.signed = l.WellFormed() && l.Time.Equal(l.Time.Truncate(time.Microsecond)) && key.verifier.Verify(attestation(l.Seal.Number, l.leaf), l.Seal.Signature)
	} else if closing := new(closingLine); json.Unmarshal(l.text, closing, json.RejectUnknownMembers(true)) == nil {
		l.closing, l.err = closing, nil
	}
}

// readAll spreads the signatures, which are most of the work, over the cores.
func readAll(chunk []line, key PublicKey) {
	var readers sync.WaitGroup
	for first, stride := 0, runtime.GOMAXPROCS(0); first < stride; first++ {
		readers.Go(func() {
			for i := first; i < len(chunk); i += stride {
				chunk[i].read(key)
			}
		})
	}
	readers.Wait()
}

type verification struct {
	key   PublicKey
	kept  tlog.Tree
	visit func(*eventstore.Event) error

	tree   frontier
	ledger ledger

	// Of the file at hand.
	before  int64  // how many events the earlier files had
	next    string // the id that the last event says comes after it
	closing *closingLine
}

func (v *verification) take(l *line) error {
	found := &Finding{Line: l.number, Number: v.tree.size + 1, ID: v.next}
	switch {
	case v.closing != nil:
		return fmt.Errorf("line %d comes after the checkpoint, which does not cover it", l.number)
	case l.closing != nil:
		v.closing = l.closing
		return nil
	case l.err != nil:
		found.What = fmt.Sprintf("was edited or cut off: the line cannot be read (%v)", l.err)
	case !l.signed && l.Seal.Number == 0:
		found.What = fmt.Sprintf("should come here, but %.64q has no seal: it was added or edited", l.ID)
	case !l.signed:
		found.What = "was edited: it is not what was sealed"
		if found.ID == "" {
			found.ID = l.ID
		}
	case l.Seal.Number <= v.before && v.tree.size == v.before: // an earlier file had it
		return nil
	case l.Seal.Number > found.Number && v.tree.size == v.before && l.Seal.Previous == "":
		return fmt.Errorf("it begins at event %d, and event %d should come next: give the full export first, and then each later one in order", l.Seal.Number, found.Number)
	case l.Seal.Number < found.Number:
		found.Number, found.ID, found.What = l.Seal.Number, l.ID, "is repeated"
	case l.Seal.Number > found.Number:
		if l.Seal.Number == found.Number+1 {
			found.ID = l.Seal.Previous
		}
		found.What = fmt.Sprintf("was removed, or swapped with a later one: event %d (%q) stands in its place", l.Seal.Number, l.ID)
	default:
		return v.accept(l)
	}
	return found
}

func (v *verification) accept(l *line) error {
	v.tree.add(l.leaf)
	v.next = l.Seal.Next
	if v.tree.size == v.kept.N && v.tree.tree() != v.kept {
		return fmt.Errorf("%w: its first %d events have been rewritten and signed again", ErrNotSince, v.kept.N)
	}
	if err := v.ledger.take(l); err != nil || v.visit == nil {
		return err
	}
	return v.visit(&l.Event)
}

// explain tells an edit of the very first event from the wrong key, which fails every signature alike.
func (v *verification) explain(err error, rest []line, lines *lineReader) error {
	if _, found := errors.AsType[*Finding](err); !found || v.tree.size > v.before || rest[0].signed || rest[0].err != nil {
		return err
	}
	if len(rest) == 1 {
		rest, _ = lines.next()
		readAll(rest, v.key)
	}
	for _, l := range rest {
		if l.signed {
			return err
		}
	}
	return errors.New("nothing in the export is as it was signed with this key: check that the key is the deployment's, and that no tool has rewritten the JSON")
}

func (v *verification) finish(lines int) (Verified, error) {
	cut := &Finding{Line: lines, Number: v.tree.size + 1, ID: v.next}
	switch {
	case v.closing == nil && v.tree.size == v.before:
		return Verified{}, errors.New("the file is empty")
	case v.closing == nil && v.next == "":
		return Verified{}, fmt.Errorf("the checkpoint that should follow event %d was cut off", v.tree.size)
	case v.closing == nil:
		cut.Line, cut.What = lines+1, "was cut off, with all that follows it and the checkpoint"
		return Verified{}, cut
	}
	signed, err := v.key.Open(v.closing.Checkpoint)
	switch {
	case err != nil:
		return Verified{}, fmt.Errorf("the closing checkpoint: %w", err)
	case v.tree.size < signed.N, v.next != "":
		cut.What = fmt.Sprintf("was cut off: the checkpoint covers %d events", signed.N)
		return Verified{}, cut
	case v.tree.size > signed.N || v.tree.tree() != signed:
		return Verified{}, fmt.Errorf("the %d events do not hash to the closing checkpoint, which covers %d", v.tree.size, signed.N)
	}
	return Verified{Tree: signed, Checkpoint: v.closing.Checkpoint}, nil
}

// KeyIn returns the public key that an export says it was signed with. That shows damage, not forgery.
func KeyIn(export io.Reader) (PublicKey, error) {
	var last []byte
	for lines := newLineReader(export); ; {
		chunk, err := lines.next()
		if err != nil {
			return PublicKey{}, err
		}
		if len(chunk) == 0 {
			break
		}
		last = chunk[len(chunk)-1].text
	}
	var closing closingLine
	if json.Unmarshal(last, &closing) != nil || closing.Checkpoint == "" {
		return PublicKey{}, errors.New("the file does not end with a checkpoint: it is cut off, or is no audit export")
	}
	return ParsePublicKey(closing.PublicKey)
}

type lineReader struct {
	scanner *bufio.Scanner
	count   int
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), 2*eventstore.MaxAppendSize)
	return &lineReader{scanner: scanner}
}

// next returns a page of the lines that are not blank, and none at the end.
func (r *lineReader) next() (chunk []line, err error) {
	for size := 0; len(chunk) < eventstore.PageSize && size < eventstore.MaxReadSize && r.scanner.Scan(); {
		if r.count++; len(bytes.TrimSpace(r.scanner.Bytes())) > 0 {
			chunk, size = append(chunk, line{number: r.count, text: bytes.Clone(r.scanner.Bytes())}), size+len(r.scanner.Bytes())
		}
	}
	if err := r.scanner.Err(); err != nil && len(chunk) == 0 {
		return nil, fmt.Errorf("line %d cannot be read: %w", r.count+1, err)
	}
	return chunk, nil
}
