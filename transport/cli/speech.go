package cli

import (
	"fmt"
	"strings"
)

// A speech prints each of a run's replies once, from two sources: live words, which may stop short or
// come ahead of the events round them, and the recorded reply, which is whole.
type speech struct {
	c *call

	heard   string // live words that no recorded reply has accounted for
	printed int    // how many bytes of them have been printed
	open    bool   // a call of the model is under way
	gap     bool   // some of this reply's words may have been missed, so the rest cannot be placed
	midLine bool
}

func (s *speech) hear(words string) {
	if !s.gap {
		s.heard += words
		s.catchUp()
	}
}

// begin lets out any words that came before their call's event, and so before the notes that precede them.
func (s *speech) begin() {
	s.open = true
	s.catchUp()
}

func (s *speech) catchUp() {
	if s.open {
		s.print(s.heard[s.printed:])
		s.printed = len(s.heard)
	}
}

// miss drops what is not yet printed, and ignores live words until the next recorded reply.
func (s *speech) miss() { s.heard, s.gap = s.heard[:s.printed], true }

// settle prints whatever the live words left out of a reply.
func (s *speech) settle(reply string) {
	shown := s.heard[:s.printed]
	s.open, s.gap = false, false
	switch {
	case len(shown) > len(reply) && strings.HasPrefix(shown, reply): // the next reply has begun
		s.heard, s.printed = s.heard[len(reply):], s.printed-len(reply)
		return
	case strings.HasPrefix(reply, shown):
		s.print(reply[len(shown):])
	default:
		s.note("That was broken off. The reply as it was recorded:")
		s.print(reply)
	}
	s.heard, s.printed = "", 0
	s.endLine()
}

func (s *speech) print(text string) {
	if text != "" && !s.c.json {
		fmt.Fprint(s.c.out, safeText(text))
		s.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (s *speech) endLine() {
	if s.midLine {
		s.print("\n")
	}
}

// note keeps stdout and stderr in order, for a terminal that shows both.
func (s *speech) note(text string) {
	s.endLine()
	_ = s.c.out.Flush() // the writer keeps its error for the next Flush
	s.c.note("%s", text)
}
