-- +goose Up
CREATE TABLE docket_events (
    position BIGINT PRIMARY KEY,
    version  BIGINT NOT NULL,
    id       TEXT   NOT NULL,
    stream   TEXT   COLLATE "C" NOT NULL,
    type     TEXT   NOT NULL,
    time     BIGINT NOT NULL, -- microseconds since 1970
    metadata BYTEA  NOT NULL,
    data     BYTEA  NOT NULL,
    UNIQUE (stream, version)
);

-- Writers take positions from this one row and hold its lock until they commit. A sequence would let
-- a later position commit first, and a follower would then skip the earlier one.
CREATE TABLE docket_head (
    only_row BOOLEAN PRIMARY KEY DEFAULT TRUE CHECK (only_row),
    position BIGINT NOT NULL
);
INSERT INTO docket_head (position) VALUES (0);
