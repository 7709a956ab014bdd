# The rule for failure, in sh: with no gate to ask, a call is blocked if it names
# something that is guarded, and runs if it does not. `lua-builder setup` copies
# this file for other clients, so it depends on no other.

# In these patterns, | also stands for a backslash.
word_start='([^[:alnum:]_.-]|:-|\|[nrt])'
word_end='(\.(cmd|bat|exe|ps1))?\.?([^[:alnum:]_./-]|$)'
# generated from gate.Terms
command_keys='command|toolArgs'
path_keys='file_path|notebook_path|dir_path|path|paths|glob|include_pattern'
in_commands=$word_start'heylua'$word_end
in_commands=$in_commands\|$word_start'lua-ai'$word_end
in_commands=$in_commands\|$word_start'lua-cli'$word_end
in_commands=$in_commands\|$word_start'lua-cli[/|]'
in_commands=$in_commands\|'\.bin[/|]lua'$word_end
in_commands=$in_commands\|'lua_deploy_confirmed'
in_commands=$in_commands\|'api\.heylua\.ai'
in_commands=$in_commands\|'lua_api_url[/|]'
in_commands=$in_commands\|'lua_api_url[}][/|]'
in_commands=$in_commands\|'lua_api_url:-'
in_commands=$in_commands\|$word_start'lua'$word_end
in_commands=$in_commands\|$word_start'\.lua-cli'
in_commands=$in_commands\|'\.env\.device'
in_commands=$in_commands\|'webhook-keys\.env'
in_commands=$in_commands\|'state[/|]lua-agent-builder'
in_commands=$in_commands\|$word_start'\.env'$word_end
in_commands=$in_commands\|$word_start'\.env\.local'
in_commands=$in_commands\|$word_start'\.env\.prod'
in_commands=$in_commands\|$word_start'\.env\.dev'
in_commands=$in_commands\|$word_start'\.env\.stag'
in_commands=$in_commands\|$word_start'\.env\.test'
in_commands=$in_commands\|$word_start'\.envrc'
in_commands=$in_commands\|'disableallhooks'
in_commands=$in_commands\|'claude plugin disable'
in_commands=$in_commands\|'claude plugin uninstall'
in_commands=$in_commands\|'claude plugin remove'
in_commands=$in_commands\|'\.claude[/|]settings'
in_commands=$in_commands\|'lua-builder'
in_commands=$in_commands\|'lua-builder\.json'
in_paths=$word_start'\.lua-cli'
in_paths=$in_paths\|'\.env\.device'
in_paths=$in_paths\|'webhook-keys\.env'
in_paths=$in_paths\|'state[/|]lua-agent-builder'
in_paths=$in_paths\|$word_start'\.env'$word_end
in_paths=$in_paths\|$word_start'\.env\.local'
in_paths=$in_paths\|$word_start'\.env\.prod'
in_paths=$in_paths\|$word_start'\.env\.dev'
in_paths=$in_paths\|$word_start'\.env\.stag'
in_paths=$in_paths\|$word_start'\.env\.test'
in_paths=$in_paths\|$word_start'\.envrc'
in_paths=$in_paths\|'\.claude[/|]settings'
in_paths=$in_paths\|'lua-builder\.json'
# end generated

# strings_under KEYS prints each string under one of the KEYS of $payload, after its
# key. Escapes are undone first, as far as word ends need it: after that a double
# quote is always JSON's own, so no text can pose as a key.
strings_under() {
	printf '%s' "$payload" | tr -d '\r\n' |
		LC_ALL=C sed -E -e 's,\\\\,|,g' -e 's,\\/,/,g' -e 's/\\(u....|.)/ /g' |
		LC_ALL=C grep -Eo "\"($1)\"[[:space:]]*:[[:space:][]*\"[^\"]*"
}

# names KEYS PATTERN succeeds if such a string matches, or if grep itself fails.
names() {
	strings_under "$1" | LC_ALL=C grep -Ei "$2" >/dev/null
	[ $? != 1 ]
}

# declared_programs prints a pattern, after a |, for each program that a rule names in $payload's folder.
declared_programs() {
	folder=$(strings_under cwd | sed -e 's/.*"//' -e q)
	set -- "${XDG_CONFIG_HOME:-${HOME-}/.config}/lua-agent-builder"
	while set -- "$@" "$folder" && [ "$folder" != "${folder%/*}" ]; do folder=${folder%/*}; done
	for folder; do
		[ -f "$folder/lua-builder.json" ] && tr -d '\000\r\n' <"$folder/lua-builder.json"
	done 2>/dev/null | LC_ALL=C grep -Eio '"program"[[:space:]]*:[[:space:]]*"[[:alnum:]_./-]+' | sed 's,.*["/],,' |
		while read -r program; do printf '|%s' "$word_start$program$word_end"; done
}

command_is_guarded() { names "$command_keys" "$in_commands$(declared_programs)"; }

path_is_guarded() { names "$path_keys" "$in_paths"; }

# A payload that ends early, before any command or path, is not known to be harmless.
call_is_unseen() {
	case $payload in *'}' | *'}'[[:space:]]) return 1 ;; esac
	! names "$command_keys|$path_keys" .
}
