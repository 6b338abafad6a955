package suite

import (
	"slices"
	"strings"

	"docket/domain/tool"
)

// savedPrefix begins the description of a saved case that was given none.
const savedPrefix = "As in run "

// SavedAs marks a case as saved from a run.
func (c Case) SavedAs(run string) Case {
	if c.Metadata.SavedFrom = run; c.Description == "" {
		c.Description = savedPrefix + run
	}
	return c
}

// SavedFrom returns the run that a case was saved from, if any. In an older log only its description tells.
func (c Case) SavedFrom() string {
	if run, described := strings.CutPrefix(c.Description, savedPrefix); described && c.Metadata.SavedFrom == "" {
		return run
	}
	return c.Metadata.SavedFrom
}

// KeepSaved returns a file's cases, followed by the saved ones that the file would otherwise discard.
// A saved case that has been copied into the file is the file's to change.
func KeepSaved(file, replaced []Case) []Case {
	cases := slices.Clone(file)
	for _, saved := range replaced {
		if saved.SavedFrom() == "" {
			continue
		}
		copied := slices.IndexFunc(file, func(c Case) bool {
			return c.SavedFrom() == saved.SavedFrom() || c.Description == saved.Description && tool.Digest(c.Input()) == tool.Digest(saved.Input())
		})
		if copied < 0 {
			cases = append(cases, saved)
		} else if cases[copied].SavedFrom() == "" {
			cases[copied].Metadata.SavedFrom = saved.SavedFrom()
		}
	}
	return cases
}
