package cli

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"docket/transport/client"
)

var limitFlag = flag{name: "limit", kind: numberFlag, help: "stop after the first `N` (default all)"}

// list declares a command that prints every page of a list, holding one at a time.
func list[T any](d command, route, headings string, cells func(T) row) command {
	d.flags = append(d.flags, limitFlag)
	return d.does(func(c *call) error {
		if c.json {
			return c.printJSONList(c.request(route))
		}
		t := newTable(c.out, headings)
		for page, err := range client.Pages[T](c.ctx, c.api, c.request(route), c.number(limitFlag)) {
			if err != nil {
				return err
			}
			for _, item := range page.Items {
				t.add(cells(item))
			}
			t.flush()
			if err := c.out.Flush(); err != nil {
				return err
			}
		}
		return nil
	})
}

// printJSONList joins the pages into one object. Its position is the first page's, which all of them reflect.
func (c *call) printJSONList(r client.Request) error {
	var position string
	opened, comma := false, ""
	for page, err := range client.Pages[jsontext.Value](c.ctx, c.api, r, c.number(limitFlag)) {
		if err != nil {
			return err
		}
		if !opened {
			opened, position = true, page.Position
			fmt.Fprint(c.out, `{"items":[`)
		}
		for _, item := range page.Items {
			encoded, err := safeJSON(item)
			if err != nil {
				return err
			}
			fmt.Fprint(c.out, comma, encoded)
			comma = ","
		}
		if err := c.out.Flush(); err != nil {
			return err
		}
	}
	encoded, err := safeJSON(position)
	fmt.Fprintf(c.out, "],\"position\":%s}\n", encoded)
	return err
}
