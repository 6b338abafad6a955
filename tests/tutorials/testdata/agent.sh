#!/bin/sh
# Plays Claude Code in the tutorial's jobs. Like the real program, it needs its key, and it writes only if it is given the tool.
set -eu
if [ "$1" = --version ]; then
	echo "2.1.358 (Claude Code)"
	exit
fi
: "${ANTHROPIC_API_KEY:?}"
arguments=$* prompt=$(cat)
tier=$(printf '%s\n' "$prompt" | sed -n 's/^ *"tier": "\(.*\)",$/\1/p')
learning="Run the tests with sh -e test.sh."

told() { printf '%s\n' "$prompt" | grep -F "$1" >/dev/null; }

# write adds a line to a file.
write() {
	echo "$arguments" | grep -e '--tools=[A-Za-z,]*Write' >/dev/null
	printf '{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Write", "input": {"file_path": "%s"}}]}}\n' "$PWD/$1"
	printf '%s\n' "$2" >>"$1"
}

# answer ends the run with a message, whose lines are parted by \n.
answer() {
	printf '{"type": "result", "subtype": "success", "is_error": false, "result": "%s", %s}\n' "$(printf '%s' "$1" | sed 's/"/\\"/g')" \
		'"total_cost_usd": 0.01, "modelUsage": {"scripted": {"inputTokens": 900, "outputTokens": 80}}'
	exit
}

# receipt takes a summary, and further keys.
receipt() {
	handoff='{"schema_version": "guild.handoff.v2", "task_id": "'$DOCKET_TASK'", "tier": "'$tier'", "status": "ok", "summary": "'$1'", "artifacts": []'${2-}'}'
	answer '---\nschema_version: guild.handoff_receipt.v1\ntask_id: '"$DOCKET_TASK"'\n---\n\n```guild.handoff.v2\n'"$handoff"'\n```\n'
}

case $DOCKET_TASK in
build)
	rm greet.sh
	write greet.sh 'echo "Hello, ${1:-world}"'
	write test.sh 'test "$(sh greet.sh Ada)" = "Hello, Ada"'
	receipt "greet.sh takes a name." ', "learnings": ["'"$learning"'"]'
	;;
document)
	write README.md 'Run `sh greet.sh Ada` to greet Ada.'
	receipt "README.md shows a greeting."
	;;
_lead)
	told "$learning"
	if told "# Your report"; then
		answer "greet.sh says goodbye, and its tests pass."
	fi
	answer '```docket.plan.v1\n{"summary": "One lane will do.", "lanes": [{"task_id": "bye", "specialist": "developer", "prompt": "Add --bye.", "checks": ["test"]}]}\n```\n'
	;;
bye)
	told "$learning"
	rm greet.sh
	write greet.sh 'if [ "${1-}" = --bye ]; then echo "Goodbye, ${2:-world}"; else echo "Hello, ${1:-world}"; fi'
	receipt "greet.sh takes --bye."
	;;
esac
receipt "There was nothing to do."
