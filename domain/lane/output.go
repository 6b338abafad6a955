package lane

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/domain/access"
	"docket/domain/run"
)

// MaxOutput is how much of the end of an attempt's output is kept, in bytes.
const MaxOutput = 64 << 10

// A Tail is the end of what an agent has said and done.
type Tail struct {
	Offset int64  `json:"offset" doc:"How many bytes came before the text, and are no longer kept."`
	Text   string `json:"text" example:"> Bash: go test ./...\n"`
}

// End returns how many bytes there have been in all.
func (t Tail) End() int64 { return t.Offset + int64(len(t.Text)) }

// Since returns what is kept of all that follows an offset.
func (t Tail) Since(offset int64) string {
	from := int(min(max(offset-t.Offset, 0), int64(len(t.Text))))
	for from < len(t.Text) && !utf8.RuneStart(t.Text[from]) {
		from++
	}
	return t.Text[from:]
}

var terminalCode = regexp.MustCompile("\x1b\\[[0-?]*[ -/]*[@-~]")

// Append adds text, without the terminal codes, control characters and tokens in it, and forgets what no longer fits.
func (t Tail) Append(text string) Tail {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, terminalCode.ReplaceAllString(text, ""))
	t.Text += string(access.StrikeTokens([]byte(text), func(string) bool { return true }))
	kept := t.Since(t.End() - MaxOutput)
	return Tail{Offset: t.End() - int64(len(kept)), Text: kept}
}

// Output is how one attempt at a lane is going.
type Output struct {
	Lease   Lease  `json:"lease,omitempty" doc:"Absent until an agent has begun."`
	Role    Role   `json:"role,omitempty" enum:"work,review,plan,summary"`
	Run     run.ID `json:"run_id,omitempty" doc:"Of a coworker's attempt, which has no text here."`
	Next    Lease  `json:"next_lease,omitempty" doc:"Of the lane's next attempt, if that has begun."`
	Running bool   `json:"running" doc:"The attempt is under way."`
	Over    bool   `json:"over" doc:"The lane has ended."`
	Tail
}
