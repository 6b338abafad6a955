package projections

import (
	"slices"
	"strings"
)

// A filter is the conditions of a query.
type filter struct {
	conditions []string
	args       []any
	// key is the first of them that has an index in the order of positions, if any has.
	key key
}

// A key is an indexed column, and the values that it may have.
type key struct {
	column string
	values []string
}

func (f filter) and(condition string, args ...any) filter {
	return filter{append(slices.Clip(f.conditions), condition), append(slices.Clip(f.args), args...), f.key}
}

func (f filter) with(other filter) filter {
	return filter{slices.Concat(f.conditions, other.conditions), slices.Concat(f.args, other.args), f.key}
}

// among holds a table's column to some values. The check cannot use the column's index, which is left for a walk
// if the table is the source's own.
func (f filter) among(table, column string, values []string) filter {
	if f.key.column == "" && table == "t" {
		f.key = key{column, values}
	}
	return f.and(column+" || '' IN list(?)", asJSON(values))
}

// andIf adds an equality that the caller may have left out.
func (f filter) andIf(column, value string) filter {
	if value == "" {
		return f
	}
	return f.and(column+" = ?", value)
}

func (f filter) String() string {
	if len(f.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(f.conditions, " AND ")
}
