package ui

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/a-h/templ"
)

// A Piece is one element, with an id, of a long page. A refresh sends it only if the browser does not have it as it now is.
type Piece struct {
	// Body draws the element, unless it holds other pieces.
	Body templ.Component
	// Open and Close are the tags round those that it holds.
	Open, Close string
	Inside      []Piece
}

const (
	revisionSize = 11      // characters
	maxHeld      = 4 << 20 // bytes of revisions. Any beyond that are sent again
)

// PiecedPage is Page for one that has Pieces. To refresh it, a browser posts the revisions of those that it has, in order.
func (s *Site) PiecedPage(pattern string, render func(*Visit) (Page, error)) {
	s.Page(pattern, render)
	s.serve(http.MethodPost, pattern, func(v *Visit) (Page, error) {
		held, _ := io.ReadAll(io.LimitReader(v.Request.Body, maxHeld)) // whatever is missing is sent again
		v.held = make(map[string]int, len(held)/revisionSize)
		for i := range len(held) / revisionSize {
			v.held[string(held[i*revisionSize:][:revisionSize])] = i
		}
		return render(v)
	})
}

// Pieces draws them, in an element that has data-pieces. A placeholder stands for each stretch that the browser has.
func Pieces(pieces []Piece) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		all, err := draw(ctx, pieces, "")
		if err != nil {
			return err
		}
		var page strings.Builder
		send(&page, all, From(ctx).held)
		_, err = io.WriteString(w, page.String())
		return err
	})
}

type drawn struct {
	open, close, revision string
	inside                []drawn
	count                 int // of pieces, with those inside it
}

// draw gives each piece a revision that is a digest of its markup, and of the tags that it is within.
func draw(ctx context.Context, pieces []Piece, within string) (all []drawn, err error) {
	for _, p := range pieces {
		d := drawn{open: p.Open, close: p.Close, count: 1}
		if p.Body != nil {
			var body strings.Builder
			err = p.Body.Render(ctx, &body)
			d.open = body.String()
		} else {
			d.inside, err = draw(ctx, p.Inside, within+p.Open)
		}
		if err != nil {
			return nil, err
		}
		digested := []byte(within + d.open)
		for _, inner := range d.inside {
			digested, d.count = append(digested, inner.revision...), d.count+inner.count
		}
		digest := sha256.Sum256(digested)
		d.revision = base64.RawURLEncoding.EncodeToString(digest[:])[:revisionSize]
		all = append(all, d)
	}
	return all, nil
}

func send(page *strings.Builder, pieces []drawn, held map[string]int) {
	for len(pieces) > 0 {
		d := pieces[0]
		pieces = pieces[1:]
		from, has := held[d.revision]
		if !has {
			tag, rest, _ := strings.Cut(d.open, " ")
			page.WriteString(tag + ` data-rev="` + d.revision + `" ` + rest)
			send(page, d.inside, held)
			page.WriteString(d.close)
			continue
		}
		to := from + d.count
		for len(pieces) > 0 && held[pieces[0].revision] == to {
			to, pieces = to+pieces[0].count, pieces[1:]
		}
		fmt.Fprintf(page, `<template data-held="%d %d"></template>`, from, to)
	}
}
