package documents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/domain/prose"
	"docket/projections"
)

// A card is a folio as it is drawn. Cards are a flat list, and their depths give the tree.
type card struct {
	projections.Folio
	depth int
	leads bool   // it opens its parent, and nothing is put before it
	title string // of a module whose first child shows its heading
}

func cardsOf(folios []projections.Folio) []card {
	cards, depths := make([]card, len(folios)), map[folio.ID]int{"": -1}
	for i, f := range folios {
		depths[f.ID] = depths[f.ParentID] + 1
		cards[i] = card{Folio: f, depth: depths[f.ID]}
		if i > 0 && f.ParentID == folios[i-1].ID {
			cards[i].leads = f.Leads(folios[i-1])
			if folios[i-1].OpensWith(f) {
				cards[i-1].title = cards[i].label()
			}
		}
	}
	return cards
}

// is reports whether an id leads to the card.
func (c card) is(id folio.ID) bool { return slices.Contains(c.IDs(), id) }

// drawing changes whenever the card would be drawn differently.
func (c card) drawing() string {
	if c.Kind == folio.Module { // its name may come from a block
		return fmt.Sprint(c.Revision, ".", c.depth, ".", c.label(), c.title != "")
	}
	return fmt.Sprint(c.Revision, ".", c.depth, ".", c.leads)
}

func elementID(id folio.ID) string { return "folio-" + string(id) }

var spanTag = regexp.MustCompile(`</?span(?: [^<>]*)?>`)

// reading leaves out span tags, with which published contracts mark every defined term. The editor and every diff keep them.
func reading(text string) string {
	if strings.Contains(text, "`") { // one may be quoted as code
		return text
	}
	return spanTag.ReplaceAllString(text, "")
}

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
	return prose.Excerpt(strings.ReplaceAll(reading(head), "*", ""), length)
}

// numberedOnly reports whether a name is no more than a clause's number, such as "4.2" or "(iv)".
var numberedOnly = regexp.MustCompile(`^\(?[\d.]*[a-z]{0,4}[.)]?$`).MatchString

// label is what a folio is called away from its card.
func (c card) label() string {
	if !numberedOnly(c.Name) {
		return c.Name
	}
	return cmp.Or(c.opening(48), c.title, c.Name, "Unnamed "+c.noun())
}

func (c card) noun() string {
	if c.Kind.IsBlock() {
		return "block"
	}
	return string(c.Kind)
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
