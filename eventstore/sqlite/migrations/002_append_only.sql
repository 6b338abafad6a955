-- +goose Up
-- +goose StatementBegin
CREATE TRIGGER docket_events_no_update BEFORE UPDATE ON docket_events
BEGIN SELECT RAISE(ABORT, 'docket_events is append-only'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER docket_events_no_delete BEFORE DELETE ON docket_events
BEGIN SELECT RAISE(ABORT, 'docket_events is append-only'); END;
-- +goose StatementEnd

-- REPLACE deletes a row without firing the trigger above.
-- +goose StatementBegin
CREATE TRIGGER docket_events_no_replace BEFORE INSERT ON docket_events
WHEN EXISTS (SELECT 1 FROM docket_events WHERE position = NEW.position)
  OR EXISTS (SELECT 1 FROM docket_events WHERE stream = NEW.stream AND version = NEW.version)
BEGIN SELECT RAISE(ABORT, 'docket_events is append-only'); END;
-- +goose StatementEnd
