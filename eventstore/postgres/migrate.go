package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"docket/eventstore/sqllog"
	"docket/platform/pgpool"
)

//go:embed migrations
var migrations embed.FS

// migrate runs every pending migration in the one transaction that holds the schema lock.
func migrate(ctx context.Context, pool *pgpool.Pool) error {
	connector := stdlib.GetPoolConnector(pool.Pool)
	opened, err := connector.Connect(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	conn := opened.(*stdlib.Conn)
	return pgpool.Exclusively(ctx, conn.Conn(), func(pgx.Tx) error {
		db := sql.OpenDB(enclosed{connector, conn})
		defer db.Close()
		db.SetMaxOpenConns(1)
		return sqllog.Migrate(ctx, db, goose.DialectPostgres, migrations)
	})
}

// enclosed is an open transaction dressed as the database that goose wants. The transactions that goose
// begins are only part of it: if one fails, so does the whole.
type enclosed struct {
	driver.Connector
	*stdlib.Conn
}

func (e enclosed) Connect(context.Context) (driver.Conn, error)                 { return e, nil }
func (e enclosed) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return e, nil }
func (enclosed) Commit() error                                                  { return nil }
func (enclosed) Rollback() error                                                { return nil }
func (enclosed) ResetSession(context.Context) error                             { return nil }
func (enclosed) Close() error                                                   { return nil }
