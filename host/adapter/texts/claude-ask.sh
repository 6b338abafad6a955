# Claude Code's PreToolUse hook. It renames two keys of the call to those that `docket host ask` reads.
# Inside a JSON string their quotes would be escaped, so no text of the agent's can match.
sed -e 's/"tool_name":/"tool":/' -e 's/"tool_input":/"input":/' | "$DOCKET_SELF" host ask >&2 || exit 2
echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'
