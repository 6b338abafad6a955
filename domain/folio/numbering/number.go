package numbering

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A script is a way to write a count.
type script int

const (
	digits script = iota
	letters
	numerals
)

// A kind is what the numbers of one series have in common.
type kind struct {
	script script
	upper  bool
	depth  int    // 2 for 3.1, and 0 for a number of one part
	form   string // its punctuation, or its word
}

// A number is a clause's label, in parts. "Section 3.2." has the opening "Section ", the prefix "3.", the last part "2" and the closing ".".
type number struct {
	kind
	opening, prefix, last, closing string
	value                          int // of the last part
	at, end                        int // of the label, in its text
}

var (
	opensWithWord = regexp.MustCompile(`^(?:(?i:section|article|clause)|§)[ \x{a0}]`)
	opensTitle    = regexp.MustCompile(`^[\s\x{a0}*_]*(?:$|[\p{Lu}<–—-])`)
)

// numberOf reads the number that opens a text, or returns nil. "Article V Term" opens with one, and "Article V applies" does not.
func numberOf(text string) *number {
	indent := len(text) - len(strings.TrimLeft(text, " \t\n"))
	m := MarkerOf(text[indent:])
	if m.Class == Uncounted && opensWithWord.MatchString(text[indent:]) {
		if m = MarkerOf("*" + text[indent:min(len(text), indent+MarkerReach)]); !opensTitle.MatchString(m.Rest) {
			return nil
		}
		indent--
	}
	if m.Class == Uncounted {
		return nil
	}
	n := &number{at: indent + m.at, end: indent + m.end}
	label := text[n.at:n.end]
	i, cut := strings.LastIndex(label, m.Number), strings.LastIndexAny(m.Number, ".-")+1
	n.opening, n.prefix, n.last, n.closing = label[:i], m.Number[:cut], m.Number[cut:], label[i+len(m.Number):]
	n.upper, n.form = unicode.IsUpper(rune(n.last[0])), strings.NewReplacer("**", ".", "§", "section").Replace(m.Form)
	if cut > 0 {
		n.depth = m.Depth
	}
	switch {
	case isDigits(n.last):
		n.value, _ = strconv.Atoi(n.last)
	case m.Class == Lettered:
		n.script, n.value = letters, letterValue(n.last)
	default:
		n.script, n.value = numerals, romanValue(n.last)
	}
	return n
}

// worded reports whether the number is of one part, and comes with a word such as "Article".
func (n number) worded() bool { return len(n.form) > len("()") }

func (n number) label() string { return n.opening + n.prefix + n.last + n.closing }

// parts returns 3 and 2 for "3.2".
func (n number) parts() []string {
	return strings.FieldsFunc(n.prefix+n.last, func(r rune) bool { return r == '.' || r == '-' })
}

// withValue returns another number of the same series.
func (n number) withValue(value int) number {
	if value == n.value {
		return n
	}
	switch n.value = value; {
	case n.script == letters && value > 0 && value <= 26*7:
		n.last = strings.Repeat(string(rune('a'+(value-1)%26)), 1+(value-1)/26)
	case n.script == numerals && value > 0 && value < 4000:
		n.last = RomanNumeral(value)
	case len(n.last) > 1 && n.last[0] == '0':
		n.last = fmt.Sprintf("%0*d", len(n.last), value)
	default:
		n.last = strconv.Itoa(value)
	}
	if n.upper {
		n.last = strings.ToUpper(n.last)
	}
	return n
}

// prefixUnder returns how the numbers beneath an address begin: "5.2." beneath 5.2, and "5." beneath V. It is "" beneath 5(a).
// If they begin with a letter now, as I.1 does, the address is not read as a numeral.
func prefixUnder(address []string, now string) string {
	if len(address) == 0 || slices.ContainsFunc(address[1:], func(part string) bool { return !isDigits(part) }) {
		return ""
	}
	address = slices.Clone(address)
	if strings.Trim(address[0], "IVXL") == "" && (now == "" || isDigits(now[:1])) {
		address[0] = strconv.Itoa(romanValue(address[0]))
	}
	return strings.Join(address, ".") + "."
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// letterValue counts a to z, then aa to zz. It returns 0 for anything else.
func letterValue(s string) int {
	if s = strings.ToLower(s); strings.Trim(s, s[:1]) != "" {
		return 0
	}
	return 26*(len(s)-1) + int(s[0]-'a') + 1
}

var (
	romanSigns  = strings.Fields("m cm d cd c xc l xl x ix v iv i")
	romanValues = []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
)

// RomanNumeral writes a number below 4000, in lower case.
func RomanNumeral(n int) string {
	var out strings.Builder
	for i, value := range romanValues {
		out.WriteString(strings.Repeat(romanSigns[i], n/value))
		n %= value
	}
	return out.String()
}

func romanValue(s string) (n int) {
	s = strings.ToLower(s)
	for i, sign := range romanSigns {
		for ; strings.HasPrefix(s, sign); s = s[len(sign):] {
			n += romanValues[i]
		}
	}
	return n
}
