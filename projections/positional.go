package projections

import (
	"strings"

	"docket/domain/access"
	"docket/projections/projector"
)

func insertResource(w *projector.Writer, e projector.Event, a access.Audience, table string, values ...any) {
	insertRow(w, table, append([]any{a.Resource, a.Reach, a.Workspace, a.Owner, e.Position, e.Version, e.Time.UnixMicro()}, values...)...)
}

func insertRow(w *projector.Writer, table string, values ...any) {
	w.Exec(`INSERT INTO `+table+` VALUES (`+strings.Repeat("?, ", len(values)-1)+`?)`, values...)
}
