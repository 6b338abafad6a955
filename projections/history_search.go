package projections

import (
	"cmp"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/eventstore/sqldb"
	"docket/projections/projector"
)

// A page of the history must not cost more as the log grows. Each filter has an index in log order, and so
// does visibility. A search walks the index that has the fewest entries left, and checks the other filters as it goes.
// The choice is made here because neither database's planner can see how rare one value is.

type keys []key

// keysOf returns what confines a caller to the events that they may see.
func keysOf(by access.Principal) (ks keys) {
	if by.Confined() {
		streams := key{column: "t.stream"}
		for _, id := range by.Readable {
			streams.values = append(streams.values, roster.Bots.Stream(id), folio.Documents.Stream(id), lane.Hosts.Stream(id))
		}
		ks = append(ks, streams)
	}
	if !by.Admin {
		ks = append(ks, key{"t.circle", circles(by)})
	}
	return ks
}

// filter checks the keys without using their indexes, which an expression rules out.
func (ks keys) filter() (f filter) {
	for _, k := range ks {
		f = f.and(k.column+" || '' IN list(?)", asJSON(k.values))
	}
	return f
}

// searchHistory returns the positions of the first events that match, or of the last if the page goes backward.
func searchHistory(r projector.Reader, by access.Principal, q EventQuery, limit int) ([]string, error) {
	stretch, checks, err := q.bounds(r)
	if err != nil {
		return nil, err
	}
	var ks keys
	for _, k := range [][2]string{{"t.stream", q.Stream}, {"t.correlation", q.Correlation}, {"t.actor", q.Actor}, {"t.type", q.Type}} {
		if k[1] != "" {
			ks = append(ks, key{k[0], k[1:]})
		}
	}
	if ks = append(ks, keysOf(by)...); len(ks) == 0 {
		return events.positions(r, stretch.with(checks), q.Page, limit)
	}
	i, err := rarest(r, ks, stretch)
	if err != nil {
		return nil, err
	}
	walked := keys{ks[i]}
	return events.walk(r, walked, stretch.with(checks).with(slices.Delete(ks, i, i+1).filter()), q.Page, limit)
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

func countUpTo(r projector.Reader, k key, stretch filter, most int) (count int, err error) {
	for _, value := range k.values {
		if count >= most {
			break
		}
		f := stretch.and(k.column+" = ?", value)
		more, err := scanColumn[int](r, `SELECT count(*) FROM (SELECT 1 FROM {events} t`+f.String()+` ORDER BY t.position LIMIT ?) counted`, append(f.args, most-count)...)
		if err != nil {
			return 0, err
		}
		count += more[0]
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
