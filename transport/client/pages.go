package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"

	"docket/projections"
)

const pageSize = 1000

// Pages yields a list a page at a time, until it ends or has given limit items. A limit of 0 is none.
func Pages[T any](ctx context.Context, c *Client, r Request, limit int) iter.Seq2[projections.List[T], error] {
	return func(yield func(projections.List[T], error) bool) {
		next := r
		next.Query = url.Values{}
		maps.Copy(next.Query, r.Query)
		for given := 0; limit == 0 || given < limit; {
			size := pageSize
			if limit > 0 {
				size = min(size, limit-given)
			}
			next.Query.Set("limit", strconv.Itoa(size))
			page, err := Call[projections.List[T]](ctx, c, next)
			if !yield(page, err) || err != nil || page.Next == "" {
				return
			}
			given += len(page.Items)
			next.Query.Set("after", page.Next)
		}
	}
}
