package clause

import (
	"regexp"
	"strings"
	"testing"
)

func TestAChangeIsMarkedInFormattedText(t *testing.T) {
	const table, number = "| A | B |\n|---|--:|\n", `<p class="numbered"><span class="number">`
	for _, c := range []struct {
		Setting
		before, after, want string
		partial             bool
	}{
		{before: "2. **Pay in 30 days.** Go.", after: "2. **Pay in 45 days.** Go.",
			want: number + `2. </span><strong>Pay in </strong><del><strong>30</strong></del><ins><strong>45</strong></ins><strong> days.</strong> Go.</p>`},
		{before: `* (i) <span class="term">Buyer</span> pays`, after: `* (ii) <span class="term">Buyer</span> pays`,
			want: number + `<del>(i)</del><ins>(ii)</ins> </span>Buyer pays</p>`},
		{before: "Not liable", after: "**Not** liable", want: `<del>Not</del><ins><strong>Not</strong></ins> liable`},
		{before: "[terms](https://a.example)", after: "[terms](https://b.example)", want: `<span class="markup"> (https://b.example)</span></ins>`},
		{after: `[a](javascript:x) <span hidden>b</span>`, want: `<a title="javascript:x">a</a><span class="markup"> (javascript:x)</span> <span class="markup">&lt;span hidden&gt;</span>b`},
		{before: "Pay", after: "Pay\u200b", want: "U+200B"},
		{before: table + "| 1 | 2 |\n| 3 | 4 |", after: table + "| 3 | 4 |", want: `<tr data-mark="del"><td data-mark="del"><del>1</del></td>`},
		{before: table + "| 1 | 2 |", after: table + "| 1 | 5 | and more |", want: `<td data-align="right"><del>2</del><ins>5</ins></td></tr>`, partial: true},
		{before: `<span id="1">Pay</span>`, after: `<span id="2">Pay</span>`, want: "<p>Pay</p>", partial: true},
		{before: "Tax.", after: "Tax.[^1]", want: `<ins><sup><a href="#note-1">1</a></sup></ins>`},
		{Setting: Setting{Word: true, Label: "(a)"}, before: "# 1. <b>Fees</b>\n\tNet", after: "# 1. <b>Fees</b>\n\tGross",
			want: number + "(a) </span># 1. <strong>Fees</strong>\n\t<del>Net</del><ins>Gross</ins></p>"},
		{Setting: Setting{Heading: true}, before: "2. *Privacy*", after: "2. *Data Privacy*", want: `2. </span>*<ins>Data </ins>Privacy*</h2>`},
	} {
		r := c.Compare(c.before, c.after)
		if got := write(r.blocks, true); !strings.Contains(got, c.want) || r.Partial != c.partial {
			t.Errorf("%q to %q: partial is %v, and\n got %s\nwant %s", c.before, c.after, r.Partial, got, c.want)
		}
	}
}

var ownTag = regexp.MustCompile(`</?(p|h[23r]|div|blockquote|pre|table|t[rdh]|span|ins|del|strong|em|u|s|su[pb]|code|a)( (class|id|title|data-\w+)="[^"<>]*"| href="(?i:http|mailto:|#)[^"<>]*")*>`)

func FuzzARedlineHoldsBothTextsAndNoMarkupOfTheirs(f *testing.F) {
	f.Add("1. **a** b\n   - c\n\n> d", "| a |\n|-|\n| <script> |\n\n2. a [b](c \"d\")", false)
	f.Add("[^1]: a\n\n```\nb\n```\n***", "<div>\n\n(a) é `c` &amp;", false)
	f.Add("a\n\n<i>b", "1.\t*a*\n</p>", true)
	f.Fuzz(func(t *testing.T, before, after string, word bool) {
		s := Setting{Word: word}
		both := s.Compare(before, after).blocks
		without := func(m mark, blocks []block) string {
			var words strings.Builder
			eachRun(blocks, func(r run) {
				if r.mark != m {
					words.WriteString(r.words)
				}
			})
			return words.String()
		}
		if without(inserted, both) != without(inserted, s.read(before)) || without(deleted, both) != without(deleted, s.read(after)) {
			t.Errorf("a text is not whole in %s", write(both, true))
		}
		if rest := ownTag.ReplaceAllString(write(both, true), ""); strings.ContainsAny(rest, "<>") {
			t.Errorf("markup got through: %s", rest)
		}
	})
}
