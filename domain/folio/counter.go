package folio

import (
	"fmt"
	"strconv"
	"strings"

	"docket/domain/folio/numbering"
)

// Levels is how many a list has in Word.
const Levels = 9

// A Counter is the level of one of Word's lists that numbers a paragraph.
type Counter struct {
	// List is shared by the paragraphs that count together, and Instance by those that the file gives one numId.
	List     int `json:"list"`
	Instance int `json:"instance"`
	// Pattern is the label, with %1 for the number at the top level, and so on.
	Pattern string `json:"pattern"`
	// Digits are those of each level, down to the paragraph's own.
	Digits []Digit `json:"digits"`
}

// A Digit is how one level counts.
type Digit struct {
	Format string `json:"format,omitempty"` // as Word names it; decimal if empty
	Start  int    `json:"start"`
	// Outlasts is how many of the levels just above it do not restart it. Fresh says that its instance's first use does.
	Outlasts int  `json:"outlasts,omitzero"`
	Fresh    bool `json:"fresh,omitzero"`
}

// A Count numbers paragraphs, in reading order, as Word does.
type Count struct {
	tick  int
	lists map[int]*[Levels]tally
	begun map[[2]int]bool // by instance and level
}

type tally struct{ number, tick int }

// Next returns the label of the next paragraph.
func (c *Count) Next(counter *Counter) string {
	if c.tick++; c.lists == nil {
		c.lists, c.begun = map[int]*[Levels]tally{}, map[[2]int]bool{}
	}
	if c.lists[counter.List] == nil {
		c.lists[counter.List] = new([Levels]tally)
	}
	list, label := c.lists[counter.List], counter.Pattern
	for level, digit := range counter.Digits {
		use := [2]int{counter.Instance, level}
		own := level == len(counter.Digits)-1
		restarts := list[level].tick == 0 || own && digit.Fresh && !c.begun[use]
		for _, above := range list[:max(level-digit.Outlasts, 0)] {
			restarts = restarts || above.tick > list[level].tick
		}
		if restarts { // a level that is passed over counts as used once
			list[level] = tally{digit.Start, c.tick}
		} else if own {
			list[level] = tally{list[level].number + 1, c.tick}
		}
		c.begun[use] = c.begun[use] || own
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(level+1), spell(list[level].number, digit.Format))
	}
	return strings.TrimSpace(label)
}

// spell writes in decimal whatever it has no other way to write.
func spell(n int, format string) string {
	switch spelt := n > 0 && n < 4000; {
	case format == "none":
		return ""
	case format == "decimalZero":
		return fmt.Sprintf("%02d", n)
	case format == "ordinal":
		return strconv.Itoa(n) + ordinalSuffix(n)
	case spelt && format == "lowerLetter":
		return strings.Repeat(string(rune('a'+(n-1)%26)), 1+(n-1)/26)
	case spelt && format == "lowerRoman":
		return numbering.RomanNumeral(n)
	case spelt && (format == "upperLetter" || format == "upperRoman"):
		return strings.ToUpper(spell(n, "lower"+strings.TrimPrefix(format, "upper")))
	case spelt && n <= len(cardinals) && format == "cardinalText":
		return cardinals[n-1]
	case spelt && n <= len(ordinals) && format == "ordinalText":
		return ordinals[n-1]
	}
	return strconv.Itoa(n)
}

var (
	cardinals = strings.Fields("One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty")
	ordinals  = strings.Fields("First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth Fourteenth Fifteenth " +
		"Sixteenth Seventeenth Eighteenth Nineteenth Twentieth")
)

func ordinalSuffix(n int) string {
	if last := n % 10; n/10%10 != 1 && last >= 1 && last <= 3 {
		return [...]string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}
