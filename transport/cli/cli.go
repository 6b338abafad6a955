// Package cli is the command line's way in: it turns commands into calls of the API, and answers into text.
//
// Each noun has a file, in which each of its commands is a list, a show or a change.
package cli

import (
	"github.com/spf13/cobra"
)

// AddCommands gives root every client command. Call it last, as it also sets up shell completion.
func AddCommands(root *cobra.Command) {
	// These flags are not persistent on the root, where the server's command would inherit them.
	// It knows them all the same, so that they may come before the noun.
	declareCommonFlags(root.Flags())
	for _, cmd := range []*cobra.Command{
		meCommand().build(), signInCommand().build(), mcpCommand().build(), subscriptionNoun(), botNoun(), skillNoun(), docNoun(), searchCommand().build(), proposalNoun(), roundNoun(), buildoutNoun(), boardCommand("board").build(),
		conversationNoun(), runNoun(), approvalNoun(), connectorNoun(), secretNoun(), modelNoun(), workNoun(), jobNoun(), learningNoun(), hostNoun(),
		erasureNoun(), holdNoun(), retentionNoun(), restoredNoun(),
		eventsNoun(), auditNoun(), projectionNoun(), personNoun(), tokenNoun(), workspaceNoun(), projectNoun(),
	} {
		declareCommonFlags(cmd.PersistentFlags())
		root.AddCommand(cmd)
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		requireVerb(completion)
	}
}

func noun(name, summary string, verbs ...command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary}
	for _, verb := range verbs {
		cmd.AddCommand(verb.build())
	}
	requireVerb(cmd)
	return cmd
}

// requireVerb makes an unknown subcommand an error. Cobra checks arguments only for a command that can run.
func requireVerb(cmd *cobra.Command) {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}
