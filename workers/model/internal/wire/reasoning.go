package wire

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// reasoningTags are the pairs between which models write their reasoning, when their server does not take it out.
var reasoningTags = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
	{"<seed:think>", "</seed:think>"}, {"[THINK]", "[/THINK]"}, {"◁think▷", "◁/think▷"},
}

// A splitter parts a model's text into answer and reasoning as it arrives, wherever the pieces happen to be cut.
// An answer may also speak of the tags, so one in Markdown code or in the course of a sentence is text.
type splitter struct {
	answer, reasoning []byte
	// unopened says that a closing tag came with no opening one, which the chat template had written itself.
	unopened bool

	held    string // it may be the beginning of a tag, or a tag of which it is too early to say whether it is quoted
	opening string // what began the reasoning that is under way,
	closing string // what will end it,
	from    int    // and where in the reasoning it begins
	tagged  bool   // there has been a tag, so the text did not begin as reasoning
	fresh   bool   // reasoning has just ended, and the space after it is no part of the answer
	fenced  bool   // in a block of Markdown code
	spanned bool   // in a span of it, which ends with its line
}

// lookahead is how much must follow a tag to tell whether a sentence goes on after it.
const lookahead = 2

func (s *splitter) write(piece string) { s.read(s.held+piece, false) }

// flush ends the text. If it is whole, a tag that opened in the midst of the answer and never closed was only quoted.
func (s *splitter) flush(whole bool) {
	s.read(s.held, true)
	if whole && s.closing != "" && len(s.answer) > 0 {
		s.answer = append(append(s.answer, s.opening...), s.reasoning[s.from:]...)
		s.reasoning, s.closing = s.reasoning[:s.from], ""
	}
}

func (s *splitter) read(text string, last bool) {
	for s.held = ""; text != ""; {
		tag, opens, undecided := s.tagAt(text)
		if undecided && !last {
			s.held = text
			return
		}
		if tag == "" {
			s.keep(text[0])
		} else {
			s.turnAt(tag, opens, text[len(tag):])
		}
		text = text[max(1, len(tag)):]
	}
}

// tagAt returns the tag that text begins with, and the closing tag of the reasoning that it opens, if it opens any.
// It is undecided if more text could change what the tag is or means.
func (s *splitter) tagAt(text string) (tag, opens string, undecided bool) {
	for _, pair := range reasoningTags {
		for i, candidate := range pair {
			expected := candidate == s.closing || s.closing == "" && !s.fenced && !s.spanned && (i == 0 || !s.tagged)
			if expected && strings.HasPrefix(text, candidate) {
				if i == 0 {
					opens = pair[1]
				}
				return candidate, opens, len(text) < len(candidate)+lookahead
			}
			undecided = undecided || expected && strings.HasPrefix(candidate, text)
		}
	}
	return "", "", undecided
}

func (s *splitter) turnAt(tag, opens, after string) {
	atHead := len(bytes.TrimSpace(s.answer)) == 0
	switch s.tagged = true; {
	case s.closing != "":
		s.closing, s.fresh, s.reasoning = "", true, append(s.reasoning, '\n')
	case !atHead && !s.fresh && quoted(s.answer, opens != "", after):
		s.answer = append(s.answer, tag...)
	case opens != "":
		if s.opening, s.closing, s.from = tag, opens, len(s.reasoning); atHead {
			s.answer = nil
		}
	default:
		s.disown()
	}
}

// disown takes all the text so far as reasoning.
func (s *splitter) disown() {
	s.reasoning, s.answer, s.unopened, s.fresh = append(append(s.reasoning, s.answer...), '\n'), nil, true, true
}

var sentenceGoesOn = regexp.MustCompile(`^( [a-z]|[.,;:)]|["'][ .,;:)}\]])`)

// quoted reports whether a tag between these two texts is spoken of. A model that uses one writes it on a new line or,
// to end its reasoning, straight after its last word or sentence.
func quoted(before []byte, opens bool, after string) bool {
	words := bytes.TrimRightFunc(before, unicode.IsSpace)
	gap := before[len(words):]
	switch {
	case len(gap) == 0 && !opens:
		unmarked := bytes.TrimRight(words, `"'“‘«([*_`)
		return len(bytes.TrimRightFunc(unmarked, unicode.IsSpace)) < len(unmarked) || len(unmarked) == 0 ||
			!strings.HasPrefix(after, " ") && sentenceGoesOn.MatchString(after)
	case sentenceGoesOn.MatchString(after) || bytes.HasSuffix(words, []byte(":")):
		return true
	case bytes.ContainsRune(gap, '\n'):
		return false
	}
	return opens || !bytes.ContainsAny(words[len(words)-1:], ".!?")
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
