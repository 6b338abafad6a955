package cli

import (
	"context"
	"errors"
	"net"
	"strings"

	"docket/domain/fault"
	"docket/transport/client"
)

// explain is the one wording of failures. An error may quote what any user wrote, so it too is made safe.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		detail := refusal.Detail
		if refusal.Code != "" {
			detail += " (" + refusal.Code + ")"
		}
		return withFields(detail, refusal.Errors)
	}
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return withFields(err.Error(), f.Fields)
	}
	message := safeText(err.Error())
	if _, away := errors.AsType[*client.Unreachable](err); away {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			message += "\nStart the server with `docket serve`, or point DOCKET_URL or --url at one that is running."
		} else {
			message += "\nCheck DOCKET_URL and the server. If this was a change, it may have been made."
		}
	}
	return errors.New(message)
}

func withFields(detail string, fields []fault.Field) error {
	lines := []string{safeLine(detail)}
	for _, f := range fields {
		lines = append(lines, safeLine("  "+f.Field+": "+f.Message))
	}
	return errors.New(strings.Join(lines, "\n"))
}
