-- +goose Up
DROP TRIGGER docket_events_no_update;

ALTER TABLE docket_events RENAME COLUMN metadata TO envelope;

-- The one update that is allowed empties an event of a stream that ends in a tombstone.
-- +goose StatementBegin
CREATE TRIGGER docket_events_no_update BEFORE UPDATE ON docket_events
WHEN length(NEW.data) > 0 OR length(OLD.data) = 0
  OR (NEW.position, NEW.version, NEW.id, NEW.stream, NEW.type, NEW.time) <> (OLD.position, OLD.version, OLD.id, OLD.stream, OLD.type, OLD.time)
  OR (SELECT type FROM docket_events WHERE stream = OLD.stream ORDER BY version DESC LIMIT 1) <> 'stream.erased'
BEGIN SELECT RAISE(ABORT, 'docket_events is append-only'); END;
-- +goose StatementEnd
