package seal

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/platform/disk"
)

// A mark goes with each event of an export. The closing checkpoint alone proves the export, but a root
// hash cannot say where two logs differ. The signature can, and the neighbours' ids name an event that is gone.
type mark struct {
	Number    int64  `json:"number"` // from 1
	Signature []byte `json:"signature"`
	Previous  string `json:"previous,omitempty"`
	Next      string `json:"next,omitempty"`
}

// An eventLine is each line of an export but the last.
type eventLine struct {
	eventstore.Event
	Seal mark `json:"seal"`
}

// A closingLine ends an export.
type closingLine struct {
	Checkpoint Checkpoint `json:"checkpoint"`
	// PublicKey lets a restore check the file for damage. An auditor must get the key some other way.
	PublicKey string `json:"public_key"`
}

// ErrPastTheEnd refuses an export of what follows more events than there are.
var ErrPastTheEnd = errors.New("the log has fewer events than that")

// Export returns a function that writes the log as JSON Lines, less its first since events, closed by a checkpoint
// that covers all of it. After a breach the log is held against the last checkpoint signed before it,
// so that Verify fails, and names the event where it can.
func (s *Seal) Export(ctx context.Context, since int64) (func(io.Writer) error, error) {
	signed, walk, err := s.toExport(ctx)
	if err != nil {
		return nil, err
	} else if since > signed.N {
		return nil, ErrPastTheEnd
	}
	return func(w io.Writer) error {
		x := exporter{key: &s.key, out: bufio.NewWriterSize(w, 64<<10), written: since, unended: map[string]bool{}}
		for {
			err := walk(ctx, signed.Tree, x.written, x.visit)
			if _, breached := errors.AsType[*Breach](err); err != nil && !breached {
				return err
			}
			if len(x.unended) == 0 || err != nil {
				return x.close(signed.checkpoint)
			}
			// An erasure has overtaken the export, which must go on until it holds the order.
			further, walkFurther, err := s.toExport(ctx)
			if err != nil {
				return err
			} else if further.N <= signed.N {
				return x.close(signed.checkpoint)
			}
			signed, walk = further, walkFurther
		}
	}, nil
}

// A walker visits a tree's events after the first few.
type walker func(ctx context.Context, tree tlog.Tree, skip int64, visit visitor) error

func (s *Seal) toExport(ctx context.Context) (signedTree, walker, error) {
	signed, err := s.sign(ctx)
	walk := s.walk
	if disk.Full(err) { // a backup is needed most when nothing can be stored
		signed, err = s.signUnsaved(ctx)
		walk = s.walkLog
	}
	if _, breached := errors.AsType[*Breach](err); breached {
		signed, walk = s.last(), s.walk
		if _, unproved := s.tiles.leaves(ctx, signed.Tree, 0); signed.N > 0 && unproved == nil {
			err = nil
		}
	}
	return signed, walk, err
}

// signUnsaved signs the log as it stands, if it extends the anchor, and stores nothing.
func (s *Seal) signUnsaved(ctx context.Context) (signed signedTree, err error) {
	if signed.Tree, err = s.hashLog(ctx); err == nil {
		signed.checkpoint, err = s.key.sign(signed.Tree)
	}
	return signed, s.note(err)
}

type exporter struct {
	key     *Key
	out     *bufio.Writer
	written int64
	held    eventLine       // until the id of the next is known
	unended map[string]bool // the streams of which it has met a blank event, and no tombstone yet
}

func (x *exporter) visit(number int64, e *eventstore.Event, sealed tlog.Hash) error {
	if e.Type == eventstore.Tombstone {
		delete(x.unended, e.Stream)
	} else if e.Erased {
		x.unended[e.Stream] = true
	}
	signature, err := x.key.signer.Sign(attestation(number, sealed))
	if err == nil && x.held.ID != "" {
		x.held.Seal.Next = e.ID
		err = writeEvent(x.out, x.held)
	}
	x.written, x.held = number, eventLine{*e, mark{Number: number, Signature: signature, Previous: x.held.ID}}
	return err
}

func (x *exporter) close(checkpoint Checkpoint) error {
	if x.held.ID != "" {
		if err := writeEvent(x.out, x.held); err != nil {
			return err
		}
	}
	if err := json.MarshalWrite(x.out, closingLine{checkpoint, x.key.Public.text}); err != nil {
		return err
	}
	_ = x.out.WriteByte('\n') // a bufio.Writer keeps its first error for Flush
	return x.out.Flush()
}

// writeEvent splices the payload in, where an encoder would respell it.
func writeEvent(out *bufio.Writer, line eventLine) error {
	payload := line.Data
	line.Data = nil
	envelope, err := json.Marshal(&line)
	if err != nil {
		return err
	}
	_, _ = out.Write(envelope[:len(envelope)-1])
	if !line.Erased {
		_, _ = out.WriteString(`,"data":`)
		_, _ = out.Write(payload)
	}
	_, err = out.WriteString("}\n")
	return err
}
