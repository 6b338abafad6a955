package api

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"docket/domain/access"
	"docket/eventstore"
	"docket/projections"
)

// A board keeps this many pages, of up to this many bytes.
const keptPages, maxKeptPage = 128, 256 << 10

type editionOf func(context.Context, access.Principal) (projections.Edition, eventstore.Position, error)

// board declares a list that many people watch, and ask for again and again. Each page is read and encoded once in an edition.
func board[Q, T any](s *server, name, path, summary string, edition editionOf, list func(context.Context, access.Principal, Q) (projections.List[T], error)) {
	type asked struct {
		edition projections.Edition
		query   string
	}
	pages, _ := lru.New[asked, func() ([]byte, error)](keptPages)
	queryAs(s, reflect.TypeFor[projections.List[T]](), name, path, summary, func(r *request, q Q) (page keptPage, err error) {
		key := asked{query: r.gin.Request.URL.RawQuery}
		if key.edition, page.position, err = edition(r.ctx, r.by); err != nil {
			return page, err
		}
		encode, kept := pages.Get(key)
		if !kept {
			ctx, by := context.WithoutCancel(r.ctx), r.by // others may wait for it too
			encode = sync.OnceValues(func() ([]byte, error) { return opening(list(ctx, by, q)) })
			pages.Add(key, encode)
		}
		if page.opening, err = encode(); err != nil || len(page.opening) > maxKeptPage {
			pages.Remove(key)
		}
		return page, err
	})
}

// opening encodes a list as far as its position, which comes last.
func opening[T any](list projections.List[T], err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	list.Position = ""
	data, err := json.Marshal(&list, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return data[:len(data)-len(`"}`)], nil
}

// A keptPage is a list that still holds at a later position than it was read at.
type keptPage struct {
	opening  []byte
	position eventstore.Position
}

func (keptPage) mediaTypes() []string { return []string{"application/json"} }

func (p keptPage) write(c *gin.Context) {
	closing := string(p.position) + "\"}\n"
	c.Header("Content-Type", "application/json")
	c.Header("Content-Length", strconv.Itoa(len(p.opening)+len(closing)))
	c.Status(http.StatusOK)
	_, _ = c.Writer.Write(p.opening) // either fails only if the caller has gone
	_, _ = c.Writer.WriteString(closing)
}
