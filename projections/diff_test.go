package projections

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// marked draws a diff as wdiff does, and checks that it spells both texts.
func marked(t *testing.T, before, after string) string {
	t.Helper()
	var drawn, was, now strings.Builder
	for _, part := range diffWords(before, after) {
		fmt.Fprintf(&drawn, map[DiffOp]string{Equal: "%s", Delete: "[-%s-]", Insert: "{+%s+}"}[part.Op], part.Text)
		if part.Op != Insert {
			was.WriteString(part.Text)
		}
		if part.Op != Delete {
			now.WriteString(part.Text)
		}
	}
	if was.String() != before || now.String() != after {
		t.Fatalf("%.200q does not spell %.200q and %.200q", drawn.String(), before, after)
	}
	return drawn.String()
}

func TestTextIsComparedWordByWord(t *testing.T) {
	long := strings.Repeat("a ", 100_000)
	for _, c := range []struct{ before, after, want string }{
		{"", "New.", "{+New.+}"},
		{"Old.", "", "[-Old.-]"},
		{"the cat sat", "the cats sat", "the [-cat-]{+cats+} sat"},
		{"pay 1,000.50 now.", "pay 1,500.50 now!", "pay [-1,000.50-]{+1,500.50+} now[-.-]{+!+}"},
		{"café isn’t\nopen", "café is open", "café [-isn’t\n-]{+is +}open"},
		{"三十日以内", "六十日以内", "[-三-]{+六+}十日以内"},
		{"x " + long + "y", "z " + long + "w", "[-x-]{+z+} " + long + "[-y-]{+w+}"},
	} {
		if got := marked(t, c.before, c.after); got != c.want {
			t.Errorf("got %.200q, want %.200q", got, c.want)
		}
	}
}

func TestAnyDiffIsExactAndTheSameEachTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "b", "7", " ", " ", "\n", ".", "é", "日", "\U0001F600", "\uFFFD"}
	text := func(n int) string {
		var b strings.Builder
		for range n {
			b.WriteString(words[random.IntN(len(words))])
		}
		return b.String()
	}
	pairs := [][2]string{
		{text(50_000), text(50_000)},
		{"x " + strings.Repeat("a ", 120_000) + "y", strings.Repeat("a ", 60_000) + "b"},
	}
	for range 2000 {
		pairs = append(pairs, [2]string{text(random.IntN(20)), text(random.IntN(20))})
	}
	for _, pair := range pairs {
		if first, second := marked(t, pair[0], pair[1]), marked(t, pair[0], pair[1]); first != second {
			t.Errorf("two diffs of %.80q differ", pair)
		}
	}
}
