package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"docket/platform/version"
)

// addVersion gives root both the command and the flag.
func addVersion(root *cobra.Command) {
	root.Version = version.Describe()
	root.SetVersionTemplate("{{.Version}}")
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Tell which build this is",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), root.Version) },
	})
}
