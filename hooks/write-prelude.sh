# At a session's start, hooks/launch sources this to have Claude Code paste one
# line into each shell call. That needs no build, so the filter starts to work
# in the first session, as soon as it is built.

newline='
'

# quote WORD sets $quoted.
quote() {
	quoted=
	while [ "${1#*\'}" != "$1" ]; do
		quoted=$quoted${1%%\'*}\'\"\'\"\'
		set -- "${1#*\'}"
	done
	quoted=\'$quoted$1\'
}

write_prelude() {
	. "$root/hooks/first-use/cache.sh"
	own=$root/libexec/supervise-shell
	libexec_is_current || own=
	cached=$build/bin/supervise-shell
	[ -x "$own" ] && program=$own || program=$cached
	proof=
	{ "$program" ping || [ $? != 10 ] || proof=$CLAUDE_ENV_FILE; } </dev/null >/dev/null 2>&1
	# The client keeps the file in a folder that is named for the session.
	session=${CLAUDE_ENV_FILE%/*}

	# lib/supervisor finds the line by its start.
	line=": lua-agent-builder prelude; if"
	# The file outlives this client, and the session may be resumed without the plugin.
	case ${CLAUDE_PID-} in
	'' | *[!0-9]*) ;;
	*) line="$line [ \"\${CLAUDE_PID-$CLAUDE_PID}\" = $CLAUDE_PID ] &&" ;;
	esac
	quote "$root/hooks/prelude.sh"
	line="$line [ -r $quoted ]; then . $quoted"
	for word in "$root" "${session##*/}" "${CLAUDE_PROJECT_DIR:-$PWD}"; do
		quote "$word"
		line="$line $quoted"
	done
	line="$line \"\$0\""
	for word in "$own" "$cached" "$proof"; do
		quote "$word"
		line="$line $quoted"
	done
	case $line in *"$newline"*) return ;; esac

	# A resumed session still has the line of its last start, perhaps for an earlier version.
	if [ -s "$CLAUDE_ENV_FILE" ]; then
		others=$(grep -v '^: lua-agent-builder prelude;' "$CLAUDE_ENV_FILE")
		printf '%s' "${others:+$others$newline}" >"$CLAUDE_ENV_FILE"
	fi
	printf '%s; fi\n' "$line" >>"$CLAUDE_ENV_FILE"
}

# Git Bash has no supervisor to hand a call to.
case ${OS-} in Windows_NT) ;; *) write_prelude ;; esac
