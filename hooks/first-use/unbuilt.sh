# What hooks/launch does when the executable $name is not there: it starts the
# build, then waits for it or answers in the hook's place.

PATH=${PATH:+$PATH:}/usr/bin:/bin
wait_seconds=900

# start_build sets $status to a sentence for the user. It fails if no build is coming.
start_build() {
	if [ ! -d "$root/cmd/$name" ]; then
		status="This copy of the plugin has neither $name nor its source. Install the plugin again."
	elif [ "$outcome" = failed ]; then
		status="The plugin's build failed; the reason is in $build/log. Each new session tries again."
	elif ! command -v go >/dev/null; then
		status="The plugin is not built, and Go is not on the PATH. Install Go, or use the plugin's release zip."
	elif ! { mkdir -p "$build" && [ -w "$build" ]; } 2>/dev/null; then
		status="The plugin cannot be built, because $builds is not writable. Set XDG_CACHE_HOME to a folder that is."
	else
		status="The plugin is being built for its first use, which takes about a minute."
		# Finding the executable missing from a finished build means that it was deleted.
		[ "$outcome" = built ] && [ ! -s "$build/bin/$name" ] && rm -f "$build/outcome"
		# The build must outlive a caller that Claude Code ends.
		("$(command -v setsid || command -v nohup)" sh "$root/hooks/first-use/build.sh" "$root" &) </dev/null >/dev/null 2>&1
		return 0
	fi
	return 1
}

forget_failure() {
	[ "$outcome" = failed ] && rm -f "$build/outcome" && outcome=
}

fail() {
	printf '%s: %s\n' "$name" "$1" >&2
	exit 1
}

# await_build SECONDS fails if the build is still under way by then, and ends the
# script if none is coming.
await_build() {
	deadline=$(($(date +%s) + $1))
	while read_outcome; ! { [ "$outcome" = built ] && [ -s "$build/bin/$name" ]; }; do
		# Starting again each time replaces a builder that was killed.
		if ! start_build; then
			[ "$outcome" = failed ] && tail -n 20 "$build/log" >&2
			fail "$status"
		fi
		[ -n "${told-}" ] || printf '%s: %s\n' "$name" "$status" >&2
		told=yes
		[ "$(date +%s)" -lt $deadline ] || return
		sleep 1
	done
}

wait_and_run() {
	await_build $wait_seconds || fail "The build has not ended; see $build/log."
	run_from "$build/bin" "$@"
	fail "The build in $build/bin cannot be run. Set XDG_CACHE_HOME to a folder that allows programs."
}

announce() {
	forget_failure && earlier=" The last attempt failed: $(tail -n 1 "$build/log")"
	if start_build; then
		case ${LUA_PLUGIN_HEADLESS-} in
		1 | [Tt][Rr][Uu][Ee] | [Yy][Ee][Ss] | [Oo][Nn]) advice="To have it ready in time, run $root/bin/lua-builder --version before the session." ;;
		*) advice="Its MCP tools then appear by themselves. If they do not, run /mcp, select lua-platform and vulcan-lua in turn, and choose Reconnect." ;;
		esac
		status="$status${earlier-} $advice"
	fi
	note=$(printf 'lua-agent-builder: %s Until it is built, every command that names lua-cli is blocked.' "$status" |
		tr '[:cntrl:]' ' ' | sed 's/["\\]/\\&/g')
	printf '{"systemMessage":"%s","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s"}}\n' "$note" "$note"
}

# guard applies the rule for failure to the call on standard input, and ends the script.
guard() {
	payload=$(cat)
	. "$root/hooks/fallback.sh"
	if command_is_guarded || path_is_guarded; then
		printf 'GATE_UNAVAILABLE: Blocked, because %s and cannot be checked yet. %s\n' \
			"the call names something that is guarded" "$status" >&2
		exit 2
	fi
	call_is_unseen && printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse",%s,%s}}\n' \
		'"permissionDecision":"ask"' '"permissionDecisionReason":"GATE_UNAVAILABLE: The gate never saw this call."'
	exit 0
}

case "$name ${1-} ${2-}" in
"lua-builder hook session-start") announce ;;
"lua-builder hook "*) start_build ;;
"lua-builder "*)
	forget_failure
	wait_and_run "$@"
	;;
"lua-mcp "*)
	forget_failure
	. "$root/hooks/first-use/stand-in.sh"
	;;
"confirm-deploy "* | "block-auto-deploy "* | "block-device-secret "* | "guard-files "*)
	start_build
	guard
	;;
*) start_build ;;
esac

# Claude Code counts a payload that nobody read as a failed hook.
[ -t 0 ] || cat >/dev/null
exit 0
