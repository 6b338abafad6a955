package projections

import (
	"context"

	"docket/domain/access"
	"docket/domain/buildout"
)

// Listing returns one version that is in the marketplace, for any person.
func (v *Views) Listing(ctx context.Context, by access.Principal, id buildout.ID, number int) (Listing, error) {
	if by.Kind != access.KindPerson {
		return Listing{}, access.ErrPeopleOnly
	}
	one := listings
	one.what = "published version"
	return one.get(ctx, v, v.board, filter{}.and("t.buildout = ? AND t.number = ? AND t.stage = ? AND t.release = ?", id, number, buildout.Publishing, Listed))
}

// Redline marks a part of a bundle against its baseline word by word, as a proposal's text is marked.
func Redline(before, after string) []DiffPart { return diffWords(before, after) }
