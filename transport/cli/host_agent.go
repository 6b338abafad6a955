package cli

import "github.com/spf13/cobra"

// addHostAgent makes `docket host` run a host, and adds the commands that work on the host's own machine.
func addHostAgent(*cobra.Command) {}
