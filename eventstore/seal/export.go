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

// Export returns a function that writes the log as JSON Lines, in constant memory, closed by a checkpoint
// that covers all of it. After a breach the log is held against the last checkpoint signed before it,
// so that Verify fails, and names the event where it can.
func (s *Seal) Export(ctx context.Context) (func(io.Writer) error, error) {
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
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return s.export(ctx, signed, walk, bufio.NewWriterSize(w, 64<<10)) }, nil
}

// signUnsaved signs the log as it stands, if it extends the anchor, and stores nothing.
func (s *Seal) signUnsaved(ctx context.Context) (signed signedTree, err error) {
	if signed.Tree, err = s.hashLog(ctx); err == nil {
		signed.checkpoint, err = s.key.sign(signed.Tree)
	}
	return signed, s.note(err)
}

func (s *Seal) export(ctx context.Context, signed signedTree, walk func(context.Context, tlog.Tree, visitor) error, out *bufio.Writer) error {
	var held eventLine // until the id of the next is known
	err := walk(ctx, signed.Tree, func(number int64, e *eventstore.Event, sealed tlog.Hash) error {
		signature, err := s.key.signer.Sign(attestation(number, sealed))
		if err == nil && number > 1 {
			held.Seal.Next = e.ID
			err = writeEvent(out, held)
		}
		held = eventLine{*e, mark{Number: number, Signature: signature, Previous: held.ID}}
		return err
	})
	if _, breached := errors.AsType[*Breach](err); err != nil && !breached {
		return err
	}
	if held.ID != "" {
		if err := writeEvent(out, held); err != nil {
			return err
		}
	}
	if err := json.MarshalWrite(out, closingLine{signed.checkpoint, s.key.Public.text}); err != nil {
		return err
	}
	_ = out.WriteByte('\n') // a bufio.Writer keeps its first error for Flush
	return out.Flush()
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
	_, _ = out.WriteString(`,"data":`)
	_, _ = out.Write(payload)
	_, err = out.WriteString("}\n")
	return err
}
