package esdb

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"docket/eventstore"
)

// A position is where a record begins in the server's log, in bytes. No event is at the zero
// position, which stands for the start.
type position client.Position

var start position

func (p position) before(q position) bool {
	return p.Commit < q.Commit || p.Commit == q.Commit && p.Prepare < q.Prepare
}

func (p position) format() eventstore.Position {
	if p == start {
		return eventstore.Start
	}
	return eventstore.Position(fmt.Sprintf("%016x%016x", p.Commit, p.Prepare))
}

func parse(s eventstore.Position) (position, error) {
	if s == eventstore.Start {
		return start, nil
	}
	raw, err := hex.DecodeString(string(s))
	if err != nil || len(raw) != 16 {
		return start, eventstore.ErrBadPosition
	}
	p := position{Commit: binary.BigEndian.Uint64(raw), Prepare: binary.BigEndian.Uint64(raw[8:])}
	// Only one spelling sorts in log order, and the server takes the largest numbers to mean its end.
	if p.format() != s || p.Commit >= math.MaxInt64 || p.Prepare > p.Commit {
		return start, eventstore.ErrBadPosition
	}
	return p, nil
}
