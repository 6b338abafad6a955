package access

import (
	"maps"
	"slices"

	"docket/domain/event"
)

type (
	// WorkPaused stops one coworker's runs at their next step or, with no id, everyone's.
	WorkPaused struct {
		Bot string `json:"bot_id,omitempty"`
	}
	// WorkResumed lets paused runs go on.
	WorkResumed struct {
		Bot string `json:"bot_id,omitempty"`
	}
)

func (WorkPaused) EventType() string  { return "work.paused" }
func (WorkResumed) EventType() string { return "work.resumed" }

func runsOf(bot string, name event.Namer) string {
	if bot == "" {
		return "all runs"
	}
	return "the runs of " + name(bot)
}

// Pauses says whose runs are held.
type Pauses struct {
	All      bool     `json:"all"`
	Restored bool     `json:"restored" doc:"Everything is paused because the log was restored or storage was lost, and no admin has resumed it since."`
	Bots     []string `json:"bots"`
}

// Hold reports whether a coworker's runs must wait.
func (p Pauses) Hold(bot string) bool { return p.All || slices.Contains(p.Bots, bot) }

// Pauses returns whose runs are held, in a log that was restored when this stream had the given version, or never if 0.
// A restored log may lack the end of what its runs did, so nothing goes on until a person says so.
func (d *Deployment) Pauses(restoredAt int64) Pauses {
	restored := restoredAt > 0 && d.resumedAt <= restoredAt
	bots := slices.DeleteFunc(slices.Sorted(maps.Keys(d.paused)), func(bot string) bool { return bot == "" })
	return Pauses{All: restored || d.paused[""], Restored: restored, Bots: bots}
}

// Pause holds a coworker's runs, or with no id everyone's, or lets them go on. It is for admins.
func (d *Deployment) Pause(by Principal, bot string, pause bool, restoredAt int64) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	switch {
	case pause && !d.paused[bot]:
		return []event.Event{WorkPaused{bot}}, nil
	case !pause && (d.paused[bot] || bot == "" && d.Pauses(restoredAt).All):
		return []event.Event{WorkResumed{bot}}, nil
	}
	return nil, nil
}
