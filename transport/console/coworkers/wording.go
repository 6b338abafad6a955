package coworkers

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"

	"docket/domain/roster"
	"docket/domain/run"
	"docket/transport/console/ui"
)

var kindNames = map[roster.Kind]string{roster.BuiltIn: "Built in", roster.Remote: "Remote", roster.Installed: "Buildout"}

// remedies say what a person can do about a failed turn.
var remedies = map[run.Failure]string{
	run.StepLimit:   "Ask for less at a time.",
	run.TokenLimit:  "Ask for less at a time, or start a new conversation.",
	run.TimeLimit:   "Ask for less at a time.",
	run.ModelError:  "Try again. If it goes on, tell whoever runs this server.",
	run.NoModel:     "Send it again once a model is set.",
	run.AccessEnded: "The coworker was retired, or you are no longer a builder here.",
}

// reach sums up grants: "2 skills, 1 folio".
func reach(grants []roster.Grant) string {
	held := map[roster.GrantKind]int{}
	for _, g := range grants {
		held[g.Kind]++
	}
	var parts []string
	for _, kind := range []roster.GrantKind{roster.GrantSkill, roster.GrantTool, roster.GrantFolio} {
		if held[kind] > 0 {
			parts = append(parts, ui.Count(held[kind], string(kind)))
		}
	}
	if len(parts) == 0 {
		return "Nothing"
	}
	return strings.Join(parts, ", ")
}

func initial(name string) string {
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return string(unicode.ToUpper(r))
		}
	}
	return "·"
}

// tint picks one of the style sheet's three, and keeps to it through a change of name.
func tint(id roster.BotID) string { return fmt.Sprint(crc32.ChecksumIEEE([]byte(id)) % 3) }
