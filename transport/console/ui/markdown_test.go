package ui

import (
	"strings"
	"testing"
)

func TestMarkdownThatWouldTakeTooLongIsShownAsText(t *testing.T) {
	many := func(piece string) string { return strings.Repeat(piece, 2000) }
	for text, want := range map[string]string{
		many("1. The **rent** is [due](#rent).\n   - Monthly\n\n"): "<strong>rent</strong>",
		"| a | b |\n|---|---|\n" + many("| 1 | 2 |\n"):             "<td>2</td>",
		"[x]: /unless\n\n[x]":                                      "[x]: /unless",
		many("> ") + "<b>":                                         "&gt; &gt; &lt;b&gt;",
		strings.Repeat("- ", 40) + "a" + many("\n"):                "- - a",
		many("[a](b)"):                                             "[a](b)",
		many("*a* "):                                               "*a*",
		many("|a") + "\n" + many("|-") + "\n" + many("b\n"):        "|a|a",
	} {
		var out strings.Builder
		if err := Markdown(text).Render(t.Context(), &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%.30q became %.60q (%v), which lacks %q", text, out.String(), err, want)
		}
	}
}
