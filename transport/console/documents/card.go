package documents

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/prose"
	"docket/projections"
	"docket/transport/console/clause"
)

// A card is a folio as it is drawn. Cards are a flat list, and their depths give the tree.
type card struct {
	projections.Folio
	depth   int
	indent  int    // how many numbered clauses it is beneath
	leads   bool   // it opens its parent, and nothing is put before it
	title   string // of a module whose first child shows its heading
	number  string // that hangs before it, or before the child that shows its heading
	setting clause.Setting
}

func cardsOf(folios []projections.Folio) []card {
	cards, places := make([]card, len(folios)), map[folio.ID]int{}
	for i, f := range folios {
		c := &cards[i]
		*c = card{Folio: f, setting: clause.Setting{Word: folios[0].BeganInWord(), Heading: !f.Kind.IsBlock(), Label: f.Label}}
		if places[f.ID] = i; i == 0 {
			continue
		}
		parent, first := &cards[places[f.ParentID]], f.ParentID == folios[i-1].ID
		c.depth, c.indent, c.leads = parent.depth+1, parent.inner(), first && f.Leads(parent.Folio)
		if parent.Place.Role == folio.Notes && f.Place.Column != folios[i-1].Place.Column {
			c.setting.Label, c.setting.Note = strconv.Itoa(f.Place.Column), true
		} else if parent.Place.Role == folio.Notes {
			c.indent++
		}
		c.number = cmp.Or(f.Label, clause.Number(cmp.Or(f.Text, f.Name)))
		if first && parent.Place.Role == "" && parent.OpensWith(f) {
			c.indent, parent.title, parent.number = parent.indent, c.label(), c.number
		}
	}
	return cards
}

// inner is the indent of what is beneath the card.
func (c card) inner() int {
	switch {
	case c.Place.Role != "":
		return 0
	case c.number != "":
		return c.indent + 1
	}
	return c.indent
}

// gathers reports whether the card is a module with no words of its own.
func (c card) gathers() bool {
	return c.Kind == folio.Module && (c.title != "" || c.Place.Role == folio.Table || c.Place.Role == folio.Row)
}

// placing is what the style sheet and the scripts need to know of where the card stands.
func (c card) placing() templ.OrderedAttributes {
	all := templ.OrderedAttributes{
		{Key: "data-kind", Value: string(c.Kind)}, {Key: "data-depth", Value: strconv.Itoa(c.depth)}, {Key: "data-indent", Value: strconv.Itoa(c.indent)},
		{Key: "data-role", Value: string(c.Place.Role)}, {Key: "data-align", Value: c.Place.Align},
		{Key: "data-heading", Value: c.Place.Heading > 0}, {Key: "data-gathers", Value: c.gathers()}, {Key: "data-word", Value: c.depth == 0 && c.setting.Word},
	}
	return slices.DeleteFunc(all, func(a templ.KeyValue[string, any]) bool { return a.Value == "" })
}

// is reports whether an id leads to the card.
func (c card) is(id folio.ID) bool { return slices.Contains(c.IDs(), id) }

func elementID(id folio.ID) string { return "folio-" + string(id) }

var inlineTag = regexp.MustCompile(`</?(?:span|b|i)(?: [^<>]*)?(?:>|$)`)

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// opening returns the first words of a block.
func (c card) opening(length int) string {
	head := strings.ToValidUTF8(c.Text[:min(len(c.Text), 8*length)], "")
	return prose.Excerpt(strings.NewReplacer("*", "", `\`, "").Replace(inlineTag.ReplaceAllString(head, "")), length)
}

// numberedOnly reports whether a name is no more than a clause's number, such as "4.2" or "(iv)".
var numberedOnly = regexp.MustCompile(`^\(?[\d.]*[a-z]{0,4}[.)]?$`).MatchString

// label is what a folio is called away from its card.
func (c card) label() string {
	name := c.Name
	if name == "" && strings.HasPrefix(c.Text, "|") {
		header, _, _ := strings.Cut(c.opening(48), "|-")
		name = "Table: " + strings.ReplaceAll(strings.Trim(header, "| "), " | ", ", ")
	} else if numberedOnly(name) {
		name = cmp.Or(c.opening(48), c.title, name, "Unnamed "+c.noun())
	}
	return strings.TrimSpace(c.Label + " " + name)
}

func (c card) noun() string {
	if c.Kind.IsBlock() {
		return "block"
	}
	return cmp.Or(string(c.Place.Role), string(c.Kind))
}

// captioned reports whether a block's name adds anything. An imported clause's is only its opening words again.
func (c card) captioned() bool {
	return c.Name != "" && (!strings.ContainsAny(c.Name, "0123456789.)") || !strings.HasPrefix(letters(c.opening(len(c.Name)+8)), letters(c.Name)))
}

// plain shows a field's value, a string without its quotes.
func plain(value jsontext.Value) (text string) {
	if value.Kind() != '"' || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
