package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"
)

const pageSize = 1000

// A Page is a part of a list.
type Page[T any] struct {
	Items    []T    `json:"items"`
	Next     string `json:"next"`     // empty on the last page
	Position string `json:"position"` // the list reflects the log at least up to here
}

// Pages yields a list a page at a time, until it ends or has given limit items. A limit of 0 is none.
func Pages[T any](ctx context.Context, c *Client, r Request, limit int) iter.Seq2[Page[T], error] {
	return func(yield func(Page[T], error) bool) {
		next := r
		next.Query = url.Values{}
		maps.Copy(next.Query, r.Query)
		for given := 0; limit == 0 || given < limit; {
			size := pageSize
			if limit > 0 {
				size = min(size, limit-given)
			}
			next.Query.Set("limit", strconv.Itoa(size))
			page, err := Call[Page[T]](ctx, c, next)
			if !yield(page, err) || err != nil || page.Next == "" {
				return
			}
			given += len(page.Items)
			next.Query.Set("after", page.Next)
		}
	}
}
