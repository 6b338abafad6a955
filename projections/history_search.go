package projections

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// A page of the history must not cost more as the log grows. Each filter has an index in log order, and so
// does visibility. A search walks the index that has the fewest entries left, and checks the other filters as it goes.
// The choice is made here because neither database's planner can see how rare one value is.

// An anyKey is met by a row that meets one of its keys.
type anyKey []key

// keys are met by a row that meets all of them.
type keys []anyKey

// filter checks the keys without using their indexes, which an expression rules out.
func (ks keys) filter() (f filter) {
	for _, alternatives := range ks {
		var either filter
		for _, k := range alternatives {
			either = either.and(k.column+" || '' IN list(?)", asJSON(k.values))
		}
		f = f.and("("+strings.Join(either.conditions, " OR ")+")", either.args...)
	}
	return f
}

// searchHistory returns the positions of the first events that match, or of the last if the page goes backward.
func searchHistory(r projector.Reader, ks keys, q EventQuery, limit int) ([]string, error) {
	stretch, checks, err := q.bounds(r)
	if err != nil {
		return nil, err
	}
	if len(ks) == 0 {
		return events.positions(r, stretch.with(checks), q.Page, limit)
	}
	i, err := rarest(r, ks, stretch)
	if err != nil {
		return nil, err
	}
	return events.walk(r, ks[i], stretch.with(checks).with(slices.Concat(ks[:i], ks[i+1:]).filter()), q.Page, limit)
}

// rarest returns which key has the fewest events in a stretch of the log. Of equals, and of keys that all have plenty,
// it is the first. It counts only a few at first, so that a rare key does not wait for a common one to be counted.
func rarest(r projector.Reader, ks keys, stretch filter) (best int, err error) {
	if len(ks) == 1 {
		return 0, nil
	}
	for _, plenty := range []int{300, 5000} {
		fewest := plenty
		for i, k := range ks {
			count, err := countUpTo(r, k, stretch, fewest)
			if err != nil {
				return 0, err
			}
			if count < fewest {
				best, fewest = i, count
			}
		}
		if fewest < plenty {
			break
		}
	}
	return best, nil
}

func countUpTo(r projector.Reader, alternatives anyKey, stretch filter, most int) (count int, err error) {
	for _, k := range alternatives {
		for _, value := range k.values {
			if count >= most {
				return count, nil
			}
			f := stretch.and(k.column+" = ?", value)
			more, err := scanColumn[int](r.Replanned(), `SELECT count(*) FROM (SELECT 1 FROM {events} t`+f.String()+` ORDER BY t.position LIMIT ?) counted`, append(f.args, most-count)...)
			if err != nil {
				return 0, err
			}
			count += more[0]
		}
	}
	return count, nil
}

// bounds turns from, to and after into one stretch of positions, and any checks of time that remain.
func (q EventQuery) bounds(r projector.Reader) (stretch, checks filter, err error) {
	var (
		// "g" sorts after every position. Only one bound is given at each end, or SQLite might seek by the looser.
		low, high    eventstore.Position = "", "g"
		above, below                     = ">=", "<="
		first, last                      = time.Unix(-endOfTime, 0), time.Unix(endOfTime, 0)
	)
	if q.From != "" {
		position, earliest, _, err := q.From.parse("from")
		if err != nil {
			return stretch, checks, err
		}
		if low = position; position == "" {
			first, checks = earliest, checks.and("t.time >= ?", earliest.UnixMicro())
		}
	}
	if q.To != "" {
		position, _, latest, err := q.To.parse("to")
		if err != nil {
			return stretch, checks, err
		}
		if high = cmp.Or(position, high); position == "" {
			last, checks = latest, checks.and("t.time <= ?", latest.UnixMicro())
		}
	}
	if len(checks.conditions) > 0 {
		after, end, err := stretchOf(r, first, last)
		if err != nil {
			return stretch, checks, err
		}
		if high = min(high, end); after >= low {
			low, above = after, ">"
		}
	}
	switch cursor := eventstore.Position(q.After); {
	case cursor == "":
	case !q.Backward && cursor >= low:
		low, above = cursor, ">"
	case q.Backward && cursor <= high:
		high, below = cursor, "<"
	}
	return stretch.and("t.position "+above+" ? AND t.position "+below+" ?", low, high), checks, nil
}

// endOfTime, in Unix seconds, is beyond any time that can be written.
const endOfTime = 1 << 40

// stretchOf returns positions between which lie all the events of a period. It reads the spans of the seconds in the
// period's first and last hours, and of the whole hours between.
func stretchOf(r projector.Reader, first, last time.Time) (after, end eventstore.Position, err error) {
	const spans = `SELECT low, high FROM {spans} WHERE width = ? AND start >= ? AND start < ?`
	begin, stop := first.Unix(), last.Unix()+1
	whole, rest := first.Truncate(time.Hour).Unix()+hour, last.Truncate(time.Hour).Unix()
	err = r.Each(`SELECT coalesce(min(low), 'g'), coalesce(max(high), '') FROM (`+spans+` UNION ALL `+spans+` UNION ALL `+spans+`) spans`,
		[]any{second, begin, min(whole, stop), hour, whole, rest, second, max(rest, whole), stop},
		func(row sqldb.Row) error { return row.Scan(&after, &end) })
	return after, end, err
}
