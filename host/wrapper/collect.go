package wrapper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/domain/lane"
	"docket/host/adapter"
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

// collect runs an agent for its report: the handoff file if this attempt wrote it, and otherwise the final message.
func collect(l adapter.Launch, run func() ending) Outcome {
	root, err := os.OpenRoot(l.Work)
	if err != nil {
		return unready(err)
	}
	defer root.Close()
	handoff := filepath.Join(bus.Folder(l.Job), lane.HandoffPath(l.Specialist, l.Task))
	if l.Role == lane.Work {
		if err := root.MkdirAll(filepath.Dir(handoff), 0o755); err != nil {
			return unready(err)
		}
		if root.Chtimes(handoff, longAgo, longAgo) != nil {
			_ = root.Remove(handoff) // as a rule, there is none
		}
	}

	end := run()
	if info, missing := root.Lstat(handoff); l.Role == lane.Work && missing == nil && !info.ModTime().Equal(longAgo) {
		if written, err := bus.Read(root, handoff, lane.MaxReport+1); err == nil {
			end.message, end.unreadable = written, nil
		}
		// The bus holds only what the log does. The receipt comes back from there once it has been accepted.
		_ = root.Remove(handoff)
	}
	if err := errors.Join(end.crash, end.unreadable); err != nil {
		return Failed(lane.AgentFailed, "The agent failed: %v", err)
	}
	// One byte too many is enough for the server to say that it is too long.
	report := end.message[:min(len(end.message), lane.MaxReport+1)]
	if l.Role != lane.Work {
		return Outcome{Report: report}
	}
	return Outcome{Report: report, Fault: strayArtifact(root, l.Assignment, report)}
}

// strayArtifact says which artifact leaves the work folder through a link. The server finds every other fault.
func strayArtifact(root *os.Root, a lane.Assignment, report string) string {
	receipt, err := lane.ParseReceipt([]byte(strings.ToValidUTF8(report, "\uFFFD")), a.Task, a.Tier)
	if err != nil {
		return ""
	}
	for i, artifact := range receipt.Artifacts {
		cleaned, _ := lane.ArtifactPath(artifact)
		// Cleaning hides the link in "link/../file". An artifact that is missing may be a file that the lane deleted.
		for _, path := range []string{cleaned, artifact} {
			if _, err := root.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Sprintf("artifacts[%d] is %.200q, which cannot be reached without leaving the work folder", i, artifact)
			}
		}
	}
	return ""
}
