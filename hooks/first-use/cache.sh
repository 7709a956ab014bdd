# Where the build of the plugin at $root is kept, and whether it is current.
# This is on every hook's path in an install from git, so it takes only builtins.
#
# Each copy of the plugin has its own folder, $build, which holds:
#   bin/      the executables
#   sources   the manifest's version line, dated like the newest source file
#   outcome   "built" or "failed", once the build of those sources has ended
#   log       what the compiler said
#   lock*     the process ID of the builder

# The same folder as state.CacheDir in lib/state.
case ${XDG_CACHE_HOME-} in
/* | ?:[/\\]*) builds=$XDG_CACHE_HOME ;;
*) builds=${HOME:-${USERPROFILE-}}/.cache ;;
esac
builds=$builds/lua-agent-builder/builds
build=$builds$root/.build

read_version() {
	while read -r version; do
		case $version in *'"version"'*) break ;; esac
	done <"$root/.claude-plugin/plugin.json"
}

# find_newest FILE sets $newest to the newest of FILE and the source files.
find_newest() {
	newest=$1
	case $root in
	# Claude Code replaces its own copies whole, which dates their folders anew.
	*/plugins/cache/*) set -- "$root/go.mod" "$root/cmd" "$root/lib" ;;
	*) set -- "$root"/go.* "$root"/cmd/*/* "$root"/mcp/*/* "$root"/lib/*/* "$root"/lib/*/*/* "$root"/lib/*/*/*/* ;;
	esac
	for file; do
		case $file in *_test.go | */testdata/*) continue ;; esac
		# shellcheck disable=SC3013 # -nt is POSIX since 2024, and every sh had it before
		[ "$file" -nt "$newest" ] && newest=$file
	done
}

# read_outcome sets $outcome, which is empty until these very sources were tried.
read_outcome() {
	outcome=
	read_version
	read -r tried <"$build/sources" || return
	find_newest "$build/sources"
	[ "$tried" = "$version" ] && [ "$newest" = "$build/sources" ] && read -r outcome <"$build/outcome"
} 2>/dev/null
