# sh build.sh ROOT builds the plugin at ROOT into the cache, unless that is done
# or under way. Any number of these may start at once.

root=$1
. "$root/hooks/first-use/cache.sh"

# A builder has ended if its process is gone. Past this age, the process ID in
# its lock is taken to have passed to another program.
lock_minutes=15

has_ended() {
	read -r holder <"$1" && ! kill -0 "$holder" && return
	[ -n "$(find "$1" -mmin +$lock_minutes)" ]
}

# A dead builder's lock is not removed but followed by another, so that only one
# of those who find it can take over.
take_lock() {
	lock=$build/lock
	until (set -C && echo $$ >"$lock"); do
		has_ended "$lock" || return
		lock=$lock+
	done
}

# Claude Code keeps each version in a folder of its own, and deletes old ones.
remove_orphans() {
	find "$builds" -type d -name .build -prune | while IFS= read -r other; do
		copy=${other#"$builds"}
		[ -d "${copy%/.build}" ] || rm -rf "$other"
	done
}

take_lock || exit 0
trap 'rm -f "$build"/lock*' EXIT
read_outcome
[ -z "$outcome" ] || exit 0

rm -f "$build/outcome"
find_newest "$root/go.mod"
printf '%s\n' "$version" >"$build/sources"
touch -r "$newest" "$build/sources"

# The user's settings for their own Go work must not change what is built.
unset GOOS GOARCH
if CGO_ENABLED=0 GOWORK=off GOFLAGS=-mod=readonly go -C "$root" build -trimpath -buildvcs=false \
	-ldflags="$(cat "$root/hooks/first-use/link-flags")" -o "$build/bin/" ./cmd/... >"$build/log" 2>&1; then
	echo built >"$build/outcome"
	remove_orphans
else
	echo failed >"$build/outcome"
fi
