package wrapper

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/host/bus"
)

// longAgo dates a receipt from an earlier attempt, so that it can be told from the same words written again.
var longAgo = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// An ending is how an agent's run went.
type ending struct {
	message    string
	crash      error // the process failed
	unreadable error // it has no final message, which does not matter if it wrote its receipt
}

func handoffOf(a lane.Assignment) string {
	return filepath.Join(bus.Folder(a.Job), lane.HandoffPath(a.Specialist, a.Task))
}

// collect runs an agent for its report: the handoff file if this attempt wrote it, and otherwise the final message.
func collect(root *os.Root, a lane.Assignment, run func() ending) Outcome {
	handoff := handoffOf(a)
	if a.Role == lane.Work {
		if err := root.MkdirAll(filepath.Dir(handoff), 0o755); err != nil {
			return unready(err)
		}
		if root.Chtimes(handoff, longAgo, longAgo) != nil {
			_ = root.Remove(handoff) // as a rule, there is none
		}
	}

	end := run()
	if info, missing := root.Lstat(handoff); a.Role == lane.Work && missing == nil && !info.ModTime().Equal(longAgo) {
		if written, err := bus.Read(root, handoff, lane.MaxReport+1); err == nil {
			end.message, end.unreadable = written, nil
		}
		// The bus holds only what the log does. The receipt comes back from there once it has been accepted.
		_ = root.Remove(handoff)
	}
	if err := errors.Join(end.crash, end.unreadable); err != nil {
		return Failed(lane.AgentFailed, "The agent failed: %v", err)
	}
	// A commit names its receipt by hash, so the text must be here what it will be on the server.
	report := strings.ToValidUTF8(end.message, "\uFFFD")
	if len(report) > lane.MaxReport {
		return Outcome{Report: report[:lane.MaxReport+1]} // enough for the server to say that it is too long
	}
	return Outcome{Report: string(withoutTokens([]byte(report)))}
}
