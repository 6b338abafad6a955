package projections

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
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
	walked := ks[i]
	return events.walk(r, walked, stretch.with(checks).with(slices.Delete(ks, i, i+1).filter()), q.Page, limit)
}

// plenty is where counting a key's events stops.
const plenty = 5000

// rarest returns which key has the fewest events in a stretch of the log. Of equals, it is the first.
func rarest(r projector.Reader, ks keys, stretch filter) (best int, err error) {
	for i, fewest := 0, plenty; len(ks) > 1 && i < len(ks) && err == nil; i++ {
		count := 0
		for _, value := range ks[i].values {
			f := stretch.and(ks[i].column+" = ?", value)
			err = r.Each(`SELECT count(*) FROM (SELECT 1 FROM {events} t`+f.String()+` ORDER BY t.position LIMIT ?) counted`, append(f.args, fewest-count),
				func(row sqldb.Row) error {
					var n int
					err := row.Scan(&n)
					count += n
					return err
				})
			if err != nil || count >= fewest {
				break
			}
		}
		if count < fewest {
			best, fewest = i, count
		}
	}
	return best, err
}

// bounds turns from, to and after into one stretch of positions, and any checks of time that remain.
func (q EventQuery) bounds(r projector.Reader) (stretch, checks filter, err error) {
	// "g" sorts after every position. Only one bound is given at each end, or SQLite might seek by the looser.
	from, above, to, below := q.After, ">", "g", "<="
	if q.Backward {
		from = ""
	}
	if q.From != "" {
		position, first, _, err := q.From.parse("from")
		low, op := string(position), ">="
		if err == nil && position == "" {
			checks, op = checks.and("t.time >= ?", first.UnixMicro()), ">"
			low, err = edgeOfSpans(r, `coalesce(min(low), 'g')`, first, first.Truncate(time.Hour).Add(time.Hour), true)
		}
		if err != nil {
			return stretch, checks, err
		}
		if low > from {
			from, above = low, op
		}
	}
	if q.To != "" {
		position, _, last, err := q.To.parse("to")
		if to = string(position); err == nil && position == "" {
			checks = checks.and("t.time <= ?", last.UnixMicro())
			to, err = edgeOfSpans(r, `coalesce(max(high), '')`, last.Truncate(time.Hour), last.Add(time.Second), false)
		}
		if err != nil {
			return stretch, checks, err
		}
	}
	if q.Backward && q.After != "" && q.After <= to {
		to, below = q.After, "<"
	}
	return stretch.and("t.position "+above+" ? AND t.position "+below+" ?", from, to), checks, nil
}

// edgeOfSpans aggregates over the seconds in [begin, end), and the whole hours either later or earlier.
func edgeOfSpans(r projector.Reader, aggregate string, begin, end time.Time, later bool) (edge string, err error) {
	hours, boundary := "start < ?", begin
	if later {
		hours, boundary = "start >= ?", end
	}
	err = r.Each(`SELECT `+aggregate+` FROM (SELECT low, high FROM {spans} WHERE width = ? AND start >= ? AND start < ?
		UNION ALL SELECT low, high FROM {spans} WHERE width = ? AND `+hours+`) spans`,
		[]any{second, begin.Unix(), end.Unix(), hour, boundary.Unix()}, func(row sqldb.Row) error { return row.Scan(&edge) })
	return edge, err
}
