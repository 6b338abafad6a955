package projections

import (
	"slices"
	"strings"

	"docket/domain/access"
)

// A filter is the conditions of a query.
type filter struct {
	conditions []string
	args       []any
	// walks are keys, with indexes in the order of positions, that between them have every row that matches.
	walks []key
	// archives are the caller's, by which the rows that are found are marked.
	archives access.Archives
}

// A key is an indexed column, and the values that it may have.
type key struct {
	column string
	values []string
}

func (f filter) and(condition string, args ...any) filter {
	return filter{append(slices.Clip(f.conditions), condition), append(slices.Clip(f.args), args...), f.walks, f.archives}
}

func (f filter) with(other filter) filter {
	return filter{slices.Concat(f.conditions, other.conditions), slices.Concat(f.args, other.args), f.walks, f.archives}
}

// among holds a table's column to some values. The check cannot use the column's index, which is left for a walk
// if the table is the source's own.
func (f filter) among(table, column string, values []string) filter {
	if f.walks == nil && table == "t" {
		f.walks = []key{{column, values}}
	}
	return f.and(column+" || '' IN list(?)", asJSON(values))
}

// walked returns how many times an index would be walked.
func (f filter) walked() (times int) {
	for _, k := range f.walks {
		times += len(k.values)
	}
	return times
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
