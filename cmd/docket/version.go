package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The linker's -X sets these, for a build that cannot see the repository or is to have another name.
var version, commit string

// addVersion gives root both the command and the flag.
func addVersion(root *cobra.Command) {
	root.Version = describeBuild()
	root.SetVersionTemplate("{{.Version}}")
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Tell which build this is",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), root.Version) },
	})
}

// describeBuild falls back on what Go stamps into any build from a clone: the tag or a version made from the commit, and the commit.
func describeBuild() string {
	var stamped string
	vcs := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			stamped = info.Main.Version
		}
		for _, setting := range info.Settings {
			vcs[setting.Key] = setting.Value
		}
	}
	revision := cmp.Or(commit, vcs["vcs.revision"], "unknown")
	if vcs["vcs.modified"] == "true" {
		revision += ", with uncommitted changes"
	}
	return fmt.Sprintf("docket    %s\ncommit    %s\ngo        %s\nplatform  %s/%s\n",
		cmp.Or(version, stamped, "devel"), revision, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
