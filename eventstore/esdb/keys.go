package esdb

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"

	"github.com/go-json-experiment/json"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
)

// keys are the streams' keys, by the server's names for the streams. One that has been destroyed is empty.
// None is kept in memory, so that destroying it takes effect on every node at once.
type keys struct{ db sqldb.DB }

func (k keys) createTable(ctx context.Context) error {
	return k.db.Alter(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{SQL: k.db.Translate(`CREATE TABLE IF NOT EXISTS docket_stream_keys (stream TEXT PRIMARY KEY, secret BYTEA NOT NULL)`)})
	})
}

// A streamKey is nil once it has been destroyed.
type streamKey cipher.AEAD

// find returns the keys that some streams have, or had.
func (k keys) find(ctx context.Context, streams []string) (map[string]streamKey, error) {
	found := map[string]streamKey{}
	if len(streams) == 0 {
		return found, nil
	}
	names, _ := json.Marshal(streams)
	err := k.db.Query(ctx, k.db.Translate(`SELECT stream, secret FROM docket_stream_keys WHERE stream IN list(?)`), []any{string(names)}, func(row sqldb.Row) error {
		var (
			stream string
			secret []byte
		)
		if err := row.Scan(&stream, &secret); err != nil || len(secret) == 0 {
			found[stream] = nil
			return err
		}
		block, err := aes.NewCipher(secret)
		if err == nil {
			found[stream], err = cipher.NewGCMWithRandomNonce(block)
		}
		return err
	})
	if disk.TableMissing(err) { // as in a log of an earlier release
		err = nil
	}
	return found, eventstore.Unavailable(err)
}

// obtain returns a stream's key, which is durable by then. It makes one if the stream has never had any.
func (k keys) obtain(ctx context.Context, stream string) (streamKey, error) {
	for {
		found, err := k.find(ctx, []string{stream})
		if key, has := found[stream]; has || err != nil {
			return key, err
		}
		secret := make([]byte, 32)
		_, _ = rand.Read(secret) // it never fails
		if err := k.store(ctx, stream, secret, `DO NOTHING`); err != nil {
			return nil, err
		}
	}
}

func (k keys) destroy(ctx context.Context, stream string) error {
	return k.store(ctx, stream, []byte{}, `DO UPDATE SET secret = excluded.secret`)
}

func (k keys) store(ctx context.Context, stream string, secret []byte, onConflict string) error {
	insert := k.db.Translate(`INSERT INTO docket_stream_keys (stream, secret) VALUES (?, ?) ON CONFLICT (stream) ` + onConflict)
	return eventstore.Unavailable(k.db.Write(ctx, func(tx sqldb.Tx) error {
		return tx.Exec(ctx, sqldb.Statement{SQL: insert, Args: []any{stream, secret}})
	}))
}
