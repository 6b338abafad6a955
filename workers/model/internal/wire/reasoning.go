package wire

import (
	"bytes"
	"strings"
	"unicode"
)

// reasoningTags are the pairs between which models write their reasoning, when their server does not take it out.
var reasoningTags = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"}, {"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"},
}

// A splitter parts a model's text into answer and reasoning as it arrives, wherever the pieces happen to be cut.
// An answer may also speak of the tags, so one in Markdown code is text, and so is an opening one in mid-line.
type splitter struct {
	answer, reasoning []byte
	// unopened says that a closing tag came with no opening one, which the chat template had written itself.
	unopened bool

	held    string // it may be the beginning of a tag
	closing string // what ends the reasoning that is under way
	tagged  bool   // there has been a tag, so the text did not begin as reasoning
	fresh   bool   // reasoning has just ended, and the space after it is no part of the answer
	fenced  bool   // in a block of Markdown code
	spanned bool   // in a span of it, which ends with its line
}

func (s *splitter) write(piece string) {
	text := s.held + piece
	for s.held = ""; text != ""; {
		tag, undecided := s.tagAt(text)
		if undecided {
			s.held = text
			return
		}
		if tag == "" {
			s.keep(text[0])
		} else {
			s.turnAt(tag)
		}
		text = text[max(1, len(tag)):]
	}
}

// flush ends the text: what was held back is no tag after all.
func (s *splitter) flush() {
	for _, b := range []byte(s.held) {
		s.keep(b)
	}
	s.held = ""
}

// tagAt returns the tag that text begins with, or says that it cannot tell yet.
func (s *splitter) tagAt(text string) (tag string, undecided bool) {
	for _, pair := range reasoningTags {
		for i, candidate := range pair {
			expected := candidate == s.closing || s.closing == "" && !s.fenced && !s.spanned && (i == 0 || !s.tagged)
			if expected && strings.HasPrefix(text, candidate) {
				return candidate, false
			}
			undecided = undecided || expected && strings.HasPrefix(candidate, text)
		}
	}
	return "", undecided
}

func (s *splitter) turnAt(tag string) {
	s.tagged = true
	if s.closing != "" {
		s.closing, s.fresh, s.reasoning = "", true, append(s.reasoning, '\n')
		return
	}
	for _, pair := range reasoningTags {
		if tag != pair[0] {
			continue
		}
		if line := bytes.TrimRight(s.answer, " \t"); len(line) > 0 && line[len(line)-1] != '\n' && !s.fresh {
			s.answer = append(s.answer, tag...)
			return
		}
		if s.closing = pair[1]; len(bytes.TrimSpace(s.answer)) == 0 {
			s.answer = nil
		}
		return
	}
	s.reasoning, s.answer, s.unopened, s.fresh = append(append(s.reasoning, s.answer...), '\n'), nil, true, true
}

func (s *splitter) keep(b byte) {
	switch {
	case s.closing != "":
		s.reasoning = append(s.reasoning, b)
	case s.fresh && b <= unicode.MaxASCII && unicode.IsSpace(rune(b)):
	default:
		s.answer, s.fresh, s.spanned = append(s.answer, b), false, b != '\n' && s.spanned != (b == '`')
		if bytes.HasSuffix(s.answer, []byte("```")) && !bytes.HasSuffix(s.answer, []byte("````")) {
			s.fenced, s.spanned = !s.fenced, false
		}
	}
}
