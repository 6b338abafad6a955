package cli

import "github.com/spf13/cobra"

func hostNoun() *cobra.Command {
	host := noun("host", "Run an agent host on this machine, or look after the workspace's hosts")
	addHostAgent(host)
	return host
}
