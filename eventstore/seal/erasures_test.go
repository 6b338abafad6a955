package seal

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/eventstore/logtest"
)

func chainOf(exports ...string) (chain []Export) {
	for _, export := range exports {
		chain = append(chain, Export{Read: func(read func(io.Reader) error) error { return read(strings.NewReader(export)) }})
	}
	return chain
}

func (s *site) erase(stream string, version int64) {
	id := logtest.NewStream()
	order := logtest.Event(fmt.Sprintf(`{"stream":%q,"reason":"Asked.","streams":[{"stream":%[1]q}]}`, stream))
	order.Type = erasureOrdered
	logtest.Append(s.t, s.log, "erasure-"+id, 0, order)
	logtest.Append(s.t, s.log, stream, version, logtest.Tombstone(id))
	if err := s.log.Erase(s.t.Context(), stream); err != nil {
		s.t.Fatal(err)
	}
}

func TestOnlyAnErasureAccountsForABlankEvent(t *testing.T) {
	s := newSite(t)
	seal, stop := s.run()
	defer stop()
	gone, kept := logtest.NewStream(), logtest.NewStream()
	logtest.Append(t, s.log, gone, 0, logtest.EveryForm(`{"text":"yes"}`)...)
	logtest.Append(t, s.log, kept, 0, logtest.EveryForm(`{"text":"yes"}`)...)
	earlier := must(s.key.Public.Open(must(seal.Checkpoint(t.Context()))))
	s.erase(gone, 3)
	export := s.export(seal)
	verified, err := Verify(chainOf(export), s.key.Public, earlier, nil)
	if err != nil || verified.Erased != 4 || verified.Erasures[0].By != "tester" || verified.Erasures[0].Reason != "Asked." {
		t.Fatalf("%+v, %v", verified, err)
	}

	forge := func(line int, change func(*eventstore.Event)) string {
		lines := strings.SplitAfter(export, "\n")
		var l eventLine
		if err := json.Unmarshal([]byte(lines[line]), &l); err != nil {
			t.Fatal(err)
		}
		change(&l.Event)
		lines[line] = string(must(json.Marshal(&l))) + "\n"
		return strings.Join(lines, "")
	}
	for says, forged := range map[string]string{
		"no erasure covers it": forge(5, func(e *eventstore.Event) { *e = e.Blank() }),
		"blanked in their name": forge(4, func(e *eventstore.Event) {
			*e = e.Blank()
			e.Stream = gone
		}),
		"was edited": forge(0, func(e *eventstore.Event) { e.Data = []byte(`{"text":"no"}`) }),
	} {
		if _, err := Verify(chainOf(forged), s.key.Public, tlog.Tree{}, nil); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want an error that says %q, got %v", says, err)
		}
	}
}

func TestWhatRemainsOfASaltedEventConfirmsNoGuess(t *testing.T) {
	event := logtest.EveryForm(`{"text":"yes"}`)[2]
	guess := event
	guess.Salt = ""
	if blank := event.Blank(); blank.Digest == guess.Blank().Digest || blank.Leaf() == guess.Leaf() || blank.Leaf() != event.Leaf() {
		t.Errorf("the right guess, without the salt, matches %+v", blank)
	}
}

func TestAnExportThatAnErasureOvertakesGoesOnToItsOrder(t *testing.T) {
	s := newSite(t)
	seal, stop := s.run()
	defer stop()
	stream := logtest.NewStream()
	logtest.Append(t, s.log, stream, 0, logtest.Events(2)...)
	write := must(seal.Export(t.Context(), 0))
	s.erase(stream, 2)
	var export bytes.Buffer
	if err := write(&export); err != nil {
		t.Fatal(err)
	}
	if verified, err := Verify(chainOf(export.String()), s.key.Public, tlog.Tree{}, nil); err != nil || verified.Tree.N != 4 {
		t.Errorf("%+v, %v", verified, err)
	}
}
