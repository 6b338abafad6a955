package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// maxColumnWidth keeps one long cell from pushing every other row's columns off the screen.
const maxColumnWidth = 80

// A row is the values of one line of a table.
type row []any

// A table aligns rows that come in batches. Its columns only ever widen, so it need hold no more than one batch.
type table struct {
	out    io.Writer
	widths []int
	batch  [][]string
}

// newTable takes its headings as words.
func newTable(out io.Writer, headings string) *table {
	t := &table{out: out}
	if headings != "" {
		t.add(each(strings.Fields(headings), func(heading string) any { return heading }))
	}
	return t
}

func (t *table) add(r row) {
	cells := make([]string, len(r))
	for i, value := range r {
		cells[i] = cmp.Or(safeLine(display(value)), "-")
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], min(uniseg.StringWidth(cells[i]), maxColumnWidth))
	}
	t.batch = append(t.batch, cells)
}

// print writes the rows that have been added, and then any that it is given.
func (t *table) print(rows ...row) {
	for _, r := range rows {
		t.add(r)
	}
	for _, cells := range t.batch {
		last := len(cells) - 1
		for i, cell := range cells[:last] {
			fmt.Fprint(t.out, cell, strings.Repeat(" ", 2+max(0, t.widths[i]-uniseg.StringWidth(cell))))
		}
		fmt.Fprintln(t.out, cells[last])
	}
	t.batch = t.batch[:0]
}
