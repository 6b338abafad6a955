package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Struck stands where a value was.
const Struck = "[secret]"

// shortest is the length below which a value could be an ordinary word or number, and is not looked for.
const shortest = 6

// A Striker takes the values of secrets out of texts. The zero one takes out nothing.
type Striker struct{ forms []string }

// preamble is what a value may begin with that is no secret, and that a server may leave out when it quotes the rest.
var preamble = regexp.MustCompile(`^(?i:(basic|bearer|token) +|whsec_)`)

// With returns a striker that knows some more values, and each as programs commonly quote it: in JSON, in a URL and in Base64.
func (s Striker) With(values ...string) Striker {
	forms := slices.Clone(s.forms)
	for _, value := range values {
		value = strings.TrimSpace(value)
		for _, v := range slices.Compact([]string{value, preamble.ReplaceAllString(value, "")}) {
			if len(v) >= shortest {
				quoted := inJSON(v)
				forms = append(forms, v, quoted, strings.ReplaceAll(quoted, "/", `\/`), inJSON(v, jsontext.EscapeForHTML(true)), url.QueryEscape(v), url.PathEscape(v))
				forms = append(forms, inBase64(v)...)
			}
		}
	}
	slices.Sort(forms)
	return Striker{slices.Compact(forms)}
}

func inJSON(value string, options ...json.Options) string {
	quoted, _ := json.Marshal(value, append(options, jsontext.AllowInvalidUTF8(true))...) // a string always can be
	return string(quoted[1 : len(quoted)-1])
}

// inBase64 returns the letters that come of a value alone, at each of the three offsets that it can have in a longer text.
func inBase64(value string) (forms []string) {
	for offset := range 3 {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			forms = append(forms, encoded[(8*offset+5)/6:8*(offset+len(value))/6])
		}
	}
	return forms
}

// Strike returns a text without any of the values. Those that overlap go as one, so that no part of either is left.
func (s Striker) Strike(text string) string {
	var covered []bool
	for _, form := range s.forms {
		for at := 0; ; at += len(form) {
			found := strings.Index(text[at:], form)
			if found < 0 {
				break
			} else if at += found; covered == nil {
				covered = make([]bool, len(text))
			}
			for i := range len(form) {
				covered[at+i] = true
			}
		}
	}
	if covered == nil {
		return text
	}
	var struck strings.Builder
	for i := range len(text) {
		if !covered[i] {
			struck.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			struck.WriteString(Struck)
		}
	}
	return struck.String()
}
