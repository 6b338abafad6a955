// Package version says which build of Docket this is, to its operator and to the programs that it speaks MCP with.
package version

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// The linker's -X sets these, for a build that cannot see the repository or is to have another name.
// Otherwise they are what Go stamps into any build from a clone.
var number, commit string

// Number returns the tag, or a version made from the commit, or "devel".
func Number() string {
	var stamped string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		stamped = info.Main.Version
	}
	return cmp.Or(number, stamped, "devel")
}

// Describe returns the version, the commit, the Go release and the platform, a line for each.
func Describe() string {
	vcs := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			vcs[setting.Key] = setting.Value
		}
	}
	revision := cmp.Or(commit, vcs["vcs.revision"], "unknown")
	if vcs["vcs.modified"] == "true" {
		revision += ", with uncommitted changes"
	}
	return fmt.Sprintf("docket    %s\ncommit    %s\ngo        %s\nplatform  %s/%s\n",
		Number(), revision, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
