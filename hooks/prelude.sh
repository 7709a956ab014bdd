# shellcheck shell=bash
# The shell of each Bash or Monitor call, bash or zsh, sources this before its
# command. It hands the call to supervise-shell (see lib/supervisor) if that
# program runs and wants it. In any other case it does nothing, and says nothing.
#
#   $1  the plugin                    $5, $6  where supervise-shell may have been built
#   $2  the session                   $7      a file that was written just after the
#   $3  where the client started              program was seen to run, if it was
#   $4  the shell
#
# The user's aliases and functions are already defined, hence the quoted names.

\builtin test -x "$5" || \builtin set -- "${@:1:4}" "$6" "$6" "$7"
LUA_BUILDER_SCRIPT=${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}

# After a failed exec there is no shell, so the program is asked first. That costs
# 2 ms, which are saved where both its health and its answer are known.
if [[ -x $5 && $5 -ot $7 && -x $4 ]] &&
	[[ $LUA_BUILDER_SCRIPT == *'builder prelude;'* && ${#LUA_BUILDER_SCRIPT} -lt 30000 ]] &&
	[[ -e lua.skill.yaml || -e $3/lua.skill.yaml || -s ${HOME-}/.lua-cli/credentials ]] ||
	{
		LUA_BUILDER_SCRIPT=$LUA_BUILDER_SCRIPT "$5" wanted "${@:1:4}" -c
		[[ $? == 10 ]]
	} </dev/null >/dev/null 2>&1; then
	# Without a snapshot of the user's shell to source, the client starts a login
	# shell. A snapshot also sets zsh's flag for one, though no profile was read.
	if [[ ${ZSH_VERSION+$-} == *l* && $LUA_BUILDER_SCRIPT != *'source '*'builder prelude;'* ]] ||
		{ [[ -n ${BASH_VERSION-} ]] && \builtin shopt -q login_shell; }; then
		LUA_BUILDER_SCRIPT=$LUA_BUILDER_SCRIPT \exec "$5" run "${@:1:4}" -c -l
	fi
	LUA_BUILDER_SCRIPT=$LUA_BUILDER_SCRIPT \exec "$5" run "${@:1:4}" -c
fi
\builtin unset LUA_BUILDER_SCRIPT
\builtin set --
