-- +goose Up
CREATE TABLE docket_events (
    position INTEGER PRIMARY KEY,
    version  INTEGER NOT NULL,
    id       TEXT    NOT NULL,
    stream   TEXT    NOT NULL,
    type     TEXT    NOT NULL,
    time     INTEGER NOT NULL, -- microseconds since 1970
    metadata BLOB    NOT NULL,
    data     BLOB    NOT NULL,
    UNIQUE (stream, version)
) STRICT;
