package projector

import (
	"context"
	"fmt"
	"strings"
	"time"

	"docket/eventstore"
	"docket/platform/sqldb"
)

// The registry has a row for each generation of each projection: its role, its tables and its checkpoint.
// The checkpoint names its event, so that read models left over from another log can be told.
const createRegistry = `CREATE TABLE IF NOT EXISTS docket_projections (
	name TEXT NOT NULL, version INTEGER NOT NULL, generation INTEGER NOT NULL,
	role TEXT NOT NULL, tables TEXT NOT NULL, used_at BIGINT NOT NULL,
	position TEXT NOT NULL, event_id TEXT NOT NULL DEFAULT '', stream TEXT NOT NULL DEFAULT '', stream_version BIGINT NOT NULL DEFAULT 0,
	PRIMARY KEY (name, version, generation))`

const thisGeneration = ` WHERE name = ? AND version = ? AND generation = ?`

// A role is what a generation is for.
type role string

const (
	building role = "building"
	serving  role = "serving"
	retired  role = "retired" // its tables are waiting to be dropped
)

// A record is a row of the registry.
type record struct {
	version, generation int
	role                role
	tables              string
	usedAt              int64 // Unix seconds
	position            eventstore.Position
	eventID, stream     string
	streamVersion       int64
}

func (p *Projector) statement(query string, args ...any) sqldb.Statement {
	return sqldb.Statement{SQL: p.db.Translate(query), Args: args}
}

// records returns the projection's rows, of every version.
func (p *Projector) records(ctx context.Context, q sqldb.Querier) (records []record, err error) {
	query := p.db.Translate(`SELECT version, generation, role, tables, used_at, position, event_id, stream, stream_version
		FROM docket_projections WHERE name = ? ORDER BY version, generation`)
	err = q.Query(ctx, query, []any{p.Name}, func(row sqldb.Row) error {
		var r record
		err := row.Scan(&r.version, &r.generation, &r.role, &r.tables, &r.usedAt, &r.position, &r.eventID, &r.stream, &r.streamVersion)
		records = append(records, r)
		return err
	})
	return records, err
}

// startGeneration creates empty tables for a new generation, if wanted says so given the live ones,
// and retires those that it names.
func (p *Projector) startGeneration(ctx context.Context, wanted func(live map[role]record) (start bool, retire []role)) error {
	return p.db.Alter(ctx, func(tx sqldb.Tx) error {
		records, err := p.records(ctx, tx)
		if err != nil {
			return err
		}
		number, live := 1, map[role]record{}
		for _, r := range records {
			if r.version == p.Version {
				number, live[r.role] = r.generation+1, r
			}
		}
		delete(live, retired)
		start, retire := wanted(live)
		if !start {
			return nil
		}
		for _, role := range retire {
			if err := tx.Exec(ctx, p.retire(role)); err != nil {
				return err
			}
		}
		return p.create(ctx, tx, number)
	})
}

func (p *Projector) create(ctx context.Context, tx sqldb.Tx, number int) error {
	var statements []sqldb.Statement
	var names []string
	for _, table := range p.Tables {
		name := p.tableName(number, table)
		creation, created := []string{`CREATE TABLE ` + name + ` (` + table.Columns + `)`}, []string{name}
		if table.Searchable {
			creation, created = p.db.CreateSearchable(name, table.Columns)
		}
		names = append(names, created...)
		statements = append(statements, p.statement(`DROP TABLE IF EXISTS `+name))
		for _, query := range creation {
			statements = append(statements, p.statement(query))
		}
		for i, columns := range table.Indexes {
			statements = append(statements, p.statement(fmt.Sprintf(`CREATE INDEX %s_%d ON %[1]s (%[3]s)`, name, i, columns)))
		}
	}
	return tx.Exec(ctx, append(statements, p.statement(
		`INSERT INTO docket_projections (name, version, generation, role, tables, used_at, position) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		p.Name, p.Version, number, building, strings.Join(names, " "), time.Now().Unix(), eventstore.Start))...)
}

func (p *Projector) tableName(generation int, table Table) string {
	return fmt.Sprintf("docket_%s_v%d_g%d_%s", p.Name, p.Version, generation, table.Name)
}

func (p *Projector) tableNames(generation int) (names []string) {
	for _, table := range p.Tables {
		names = append(names, p.tableName(generation, table))
	}
	return names
}

func (p *Projector) retire(r role) sqldb.Statement {
	return p.statement(`UPDATE docket_projections SET role = ? WHERE name = ? AND version = ? AND role = ?`, retired, p.Name, p.Version, r)
}

// lock takes a generation's row for the rest of the transaction. A generation with no row is retired.
func (p *Projector) lock(ctx context.Context, tx sqldb.Tx, g *generation) (r role, position eventstore.Position, err error) {
	r = retired
	err = tx.Query(ctx, g.sql(`SELECT role, position FROM docket_projections`+thisGeneration+` FOR UPDATE`),
		[]any{p.Name, p.Version, g.number}, func(row sqldb.Row) error { return row.Scan(&r, &position) })
	return r, position, err
}

func (p *Projector) checkpoint(g *generation, e *eventstore.Event) sqldb.Statement {
	return sqldb.Statement{
		SQL:  g.sql(`UPDATE docket_projections SET position = ?, event_id = ?, stream = ?, stream_version = ?` + thisGeneration),
		Args: []any{e.Position, e.ID, e.Stream, e.Version, p.Name, p.Version, g.number},
	}
}

// promote puts a built generation in the place of the one that serves.
func (p *Projector) promote(ctx context.Context, g *generation) error {
	return p.db.Write(ctx, func(tx sqldb.Tx) error {
		if r, _, err := p.lock(ctx, tx, g); err != nil || r != building {
			return err
		}
		return tx.Exec(ctx, p.retire(serving),
			p.statement(`UPDATE docket_projections SET role = ?`+thisGeneration, serving, p.Name, p.Version, g.number))
	})
}

const (
	// Nodes mark their version as in use this often, and drop a version that no node has marked for abandonAfter.
	markEvery    = 10 * time.Minute
	abandonAfter = 24 * time.Hour
)

// tidy drops the tables that no node can be reading any longer.
func (p *Projector) tidy(ctx context.Context, records []record) error {
	for _, r := range records {
		idle := time.Since(time.Unix(r.usedAt, 0))
		var err error
		switch {
		case r.role == retired, r.version != p.Version && (!p.db.Shared() || idle > abandonAfter):
			err = p.drop(ctx, r)
		case r.version == p.Version && idle > markEvery:
			err = p.db.Write(ctx, func(tx sqldb.Tx) error {
				return tx.Exec(ctx, p.statement(`UPDATE docket_projections SET used_at = ?`+thisGeneration, time.Now().Unix(), p.Name, r.version, r.generation))
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// drop takes one table to a transaction, so that it cannot deadlock with a query that joins two.
func (p *Projector) drop(ctx context.Context, r record) error {
	steps := []sqldb.Statement{p.statement(`UPDATE docket_projections SET role = ?`+thisGeneration, retired, p.Name, r.version, r.generation)}
	for table := range strings.FieldsSeq(r.tables) {
		steps = append(steps, p.statement(`DROP TABLE IF EXISTS `+table))
	}
	for _, step := range append(steps, p.statement(`DELETE FROM docket_projections`+thisGeneration, p.Name, r.version, r.generation)) {
		if err := p.db.Alter(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, step) }); err != nil {
			return err
		}
	}
	return nil
}
