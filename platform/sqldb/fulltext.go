package sqldb

import (
	"context"
	"regexp"
	"strings"
)

// This file holds all that differs between the databases' full-text search.
//
// A searchable table has the text columns id, scope, kind, name and words, and no primary key of its own.
// The database keeps an index of its names and words, stemmed as English. In a query,
//
//	matches(TABLE, ?, ?)
//
// takes a JSON array of one or more scopes and one word of letters and digits, and is a subquery of those scopes' rows
// that have the word: their id and kind, and a positive strength that can be compared only within the one result.

var matchesCall = regexp.MustCompile(`matches\((\w+), \?, \?\)`)

// SQLite indexes the scope as one more word, so that a search skips other scopes. The 0 keeps it from being stemmed.
const (
	sqliteMatches = `(SELECT t.id, t.kind, -bm25(${1}_fts, 0) AS strength FROM ${1}_fts CROSS JOIN ${1} t ON t.entry = ${1}_fts.rowid
		WHERE ${1}_fts MATCH 'scope:(' || (SELECT group_concat('"' || hex(value) || '0"', ' OR ') FROM json_each(?)) || ') AND words:"' || ? || '"')`
	sqliteIndex   = `INSERT INTO @_fts (rowid, scope, words) VALUES (new.entry, hex(new.scope) || '0', new.name || ' ' || new.words);`
	sqliteUnindex = `DELETE FROM @_fts WHERE rowid = old.entry;`

	postgresMatches = `(SELECT id, kind, ts_rank(lexemes, word, 1) AS strength
		FROM (SELECT * FROM ${1} WHERE scope IN list(?)) t, plainto_tsquery('english', ?) word WHERE lexemes @@ word)`
)

func (sqliteDB) CreateSearchable(table, columns string) (statements, tables []string) {
	return forTable(table,
		`DROP TABLE IF EXISTS @_fts`,
		`CREATE TABLE @ (entry INTEGER PRIMARY KEY, `+columns+`)`,
		`CREATE VIRTUAL TABLE @_fts USING fts5(scope, words, tokenize = 'porter unicode61', content = '', contentless_delete = 1)`,
		`CREATE TRIGGER @_insert AFTER INSERT ON @ BEGIN `+sqliteIndex+` END`,
		`CREATE TRIGGER @_update AFTER UPDATE OF name, words ON @ BEGIN `+sqliteUnindex+sqliteIndex+` END`,
		`CREATE TRIGGER @_delete AFTER DELETE ON @ BEGIN `+sqliteUnindex+` END`,
	), []string{table, table + "_fts"}
}

func (postgresDB) CreateSearchable(table, columns string) (statements, tables []string) {
	return forTable(table,
		`CREATE TABLE @ (`+columns+`, lexemes tsvector GENERATED ALWAYS AS (to_tsvector('english', name || ' ' || words)) STORED)`,
		`CREATE INDEX @_fts ON @ USING gin (lexemes)`,
		`CREATE INDEX @_scope ON @ (scope)`,
	), []string{table}
}

func forTable(table string, statements ...string) []string {
	for i, s := range statements {
		statements[i] = strings.ReplaceAll(s, "@", table)
	}
	return statements
}

func expandMatches(query, subquery string) string {
	if !strings.Contains(query, "matches(") {
		return query
	}
	return matchesCall.ReplaceAllString(query, subquery)
}

// Scrub merges each index into one segment, as SQLite only marks a row's words as deleted until then.
func (db sqliteDB) Scrub(ctx context.Context, searchable []string) error {
	for _, table := range searchable {
		merge := Statement{SQL: forTable(table, `INSERT INTO @_fts (@_fts) VALUES ('optimize')`)[0]}
		if err := db.Write(ctx, func(tx Tx) error { return tx.Exec(ctx, merge) }); err != nil {
			return err
		}
	}
	return db.file.Scrub(ctx)
}

// Scrub leaves dead rows to the server's own vacuum. No query and no dump can read them.
func (postgresDB) Scrub(context.Context, []string) error { return nil }
