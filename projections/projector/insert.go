package projector

import (
	"maps"
	"slices"
	"strings"

	"docket/platform/sqldb"
)

// A Row holds the values of a new row, by the names of their columns.
type Row map[string]any

// An Expression is a value in a Row that the database works out.
type Expression struct {
	sql  string
	args []any
}

// SQL returns an expression, given the values of its parameters.
func SQL(expression string, args ...any) Expression { return Expression{expression, args} }

// Insert queues a row. It is held back to share a statement with others until its table is next named,
// so an expression in it may see what later events of the batch write to other tables.
func (w *Writer) Insert(table string, row Row) {
	if w.rowByRow {
		w.InsertFrom(table, row, "")
		return
	}
	w.note()
	for _, held := range w.held {
		if held.table == table && held.add(row) {
			return
		}
	}
	held := &heldRows{shape: shapeOf(table, row), statements: map[int]string{}}
	held.add(row)
	w.held = append(w.held, held)
}

// Upsert queues a row that may be there already. onConflict is what follows ON CONFLICT.
func (w *Writer) Upsert(table string, row Row, onConflict string) {
	w.InsertFrom(table, row, `ON CONFLICT `+onConflict)
}

// InsertFrom queues a row for each that a SELECT's clauses find, from its FROM on. The row's expressions can
// name their columns. With no clauses it queues one row, and unlike Insert does not hold it back.
func (w *Writer) InsertFrom(table string, row Row, clauses string, args ...any) {
	s := shapeOf(table, row)
	values, _ := s.argsOf(row)
	w.Exec(s.into()+`SELECT `+strings.Join(s.values, ", ")+` `+clauses, append(values, args...)...)
}

// A shape is what rows must have in common to share a statement.
type shape struct {
	table   string
	columns []string
	values  []string // the SQL for each column
}

func shapeOf(table string, row Row) shape {
	s := shape{table: table, columns: slices.Sorted(maps.Keys(row))}
	for _, column := range s.columns {
		sql, _ := appendValue(nil, row[column])
		s.values = append(s.values, sql)
	}
	return s
}

// appendValue adds a value's arguments to a statement's, and returns the SQL that takes them.
func appendValue(args []any, value any) (string, []any) {
	if e, ok := value.(Expression); ok {
		return e.sql, append(args, e.args...)
	}
	return "?", append(args, value)
}

// argsOf returns a row's arguments in the order of the columns, if the row has this shape.
func (s shape) argsOf(row Row) (args []any, fits bool) {
	args = make([]any, 0, len(row))
	for i, column := range s.columns {
		var sql string
		value, has := row[column]
		if sql, args = appendValue(args, value); !has || sql != s.values[i] {
			return nil, false
		}
	}
	return args, len(row) == len(s.columns)
}

func (s shape) into() string {
	return `INSERT INTO ` + s.table + ` (` + strings.Join(s.columns, ", ") + `) `
}

type heldRows struct {
	shape
	args       [][]any
	statements map[int]string // by their number of rows
}

func (h *heldRows) add(row Row) bool {
	args, fits := h.argsOf(row)
	if fits {
		h.args = append(h.args, args)
	}
	return fits
}

// rowsPerInsert lists few sizes, as each is a statement to prepare.
var rowsPerInsert = []int{16, 1}

func (w *Writer) release(rows *heldRows) {
	for _, count := range rowsPerInsert {
		for ; len(rows.args) >= count; rows.args = rows.args[count:] {
			if rows.statements[count] == "" {
				values := `(` + strings.Join(rows.values, ", ") + `)`
				rows.statements[count] = w.generation.sql(rows.into() + `VALUES ` + strings.Repeat(values+`, `, count-1) + values)
			}
			w.queue = append(w.queue, write{Statement: sqldb.Statement{SQL: rows.statements[count], Args: slices.Concat(rows.args[:count]...)}})
		}
	}
}
