package markdown

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
	"docket/domain/folio"
)

// shape writes a tree on one line: each folio by its name or else its first word, and children in braces.
func shape(outlines []folio.Outline) string {
	var parts []string
	for _, o := range outlines {
		own, children := o, o.Children
		if o.Kind == folio.Module && o.Layout.OwnText {
			own, children = children[0], children[1:]
		}
		part := cmp.Or(own.Name, append(strings.Fields(own.Text), "")[0])
		if o.Kind == folio.Module {
			part += " {" + shape(children) + "}"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " | ")
}

var contracts = []struct{ name, source, shape string }{
	{
		"nested lists with spans and letters",
		"# Hire\n\n1. <span id=\"1\">Boats</span>\n    1. <span id=\"1.1\">Care of boats.</span>  Keep it afloat:\n" +
			"        a. <span id=\"1.1.a\">by</span> day; and\n        b. by night.\n    2. Row it back.\n2. <span id=\"2\">Oars</span>\n",
		"1. Boats {1. Care of boats {a. | b.} | 2.} | 2. Oars",
	},
	{
		"bold numbers and bulleted romans",
		"## 2.\tBOATS\n\n**2.1**\tThe hirer will not:\n\n* (i) sink it; or\n* (ii) sell it.\n\nThat goes for oars too.\n\n**2.2** Row it back.\n\n## 3.\tOARS\n",
		"2.\tBOATS {2.1 {(i) | (ii) | That} | 2.2} | 3.\tOARS {}",
	},
	{"every item is 1.", "1. one\n   1. two\n   1. three\n1. four\n", "1. {1. | 1.} | 1."},
	{"aligned numbers", " 9. nine\n10. ten\n", "9. | 10."},
	{"dotted numbers", "1. one\n\n1.1 two\n\n1.1.1 three\n\n1.2 four\n\n2. five\n", "1. {1.1 {1.1.1} | 1.2} | 2."},
	{"(i) after (h) is a letter", "(g) g\n\n(h) h\n\n(i) i\n\n(j) j\n", "(g) | (h) | (i) | (j)"},
	{"(i) before (ii) is a numeral", "(h) h\n\n(i) one\n\n(ii) two\n\n(i) i\n\n(j) j\n", "(h) {(i) | (ii)} | (i) | (j)"},
	{"(v) after (iv) is a numeral", "(u) u\n\n(iv) four\n\n(v) five\n", "(u) {(iv) | (v)}"},
	{"articles", "**Article I**\n\nSection 1.1. Boats\n\nSection 3 applies.\n\n**Article II**\n", "Article I {Section 1.1. Boats {Section}} | Article II"},
	{"a definition owns its items", "Boat means:\n\n(a) a punt; or\n\n(b) a skiff.\n\nOar means an oar.\n", "Boat {(a) | (b)} | Oar"},
	{"front matter", "---\ntitle: Hire  # ours\ntags: [a, b]\n---\n\nHello.\n", "Front matter | Hello."},
	{"two rules are not front matter", "---\n\nHello.\n\n---\n", "--- | Hello. | ---"},
	{"setext headings", "Hire\n====\n\nBoats\n-----\nRow.\n\nOars\n----\n", "Boats {Row.} | Oars {}"},
	{"skipped heading levels", "## A ##\n#### B\n### C\n## D\n", "A {B {} | C {}} | D {}"},
	{"a fence hides its contents", "```sh\n# no\n\n1. no\n```\n\n1. yes\n", "```sh | 1."},
	{"a comment hides its contents", "<!--\n# no\n\n1. no\n-->\n\n1. yes\n", "<!-- | 1."},
	{"a table is one block", "Boat | Fee\n--- | ---\nPunt | 1.50\n\nDone.\n", "Boat | Done."},
	{"wrapped references are not clauses", "1. Pay as in clause\n   4.2 and paragraph\n   (b) of it, from\n   2031. Or else.\n2. Row.\n", "1. | 2. Row"},
	{"escapes from Word", "1\\. Boats\n\n\\(a\\) punts; and\n\n\\(b\\) skiffs.\n\n2\\. Oars\n", "1. Boats {(a) | (b)} | 2. Oars"},
	{"tabs for indentation", "1.\tone\n\ta.\ttwo\n\t\ti.\tthree\n\tb.\tfour\n", "1. {a. {i.} | b.}"},
	{"an item's second paragraph", "1. one\n\n   More.\n\nAfter.\n", "1. {More.} | After."},
}

func TestClausesNestAsTheContractNestsThem(t *testing.T) {
	for _, c := range contracts {
		t.Run(c.name, func(t *testing.T) {
			root, err := Import([]byte(c.source), "")
			if got := shape(root.Children); err != nil || got != c.shape {
				t.Errorf("got  %s (%v)\nwant %s", got, err, c.shape)
			}
		})
	}
}

func TestANameIsTheNumberAndARealTitle(t *testing.T) {
	for text, want := range map[string]string{
		"1. **Late fees.** They are due at once.":   "1. Late fees",
		"1. **Late fees**. They are due at once.":   "1. Late fees",
		"**1.2 Late fees.** They are due at once.":  "1.2 Late fees",
		"1.2 _Late fees._ They are due at once.":    "1.2 Late fees",
		"1.2 Return of the Boat. Row it back.":      "1.2 Return of the Boat",
		"3. Fees, Taxes & Tolls":                    "3. Fees, Taxes & Tolls",
		"3. Limits of liability":                    "3. Limits of liability",
		`4. **"Boat"** means a punt.`:               `4. "Boat"`,
		"**5.2** The hirer will keep to the river.": "5.2",
		"5.3 Row it back.":                          "5.3",
		"5.4 The hirer will:":                       "5.4",
		"5.5 The hirer will\nrow it back.":          "5.5",
		"5.6 **Hirer** will row it back.":           "5.6",
		"5.7 Example Ltd. will mend it.":            "5.7",
		`5.8 **Fees for <i class="a_b">Boats</i>**`: "5.8 Fees for Boats",
		"(a) punts": "(a)",
		"(b) Tell the boathouse when the river is low": "(b)",
		"- Boats": "",
	} {
		if got := NameOf(text); got != want {
			t.Errorf("%q is named %q, want %q", text, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	long := strings.Repeat("x", 201)
	for _, c := range []struct{ source, fallback, want string }{
		{"---\nTitle: Front\n---\n# Heading\n", "File", "Front"},
		{"Draft.\n\n# Heading\n", "File", "Heading"},
		{"## Section\n\n# Annex\n", "File", "File"},
		{"# " + long, "File", "File"},
		{"---\ntitle: " + long + "\n---\n", "File", "File"},
		{"Hello.", "", "Untitled"},
	} {
		if root, err := Import([]byte(c.source), c.fallback); err != nil || root.Name != c.want {
			t.Errorf("%q has the title %q (%v), want %q", c.source, root.Name, err, c.want)
		}
	}
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	stairs := func(depth int) (text string) {
		for i := range depth {
			text += fmt.Sprintf("%*s- x\n", 2*i, "")
		}
		return text
	}
	for name, c := range map[string]struct{ source, want string }{
		"empty":          {" \n\n", "invalid file"},
		"not text":       {"PK\x03\x04\x00", "invalid file"},
		"deep":           {stairs(folio.MaxDepth), ""},
		"too deep":       {stairs(folio.MaxDepth + 1), "invalid file"},
		"a huge block":   {strings.Repeat("x", folio.MaxFolioSize+1), "invalid file"},
		"too many":       {strings.Repeat("x\n\n", folio.MaxFolios+1), "invalid file"},
		"too large":      {strings.Repeat("x", folio.MaxDocumentSize+1), "too_large"},
		"heavy indented": {strings.Repeat(" ", 100_000) + strings.Repeat("x\n", 50_000), ""},
	} {
		if _, err := Import([]byte(c.source), ""); dt.Refusal(err) != c.want {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
