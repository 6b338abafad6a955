-- +goose Up
-- +goose StatementBegin
CREATE FUNCTION docket_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'docket_events is append-only';
END $$;
-- +goose StatementEnd

CREATE TRIGGER docket_events_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON docket_events
FOR EACH STATEMENT EXECUTE FUNCTION docket_append_only();
