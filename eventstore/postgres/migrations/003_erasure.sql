-- +goose Up
-- An older node that is still running would work out the wrong leaf for a salted event. Under this name it can read none.
ALTER TABLE docket_events RENAME COLUMN metadata TO envelope;

DROP TRIGGER docket_events_append_only ON docket_events;

CREATE TRIGGER docket_events_append_only BEFORE DELETE OR TRUNCATE ON docket_events
FOR EACH STATEMENT EXECUTE FUNCTION docket_append_only();

-- The one update that is allowed empties an event of a stream that ends in a tombstone.
-- +goose StatementBegin
CREATE FUNCTION docket_erase_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF length(NEW.data) > 0 OR length(OLD.data) = 0
        OR (NEW.position, NEW.version, NEW.id, NEW.stream, NEW.type, NEW.time) <> (OLD.position, OLD.version, OLD.id, OLD.stream, OLD.type, OLD.time)
        OR (SELECT type FROM docket_events WHERE stream = OLD.stream ORDER BY version DESC LIMIT 1) <> 'stream.erased'
    THEN
        RAISE EXCEPTION 'docket_events is append-only';
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER docket_events_erase_only BEFORE UPDATE ON docket_events
FOR EACH ROW EXECUTE FUNCTION docket_erase_only();
