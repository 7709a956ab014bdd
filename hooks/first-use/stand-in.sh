# What hooks/launch does for an MCP server that is still being built.
#
# A cold build outlasts the client's connect limit, and Claude Code remembers a
# failed start for a quarter of an hour. So once half of that limit has passed,
# this script answers as a server with no tools. When the build ends it says that
# the tools have changed, and hands the client's next request to the real server.

case ${MCP_TIMEOUT-} in
'' | 0* | *[!0-9]*) limit_ms=30000 ;;
*) limit_ms=$MCP_TIMEOUT ;;
esac
await_build $((limit_ms / 2000)) && wait_and_run "$@"

# field NAME prints the first string or number of that name in $message, as JSON.
field() {
	printf '%s\n' "$message" |
		grep -Eo "\"$1\"[[:space:]]*:[[:space:]]*(\"[^\"]*\"|-?[0-9]+)" |
		sed -e 's/^[^:]*:[[:space:]]*//' -e q
}

reply() {
	printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$(field id)" "$1"
}

# The client is told after a failed build too: its next request then ends this
# script, and /mcp shows the reason.
notify_after_build() {
	trap 'echo "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}"' EXIT
	await_build "$wait_seconds"
}

# The real server needs the handshake, but the client already has its answer.
hand_over() {
	wait
	{ printf '%s%s\n' "$handshake" "$message" && cat; } |
		wait_and_run "$@" |
		{ [ -z "$handshake" ] || read -r answered && cat; }
	exit
}

newline='
'
handshake=
notifier=
while IFS= read -r message; do
	# A call's arguments may hold a "method" of their own.
	case $message in *'"tools/call"'*) method=call ;; *) method=$(field method) ;; esac
	case $method in
	'"server/discover"') reply '"error":{"code":-32601,"message":"method not found"}' ;;
	'"initialize"')
		handshake=$message$newline
		reply "\"result\":{\"protocolVersion\":$(field protocolVersion),\"capabilities\":{\"tools\":{\"listChanged\":true}},\"serverInfo\":{\"name\":\"${1-}\",\"version\":\"building\"}}"
		;;
	'"notifications/initialized"')
		handshake=$handshake$message$newline
		notify_after_build &
		notifier=$!
		;;
	'' | '"notifications/'*) ;;
	'"ping"') reply '"result":{}' ;;
	'"tools/list"')
		await_build 0 && hand_over "$@"
		reply '"result":{"tools":[]}'
		;;
	*) hand_over "$@" ;;
	esac
done
[ -z "$notifier" ] || kill "$notifier" 2>/dev/null
exit 0
