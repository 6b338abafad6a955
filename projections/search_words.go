package projections

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

// These keep a block within a tsvector's limits: 2 KiB for a word, and 1 MiB in all with positions. Both are in bytes.
const (
	maxWord       = 100
	maxSearchable = 384 << 10
)

var htmlTag = regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9-]*(\s+[\w:.-]+(\s*=\s*("[^"]*"|'[^']*'|[^\s"'<>]+))?)*\s*/?>|<!--(?s:.*?)-->`)

// stopWords include all of PostgreSQL's for English, so that both databases pass over the same ones.
var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about above after again against all am an and any are as at be because been before being
		below between both but by can could did do does doing don down during each few for from further had has have having he her
		here hers herself him himself his how i if in into is it its itself just me more most my myself no nor not now of off on once
		only or other our ours ourselves out over own s same she should so some such t than that the their theirs them themselves then
		there these they this those through to too under until up very was we were what when where which while who whom why will with
		would you your yours yourself yourselves`) {
		set[word] = true
	}
	return set
}()

// searchable reduces a block or a question to its meaningful words, in lower case and without accents.
// Neither database then sees markup or query syntax, and both split it at the same places.
func searchable(text string) string {
	if strings.Contains(text, "<") {
		text = htmlTag.ReplaceAllString(text, " ")
	}
	var out, word []byte
	endWord := func() {
		if len(word) > 0 && !stopWords[string(word)] && len(out) < maxSearchable {
			out = append(append(out, word...), ' ')
		}
		word = word[:0]
	}
	for _, r := range norm.NFD.String(html.UnescapeString(text)) {
		switch {
		case r >= 0x300 && r <= 0x36f: // an accent
		case r > unicode.MaxASCII && unicode.Is(unicode.Han, r): // written without spaces, so each counts as a word
			endWord()
			word = append(word, string(r)...)
			endWord()
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && (len(word) == 0 || !unicode.IsMark(r)):
			endWord()
		case len(word) < maxWord:
			word = append(word, string(unicode.ToLower(r))...)
		}
	}
	endWord()
	return strings.TrimSuffix(string(out), " ")
}

// textOfFields returns a data block's names and values, without JSON's escapes.
func textOfFields(fields jsontext.Value) string {
	if len(fields) == 0 {
		return ""
	}
	var text strings.Builder
	d := jsontext.NewDecoder(bytes.NewReader(fields))
	for token, err := d.ReadToken(); err == nil; token, err = d.ReadToken() {
		text.WriteString(token.String() + " ")
	}
	return text.String()
}
