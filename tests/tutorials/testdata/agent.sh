#!/bin/sh
# Plays Claude Code in the tutorial's job. Like the real program, it needs its key, and it writes only if it is given the tool.
set -eu
if [ "$1" = --version ]; then
	echo "2.1.358 (Claude Code)"
	exit
fi
: "${ANTHROPIC_API_KEY:?}"
prompt=$(cat)
tier=$(printf '%s\n' "$prompt" | sed -n 's/^ *"tier": "\(.*\)",$/\1/p')

summary="There was nothing to do."
case $DOCKET_TASK in
plan)
	summary="Greet the first argument, or the world."
	;;
build)
	echo "$prompt" | grep -F "Greet the first argument" >/dev/null
	echo "$*" | grep -e '--tools=[A-Za-z,]*Write' >/dev/null
	echo 'echo "Hello, ${1:-world}"' >greet.sh
	summary="greet.sh takes a name."
	;;
esac

handoff='{\"schema_version\": \"guild.handoff.v2\", \"task_id\": \"'$DOCKET_TASK'\", \"tier\": \"'$tier'\", \"status\": \"ok\", \"summary\": \"'$summary'\", \"artifacts\": []}'
receipt='---\nschema_version: guild.handoff_receipt.v1\ntask_id: '$DOCKET_TASK'\n---\n\n```guild.handoff.v2\n'$handoff'\n```\n'
printf '{"type": "result", "subtype": "success", "is_error": false, "result": "%s"}\n' "$receipt"
