package history

import (
	"fmt"
	"time"

	"docket/domain/run"
	"docket/transport/console/ui"
)

func tokens(u run.Usage) string {
	text := ui.Figure(u.Input) + " in, " + ui.Figure(u.Output) + " out"
	if u.Estimated {
		text += " (estimated)"
	}
	return text
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", max(d, 0).Seconds()) // nodes' clocks differ
	}
	return d.Round(time.Second).String()
}
