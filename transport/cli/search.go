package cli

import (
	"strings"

	"docket/projections"
)

func searchCommand() command {
	d := list(command{name: "search", summary: "Search every document that you may see", args: []arg{{name: "WORDS", repeated: true}}},
		"/search", "FOLIO DOCUMENT EXCERPT", func(r projections.SearchResult) row { return row{r.Folio, excerpt(r.Title), r.Excerpt} })
	listResults := d.run
	return d.does(func(c *call) error {
		c.query.Set("q", strings.Join(c.args, " "))
		c.args = nil
		return listResults(c)
	})
}
