package projector

import (
	"context"

	"docket/eventstore"
)

// Purged returns once no table of the projection, of any generation or version, is from before a position, and
// names those that have a full-text index. So the tombstones up to there have taken all their streams' rows.
func (p *Projector) Purged(ctx context.Context, upTo eventstore.Position) (searchable []string, _ error) {
	if _, err := p.sync(ctx); err != nil {
		return nil, err
	}
	for _, r := range []role{building, serving} {
		if err := p.awaitRole(ctx, r, upTo); err != nil {
			return nil, err
		}
	}
	records, err := p.sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		if r.role == retired || r.version != p.Version && r.position < upTo {
			if err := p.drop(ctx, r); err != nil {
				return nil, err
			}
			continue
		}
		for _, table := range p.Tables {
			if table.Searchable && r.version == p.Version {
				searchable = append(searchable, p.tableName(r.generation, table))
			}
		}
	}
	return searchable, nil
}

// awaitRole waits until the generation that has a role, if any does, has passed a position.
func (p *Projector) awaitRole(ctx context.Context, r role, upTo eventstore.Position) error {
	for {
		moved := p.moved.Next()
		if g, at := p.progress(r); g == nil || at.position >= upTo {
			return nil
		} else if at.failure != nil {
			return p.failed(at.failure)
		}
		p.pace.Hurry()
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
