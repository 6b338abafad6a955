package cli

import (
	"cmp"
	"strings"

	"docket/projections"
)

// renumberingOf lists what accepting a proposal would do to numbers and references, a folio to a line.
func renumberingOf(r projections.Renumbering) string {
	if r.TooLarge {
		return "Too much would change at once, so accepting this will not update numbers or references."
	}
	var lines []string
	for _, edit := range r.Edits {
		lines = append(lines, cmp.Or(string(edit.Folio), "new")+"  "+strings.ReplaceAll(wordDiff(edit.Diff), "\n", " "))
		for _, reference := range edit.Broken {
			lines = append(lines, indent(1)+"Broken reference: "+reference+" would be removed.")
		}
	}
	return strings.Join(lines, "\n")
}
