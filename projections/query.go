package projections

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/sqldb"
	"docket/projections/projector"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
	// maxPageSize ends a page of large items early, in bytes.
	maxPageSize = 8 << 20
)

// A Page asks for a part of a list.
type Page struct {
	Limit *int   `query:"limit" doc:"How many items, from 1 to 1000. By default, 100."`
	After string `query:"after" doc:"The next of the page before."`
	// Backward gives the newest first.
	Backward bool
}

// A List is a page of items, oldest first.
type List[T any] struct {
	Items    []T                 `json:"items"`
	Next     string              `json:"next,omitempty" doc:"Absent on the last page."`
	Position eventstore.Position `json:"position" doc:"The list reflects the log at least up to here."`
}

var (
	positionShape = regexp.MustCompile(`^(0|[0-9a-f]{16}|[0-9a-f]{32})$`)
	cursorShape   = regexp.MustCompile(`^(0|[0-9a-f]{16,36})$`)
)

func (p Page) check() (limit int, err error) {
	var c fault.Check
	if limit = *cmp.Or(p.Limit, new(defaultLimit)); limit < 1 || limit > maxLimit {
		c.Fail("limit", "must be from 1 to %d", maxLimit)
	}
	if p.After != "" && !cursorShape.MatchString(p.After) {
		c.Fail("after", "must be the next of an earlier page")
	}
	return limit, c.Err()
}

// A source is a kind of row: how to select it, and how to read it.
// Its table is called t, and is ordered by the position at which each row came to be.
type source[T any] struct {
	what    string // for a person: "coworker"
	columns string
	from    string
	// fields returns where the columns go, and a way to finish the item and weigh it.
	fields func(*T) (into []any, finish func() (size int))
}

// A filter is the conditions of a query.
type filter struct {
	conditions []string
	args       []any
}

func (f filter) and(condition string, args ...any) filter {
	return filter{append(slices.Clip(f.conditions), condition), append(slices.Clip(f.args), args...)}
}

func (f filter) with(other filter) filter {
	return filter{slices.Concat(f.conditions, other.conditions), slices.Concat(f.args, other.args)}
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

func (s source[T]) scan(row sqldb.Row, first ...any) (item T, size int, err error) {
	into, finish := s.fields(&item)
	if err = row.Scan(append(first, into...)...); err == nil && finish != nil {
		size = finish()
	}
	return item, size, err
}

// all returns every item that matches, for filters that are narrow by nature.
func (s source[T]) all(r projector.Reader, f filter) (items []T, err error) {
	err = r.Each(`SELECT `+s.columns+` FROM `+s.from+f.String(), f.args, func(row sqldb.Row) error {
		item, _, err := s.scan(row)
		items = append(items, item)
		return err
	})
	return items, err
}

// one returns the item that matches, or says that there is none.
func (s source[T]) one(r projector.Reader, f filter) (item T, err error) {
	items, err := s.all(r, f)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, fault.NotFound(s.what)
	}
	return items[0], nil
}

// page returns one page of the items that match.
func (s source[T]) page(r projector.Reader, f filter, page Page) (list List[T], err error) {
	limit, err := page.check()
	if err != nil {
		return list, err
	}
	order := ""
	if page.Backward {
		f, order = f.and("t.position < ?", cmp.Or(page.After, "g")), " DESC" // past every hexadecimal position
	} else {
		f = f.and("t.position > ?", page.After)
	}
	var last string
	total := 0
	err = r.Each(`SELECT t.position, `+s.columns+` FROM `+s.from+f.String()+` ORDER BY t.position`+order+` LIMIT ?`, append(f.args, limit+1),
		func(row sqldb.Row) error {
			if len(list.Items) == limit || total > maxPageSize {
				list.Next = last
				return sqldb.ErrEnough
			}
			item, size, err := s.scan(row, &last)
			list.Items, total = append(list.Items, item), total+size
			return err
		})
	return list, err
}

// get is one, on a projection that has caught up.
func (s source[T]) get(ctx context.Context, v *Views, p *projector.Projector, f filter) (item T, err error) {
	_, err = v.read(ctx, p, func(r projector.Reader) (err error) {
		item, err = s.one(r, f)
		return err
	})
	return item, err
}

// list is page, on a projection that has caught up.
func (s source[T]) list(ctx context.Context, v *Views, p *projector.Projector, f filter, page Page) (list List[T], err error) {
	head, err := v.read(ctx, p, func(r projector.Reader) (err error) {
		list, err = s.page(r, f, page)
		return err
	})
	list.Position = head
	return list, err
}

// micros scans a column of microseconds since 1970. Zero is no time.
type micros time.Time

func (m *micros) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if n != 0 {
		*m = micros(time.UnixMicro(n).UTC())
	}
	return nil
}

// A jsonColumn stores a value as JSON text, or scans JSON text into a pointer. Empty text is no value.
type jsonColumn struct{ v any }

func asJSON(v any) jsonColumn { return jsonColumn{v} }

func (c jsonColumn) Value() (driver.Value, error) {
	data, err := json.Marshal(c.v)
	return string(data), err
}

func (c jsonColumn) Scan(value any) error {
	text, _ := value.(string)
	if raw, ok := c.v.(*jsontext.Value); ok && text != "" {
		*raw = jsontext.Value(text)
	} else if text != "" {
		return json.Unmarshal([]byte(text), c.v)
	}
	return nil
}

// optionalEnum checks a filter that may be left out.
func optionalEnum[T ~string](field string, value T, allowed ...T) error {
	var c fault.Check
	if value != "" {
		fault.OneOf(&c, field, value, allowed...)
	}
	return c.Err()
}

// column returns the one column that a query selects, on a projection that has caught up.
func column[T any](ctx context.Context, v *Views, p *projector.Projector, query string, args ...any) (values []T, err error) {
	_, err = v.read(ctx, p, func(r projector.Reader) error {
		values = nil
		return r.Each(query, args, func(row sqldb.Row) error {
			values = append(values, *new(T))
			return row.Scan(&values[len(values)-1])
		})
	})
	return values, err
}
