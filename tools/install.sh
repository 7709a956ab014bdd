# sh tools/install.sh install|uninstall, from the root of a checkout.
#
# Claude Code runs a local plugin in place. It is given a copy, so that a pull, an
# edit or a `make clean` cannot pair new hooks with old executables, or with none.
set -eu

name=lua-agent-builder
plugin=$name@$name
claude=${CLAUDE:-claude}

# xdg VALUE DEFAULT prints the plugin's folder under an XDG base. A relative one is ignored.
xdg() {
	case $1 in
	/* | ?:[/\\]*) printf '%s\n' "$1/$name" ;;
	*) printf '%s\n' "$HOME/$2/$name" ;;
	esac
}
copy=$(xdg "${XDG_DATA_HOME-}" .local/share)/plugin

install() {
	rm -rf "$copy.new" "$copy.old"
	go run ./tools/pack validate
	go run ./tools/pack files "$(go env GOOS)" "$copy.new"
	mkdir "$copy.new/libexec"
	suffix=$(go env GOEXE)
	for source in cmd/*; do
		cp "libexec/${source#cmd/}$suffix" "$copy.new/libexec/"
	done
	[ ! -e "$copy" ] || mv "$copy" "$copy.old"
	mv "$copy.new" "$copy"
	rm -rf "$copy.old"

	"$claude" plugin marketplace add "$copy"
	"$claude" plugin install "$plugin"
	"$claude" plugin update "$plugin"
	printf 'Installed in %s.\nStart Claude Code anew and run /lua-doctor.\n' "$copy"
}

uninstall() {
	plugins=$("$claude" plugin list --json)
	case $plugins in *"\"$plugin\""*) "$claude" plugin uninstall --keep-data "$plugin" ;; esac
	marketplaces=$("$claude" plugin marketplace list --json)
	case $marketplaces in *"\"$name\""*) "$claude" plugin marketplace remove "$name" ;; esac
	rm -rf "$copy" "$(xdg "${XDG_CACHE_HOME-}" .cache)/builds"
	printf 'Uninstalled. Your projects, your sign-in and the records in %s are untouched.\n' \
		"$(xdg "${XDG_STATE_HOME-}" .local/state)"
}

if ! command -v "$claude" >/dev/null; then
	printf 'Claude Code was not found as "%s". Install it, or run: make %s CLAUDE=/path/to/claude\n' "$claude" "$1" >&2
	exit 1
fi
"$1"
