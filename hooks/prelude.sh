# shellcheck shell=bash
# The shell of each Bash or Monitor call, bash or zsh, sources this before its
# command. It hands the call to supervise-shell (see lib/supervisor) if that
# program runs and wants it. In any other case it does nothing, and says nothing.
#
# $1 is the plugin, $2 the session, $3 the folder that the client started in, $4
# the shell, and $5 and $6 are where supervise-shell may have been built.
#
# The user's aliases and functions are already defined, hence the quoted names.
# Positional parameters hold all state, since they end with this file.

if \builtin test -x "$5"; then
	\builtin set -- "$5" "$1" "$2" "$3" "$4" -c
else
	\builtin set -- "$6" "$1" "$2" "$3" "$4" -c
fi

# Without a snapshot of the user's shell, the client starts a login shell.
case ${ZSH_VERSION+$-} in
*l*) \builtin set -- "$@" -l ;;
'') ! \builtin shopt -q login_shell 2>/dev/null || \builtin set -- "$@" -l ;;
esac

# Asking first proves that the program starts: after a failed exec there is no shell.
{ LUA_BUILDER_SCRIPT=${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}} "$1" wanted "${@:2}"; } </dev/null >/dev/null 2>&1 ||
	case $? in
	10) LUA_BUILDER_SCRIPT=${BASH_EXECUTION_STRING-$ZSH_EXECUTION_STRING} \exec "$1" run "${@:2}" ;;
	esac
\builtin set --
