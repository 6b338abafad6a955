package seal

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
)

// The tree is stored as tiles: runs of 256 leaves, then runs of the roots of those, and so on up.
const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
)

var schema = []string{
	`CREATE TABLE IF NOT EXISTS docket_seal (id INTEGER PRIMARY KEY, size BIGINT NOT NULL, position TEXT NOT NULL)`,
	`INSERT INTO docket_seal (id, size, position) VALUES (1, 0, '` + string(eventstore.Start) + `') ON CONFLICT DO NOTHING`,
	// first is the position of a tile's first event, by which an event's leaf is found.
	`CREATE TABLE IF NOT EXISTS docket_seal_tiles (
		level INTEGER NOT NULL, n BIGINT NOT NULL, first TEXT NOT NULL, hashes BYTEA NOT NULL, PRIMARY KEY (level, n))`,
	`CREATE INDEX IF NOT EXISTS docket_seal_tiles_first ON docket_seal_tiles (level, first)`,
}

// tiles is the stored tree. Hashes are only ever added, so what it says of a given size never changes.
type tiles struct{ db sqldb.DB }

func (t tiles) run(ctx context.Context, statements ...string) error {
	return t.db.Alter(ctx, func(tx sqldb.Tx) error {
		for _, statement := range statements {
			if err := tx.Exec(ctx, sqldb.Statement{SQL: t.db.Translate(statement)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// An extent is how much of the log is sealed.
type extent struct {
	size     int64
	position eventstore.Position
}

func readExtent(ctx context.Context, q sqldb.Querier, lock string) (e extent, err error) {
	err = q.Query(ctx, `SELECT size, position FROM docket_seal`+lock, nil, func(row sqldb.Row) error { return row.Scan(&e.size, &e.position) })
	if err == nil && e.position == "" {
		err = fmt.Errorf("%w: docket_seal has no row", disk.ErrDamaged)
	}
	return e, err
}

// extend adds whichever of some events no node has added yet.
func (t tiles) extend(ctx context.Context, batch eventstore.Batch) (e extent, err error) {
	leaves := make([]tlog.Hash, len(batch.Events))
	for i, event := range batch.Events {
		leaves[i] = event.Leaf()
	}
	err = t.db.Write(ctx, func(tx sqldb.Tx) (err error) {
		if e, err = readExtent(ctx, tx, t.db.Translate(" FOR UPDATE")); err != nil || e.position >= batch.End() || e.position < batch.After {
			return err
		}
		for i := slices.IndexFunc(batch.Events, func(event *eventstore.Event) bool { return event.Position > e.position }); i < len(leaves); {
			run := leaves[i:min(len(leaves), i+tileWidth-int(e.size%tileWidth))]
			if err := t.add(ctx, tx, 0, e.size, batch.Events[i].Position, run); err != nil {
				return err
			}
			i, e.size = i+len(run), e.size+int64(len(run))
		}
		e.position = batch.End()
		return tx.Exec(ctx, sqldb.Statement{SQL: t.db.Translate(`UPDATE docket_seal SET size = ?, position = ?`), Args: []any{e.size, e.position}})
	})
	return e, err
}

// add puts hashes at the end of a level, within one tile. A tile that fills adds its root to the level above.
func (t tiles) add(ctx context.Context, tx sqldb.Tx, level int, at int64, first eventstore.Position, hashes []tlog.Hash) error {
	tile := tlog.Tile{H: tileHeight, L: level, N: at / tileWidth, W: int(at % tileWidth)}
	data, err := t.read(ctx, tx, tile)
	if err != nil {
		return err
	}
	for _, h := range hashes {
		data = append(data, h[:]...)
	}
	err = tx.Exec(ctx, sqldb.Statement{
		SQL:  t.db.Translate(`INSERT INTO docket_seal_tiles (level, n, first, hashes) VALUES (?, ?, ?, ?) ON CONFLICT (level, n) DO UPDATE SET hashes = excluded.hashes`),
		Args: []any{level, tile.N, first, data},
	})
	if err != nil || len(data) < tileWidth*tlog.HashSize {
		return err
	}
	var full frontier
	for h := range slices.Chunk(data, tlog.HashSize) {
		full.add(tlog.Hash(h))
	}
	return t.add(ctx, tx, level+1, tile.N, "", []tlog.Hash{full.tree().Hash})
}

func (t tiles) read(ctx context.Context, q sqldb.Querier, tile tlog.Tile) (data []byte, err error) {
	if tile.W == 0 {
		return nil, nil
	}
	err = q.Query(ctx, t.db.Translate(`SELECT hashes FROM docket_seal_tiles WHERE level = ? AND n = ?`), []any{tile.L, tile.N},
		func(row sqldb.Row) error { return row.Scan(&data) })
	if err != nil {
		return nil, eventstore.Unavailable(err)
	}
	if len(data) < tile.W*tlog.HashSize {
		return nil, treeBreachf("the seal's tile %s is missing or short", tile.Path())
	}
	return data[:tile.W*tlog.HashSize], nil
}

// tileOf returns the number of the first leaf of the tile that holds the event at a position.
func (t tiles) tileOf(ctx context.Context, position eventstore.Position) (start int64, err error) {
	err = t.db.Query(ctx, t.db.Translate(`SELECT n FROM docket_seal_tiles WHERE level = 0 AND first <= ? ORDER BY first DESC LIMIT 1`),
		[]any{position}, func(row sqldb.Row) error { return row.Scan(&start) })
	return start * tileWidth, eventstore.Unavailable(err)
}

// landmark returns the number and the position of an event that is, or is shortly before, the nth. For 0, that is the log's start.
func (t tiles) landmark(ctx context.Context, n int64) (number int64, at eventstore.Position, _ error) {
	if at = eventstore.Start; n == 0 {
		return 0, at, nil
	}
	tile := (n - 1) / tileWidth
	err := t.db.Query(ctx, t.db.Translate(`SELECT first FROM docket_seal_tiles WHERE level = 0 AND n = ?`), []any{tile}, func(row sqldb.Row) error {
		number = tile*tileWidth + 1
		return row.Scan(&at)
	})
	return number, at, eventstore.Unavailable(err)
}

// tree returns the root of the first size leaves, as the tiles have it.
func (t tiles) tree(ctx context.Context, size int64) (tlog.Tree, error) {
	root, err := tlog.TreeHash(size, tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			tile := tlog.TileForIndex(tileHeight, index)
			data, err := t.read(ctx, t.db, tile)
			if err == nil {
				hashes[i], err = tlog.HashFromTile(tile, data, index)
			}
			if err != nil {
				return nil, err
			}
		}
		return hashes, nil
	}))
	return tlog.Tree{N: size, Hash: root}, err
}

// within returns a reader that gives only hashes which it has proved to be part of a tree.
func (t tiles) within(ctx context.Context, tree tlog.Tree) tlog.HashReader {
	source := &tileSource{read: func(tile tlog.Tile) ([]byte, error) { return t.read(ctx, t.db, tile) }}
	proved := tlog.TileHashReader(tree, source)
	return tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes, err := proved.ReadHashes(indexes)
		if err != nil && source.failure == nil {
			return nil, treeBreachf("the seal's tiles do not add up to their root: %v", err)
		}
		return hashes, err
	})
}

// leaves returns the proved leaves of one tile.
func (t tiles) leaves(ctx context.Context, tree tlog.Tree, start int64) ([]tlog.Hash, error) {
	var indexes []int64
	for n := start; n < min(start+tileWidth, tree.N); n++ {
		indexes = append(indexes, tlog.StoredHashIndex(0, n))
	}
	return t.within(ctx, tree).ReadHashes(indexes)
}

type tileSource struct {
	read    func(tlog.Tile) ([]byte, error)
	failure error
}

func (*tileSource) Height() int                     { return tileHeight }
func (*tileSource) SaveTiles([]tlog.Tile, [][]byte) {}

func (s *tileSource) ReadTiles(wanted []tlog.Tile) ([][]byte, error) {
	data := make([][]byte, len(wanted))
	for i, tile := range wanted {
		if data[i], s.failure = s.read(tile); s.failure != nil {
			return nil, s.failure
		}
	}
	return data, nil
}
