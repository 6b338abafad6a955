package projections

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"docket/domain/fault"
	"docket/eventstore"
	"docket/platform/sqldb"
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

// A Cut asks for a part of a list that is read whole.
type Cut struct {
	Limit *int   `query:"limit" doc:"How many items, from 1 to 1000. By default, all."`
	After string `query:"after" doc:"The next of the page before."`
}

// Cut leaves only the items that are asked for. Its cursor is a count of items.
func (l *List[T]) Cut(c Cut) error {
	limit, err := Page{Limit: c.Limit, After: c.After}.check()
	if err != nil {
		return err
	}
	passed, _ := strconv.ParseUint(c.After, 16, 64) // none is 0, and one that is too long is past the end
	passed = min(passed, uint64(len(l.Items)))
	if l.Items = l.Items[passed:]; c.Limit != nil && len(l.Items) > limit {
		l.Items, l.Next = l.Items[:limit], fmt.Sprintf("%016x", passed+uint64(limit))
	}
	return nil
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

func (p Page) order() string {
	if p.Backward {
		return ` ORDER BY t.position DESC`
	}
	return ` ORDER BY t.position`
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

func (s source[T]) scan(row sqldb.Row, f filter, first ...any) (item T, size int, err error) {
	into, finish := s.fields(&item)
	if err = row.Scan(append(first, into...)...); err == nil && finish != nil {
		size = finish()
	}
	if view, ok := any(&item).(housed); ok {
		view.inherit(f.archives)
	}
	return item, size, err
}

// all returns every item that matches, for filters that are narrow by nature.
func (s source[T]) all(r projector.Reader, f filter) (items []T, err error) {
	err = r.Each(`SELECT `+s.columns+` FROM `+s.from+f.String(), f.args, func(row sqldb.Row) error {
		item, _, err := s.scan(row, f)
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
	if page.Backward {
		f = f.and("t.position < ?", cmp.Or(page.After, "g")) // past every hexadecimal position
	} else {
		f = f.and("t.position > ?", page.After)
	}
	if walked := f.walked(); walked > 0 && walked <= maxWalks {
		positions, err := s.walk(r, f.walks, f, page, limit+1)
		if err != nil || len(positions) == 0 {
			return list, err
		}
		if len(positions) > limit { // even if a row is gone before it is read
			positions, list.Next = positions[:limit], positions[limit-1]
		}
		f = f.and("t.position IN list(?)", asJSON(positions))
	}
	var last string
	total := 0
	err = r.Replanned().Each(`SELECT t.position, `+s.columns+` FROM `+s.from+f.String()+page.order()+` LIMIT ?`, append(f.args, limit+1),
		func(row sqldb.Row) error {
			if len(list.Items) == limit || total > maxPageSize {
				list.Next = last
				return sqldb.ErrEnough
			}
			item, size, err := s.scan(row, f, &last)
			list.Items, total = append(list.Items, item), total+size
			return err
		})
	return list, err
}

// maxWalks is the most values for which a key's index is used. Whoever has more audience keys than this sees much.
const maxWalks = 64

// walk returns the positions of a page's rows. It walks each key's index once for each of its values, and so never
// passes over the rows that have another.
func (s source[T]) walk(r projector.Reader, ks []key, f filter, page Page, limit int) (positions []string, err error) {
	for _, k := range ks {
		for _, value := range k.values {
			more, err := s.positions(r, f.and(k.column+" = ?", value), page, limit)
			if err != nil {
				return nil, err
			}
			positions = append(positions, more...)
		}
	}
	if slices.Sort(positions); page.Backward {
		slices.Reverse(positions)
	}
	positions = slices.Compact(positions)
	return positions[:min(len(positions), limit)], nil
}

func (s source[T]) positions(r projector.Reader, f filter, page Page, limit int) ([]string, error) {
	return scanColumn[string](r.Replanned(), `SELECT t.position FROM `+s.from+f.String()+page.order()+` LIMIT ?`, append(f.args, limit)...)
}

// get is one, by a key, on a projection that has caught up.
func (s source[T]) get(ctx context.Context, v *Views, p *projector.Projector, f filter) (T, error) {
	return fetch(ctx, v, p.Lookup, func(r projector.Reader) (T, error) { return s.one(r, f) })
}

// list is page, on a projection that has caught up.
func (s source[T]) list(ctx context.Context, v *Views, p *projector.Projector, f filter, page Page) (List[T], error) {
	read := p.Read
	if f.walked() > 1 { // or a page could pass over a row that came between two walks
		read = p.Snapshot
	}
	return fetchList(ctx, v, read, func(r projector.Reader) (List[T], error) { return s.page(r, f, page) })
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
func column[T any](ctx context.Context, v *Views, p *projector.Projector, query string, args ...any) ([]T, error) {
	return fetch(ctx, v, p.Read, func(r projector.Reader) ([]T, error) { return scanColumn[T](r, query, args...) })
}

// firstOfColumn is column for a query's first rows.
func firstOfColumn[T any](ctx context.Context, v *Views, p *projector.Projector, limit int, query string, args ...any) ([]T, error) {
	return fetch(ctx, v, p.Read, func(r projector.Reader) ([]T, error) {
		return scanColumn[T](r.Replanned(), query+` LIMIT ?`, append(args, limit)...)
	})
}

func scanColumn[T any](r projector.Reader, query string, args ...any) (values []T, err error) {
	err = r.Each(query, args, func(row sqldb.Row) error {
		values = append(values, *new(T))
		return row.Scan(&values[len(values)-1])
	})
	return values, err
}
