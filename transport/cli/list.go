package cli

import (
	"fmt"
	"strings"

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
			t.print(each(page.Items, cells)...)
			if err := c.out.Flush(); err != nil {
				return err
			}
		}
		return nil
	})
}

// each returns what every item converts to.
func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// linePer is a text with a line for each item.
func linePer[T any](items []T, line func(T) string) string {
	return strings.Join(each(items, line), "\n")
}

func commas[T ~string](values []T) string {
	return strings.Join(each(values, func(value T) string { return string(value) }), ", ")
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
