package numbering

import (
	"cmp"
	"regexp"
	"strings"
)

// A reference cites one clause. "Sections 4 and 5.2(a)" holds two.
type reference struct {
	at, end int      // of its number
	word    string   // "section", "clause" and so on
	parts   []string // 5, 2 and a
	plain   int      // how many of the parts come before any bracket
	this    bool     // "this Section 5"
	// under is the reference that this one is read from: "Section 5" for "paragraph (b) of Section 5", and "5(a)" for the (b) in "5(a) and (b)".
	under  *reference
	beside bool // it is a sibling of that one, and not a child
	main   bool // it is "of the Agreement", and so not of the schedule that it is in
}

const (
	space      = `[\s\x{a0}]`
	bracket    = `\\?\((?:[0-9]{1,2}|[a-zA-Z]{1,2}|[ivxl]{3,7}|[IVXL]{3,7})\\?\)`
	head       = `(?:(?:[A-Z][0-9]{0,3}[-.])?[0-9]{1,4}|[IVXL]{1,7}|[A-Z])(?:\.[0-9]{1,3})*(?:\.[a-z]\b)?\b`
	gap        = `(?:` + space + `|[*_]|<[^<>]+>)*`
	shut       = `(?:[*_]|</\w+>|\](?:\(#[^()\s]*\))?)*`
	titled     = shut + `(?:` + space + `\([\p{Lu}“"'*_][^()]{2,}\))?` + shut
	name       = `\p{Lu}[\pL-]*(?: \p{Lu}[\pL-]*)*`
	gone       = "[removed "
	lookAhead  = 600 // bytes
	maxWaiting = 64  // references, in a chain such as "(i) of paragraph (b) of Section 5"
)

var (
	cited      = regexp.MustCompile(`^(?:(\[removed [^\]]+\])|\[?(?:(` + head + `)((?: ?` + bracket + `)*)|((?:` + bracket + `)+)))`)
	citedPart  = regexp.MustCompile(`[0-9A-Za-z]+`)
	inlineItem = regexp.MustCompile(`\s` + bracket)
	afterWord  = regexp.MustCompile(`^` + gap)
	andAlso    = regexp.MustCompile(`^` + titled + `(?:(,?` + space + `(?i:and/or|and|or|through|to|&)` + space + `| ?[-–] ?)|,)` + gap)
	unit       = regexp.MustCompile(`^(?:%|,[0-9]{3}|[ -](?i:(?:business |working |calendar )?(?:hour|day|week|month|year)|per ?cent|times\b))`)
	ofWhat     = regexp.MustCompile(`^` + titled + `,?` + space + `+(?i:of)` + space + `+(?i:(this|these|the|that|such|said)` + space + `+)?(?:[*_\["“]|<[^<>]+>)*(` + name + `|[0-9])?`)
	elsewhere  = regexp.MustCompile(`^` + titled + `(?:\]\([^#]| (?i:thereof)\b)`)
	// A law's name may come after the number, as in "Article 28 GDPR", or before it, as in "17 U.S.C. § 512".
	lawAfter  = regexp.MustCompile(`^ [A-Z][A-Za-z]?[A-Z]{1,4}\b`)
	lawBefore = regexp.MustCompile(`(?:\b(?:Act|Code|Regulations?|Directive|Rules?|Law|Statutes?|Stat\.|Ann\.|[A-Z]{3,5})|(?:[A-Z]\.){2,}),? $`)
	ownName   = regexp.MustCompile(`\b(?i:this|these) ` + gap + `(` + name + `)`)
)

var citingWords = []string{"section", "clause", "article", "paragraph", "§"}

// citingWord returns the word that a text opens with, if that cites clauses, and its length.
func citingWord(text string) (word string, length int) {
	has := func(s string) bool {
		return len(text) >= length+len(s) && strings.EqualFold(text[length:length+len(s)], s)
	}
	if has("sub") {
		length = len("sub")
	}
	for _, word := range citingWords {
		if has(word) {
			if length += len(word); has("s") {
				length++
			} else if has("§") {
				length += len("§")
			}
			return strings.Replace(word, "§", "section", 1), length
		}
	}
	return "", 0
}

// referencesIn finds, in order, the references to this document's clauses in a text, from some offset on.
// isOurs says whether a name, such as "Agreement", is this document's.
func referencesIn(text string, from int, isOurs func(name string) bool) (found []*reference) {
	inWord := func(i int) bool { return i >= 0 && text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' }
	var waiting []*reference // for the clause that they are "of"
	for i := from; i < len(text); i++ {
		if text[i] == '`' {
			i = endOfCode(text, i) - 1
		}
		if inWord(i-1) || strings.IndexByte("sScCaApP\xc2", text[i]) < 0 {
			continue
		}
		word, length := citingWord(text[i:])
		if word == "" {
			continue
		}
		list, end := listAt(text, i+length, word)
		if len(list) == 0 {
			waiting = nil
			continue
		}
		before, rest := text[max(0, i-16):i], text[end:min(len(text), end+lookAhead)]
		shouted := length > len("§§") && text[i:i+length] == strings.ToUpper(text[i:i+length])
		list[0].this = strings.HasSuffix(strings.ToLower(strings.TrimRight(before, "*_[")), "this ")
		for _, r := range waiting {
			r.under = cmp.Or(r.under, list[0])
		}
		list, waiting = append(waiting, list...), nil
		i = end - 1

		of := ofWhat.FindStringSubmatch(rest)
		switch {
		case elsewhere.MatchString(rest), !shouted && (lawAfter.MatchString(rest) || lawBefore.MatchString(before)):
			continue
		case of == nil:
		case opensList(rest[len(of[0])-len(of[2]):]):
			if len(list) <= maxWaiting {
				waiting = list
			}
			continue
		case strings.EqualFold(of[1], "this"), strings.EqualFold(of[1], "these"), of[1] == "" && of[2] == "":
		case strings.EqualFold(of[1], "the") && isOurs(of[2]):
			for _, r := range list {
				r.main = true
			}
		default:
			continue
		}
		found = append(found, list...)
	}
	return found
}

func opensList(text string) bool {
	word, _ := citingWord(text)
	return word != ""
}

// endOfCode returns where the code that some backticks open ends.
func endOfCode(text string, at int) int {
	open := len(text) - len(strings.TrimLeft(text[at:], "`"))
	if length := strings.Index(text[open:], text[at:open]); length >= 0 {
		return open + length + open - at
	}
	return open
}

// listAt reads the numbers that follow a citing word, and returns where they end.
func listAt(text string, at int, word string) (list []*reference, end int) {
	ahead := func(from int) string { return text[from:min(len(text), from+lookAhead)] }
	plural := strings.HasSuffix(text[:at], "s") || strings.HasSuffix(text[:at], "S") || strings.HasSuffix(text[:at], "§§")
	spaced := len(afterWord.FindString(ahead(at)))
	if spaced == 0 && !strings.HasSuffix(text[:at], "§") {
		return nil, at
	}
	at += spaced
	for first, joined := true, true; ; first = false {
		m := cited.FindStringSubmatch(ahead(at))
		if m == nil {
			return list, end
		}
		written := m[2] + m[3] + m[4]
		r := &reference{end: at + len(m[0]), word: word, parts: citedPart.FindAllString(written, -1), plain: len(citedPart.FindAllString(m[2], -1))}
		r.at = r.end - len(written)
		if !first && m[1] == "" {
			var last *reference
			if len(list) > 0 {
				last = list[len(list)-1]
			}
			if unit.MatchString(ahead(r.end)) || !plural && !joined && len(r.parts) == 1 || !r.continues(last) {
				return list, end
			}
			if r.plain == 0 && last.plain > 0 {
				r.under, r.beside = last, true
			} else if r.plain == 0 {
				r.under, r.beside = last.under, last.beside
			}
		}
		if end = r.end; m[1] == "" {
			list = append(list, r)
		}
		next := andAlso.FindStringSubmatch(ahead(end))
		if next == nil {
			return list, end
		}
		at, joined = end+len(next[0]), next[1] != ""
	}
}

// continues reports whether a number can follow another in one list.
func (r *reference) continues(last *reference) bool {
	if r.plain == 0 {
		return last != nil && last.plain < len(last.parts)
	}
	return last == nil || last.plain > 0 && isDigits(r.parts[0]) == isDigits(last.parts[0])
}

// respell writes a reference again, with an address in place of its first parts. It keeps its punctuation if it can.
func respell(written string, replaced int, address []string) string {
	spans := citedPart.FindAllStringIndex(written, replaced)
	var out strings.Builder
	at := 0
	alike := len(address) == replaced
	for i := 0; alike && i < replaced; i++ {
		alike = i == 0 || isDigits(address[i]) == isDigits(written[spans[i][0]:spans[i][1]])
		out.WriteString(written[at:spans[i][0]] + address[i])
		at = spans[i][1]
	}
	if alike {
		return out.String() + written[at:]
	}
	whole := address[0]
	for _, part := range address[1:] {
		if isDigits(part) && !strings.HasSuffix(whole, ")") {
			whole += "." + part
		} else {
			whole += "(" + part + ")"
		}
	}
	return whole + strings.TrimLeft(written[spans[replaced-1][1]:], `\)`)
}
