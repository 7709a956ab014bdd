package files

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/text"
)

const (
	// unseeing programs show nothing of what a file holds.
	unseeing = "ls ll dir tree stat file du df test [ find fd echo print printf touch rm rmdir unlink shred truncate " +
		"mkdir chmod chown chgrp realpath readlink dirname basename which type tee wc cksum sum md5 md5sum shasum " +
		"sha1sum sha256sum sha512sum b2sum getfacl lsattr lsof code open xdg-open get-filehash"
	searchers = "grep egrep fgrep rg ag ack"
	// scripted programs take a script before their files.
	scripted = "sed gsed awk gawk mawk jq yq"
	// filters print what they read, and write nowhere else.
	filters = searchers + " cat head tail cut tr nl"

	// notRead are options whose value is not a file to show.
	notRead = "--exclude --exclude-dir --ignore --ignore-pattern --ignore-dir -name -path --message --title --body " +
		"--grep --watch"
	// loading options hand a file's variables to another program.
	loading = "--env-file --env-file-if-exists --env_file --envfile --dotenv --env --secret-file " +
		"dotenv_config_path"

	patterns      = "-e --regexp --expression"
	searchOptions = patterns + " -f --file --include --glob --iglob " + searchLimits
	// searchLimits take a number or a name.
	searchLimits = "-A -B -C -m -d --after-context --before-context --context --max-count --max-depth --type " +
		"--type-not --threads --sort --sortr --max-columns --max-filesize --encoding --binary-files --directories"
	// ripgrepLimits do so in rg alone.
	ripgrepLimits = "-t -T -r -j -M -E --color --colors --replace"
)

// shownBy returns the arguments whose files a program may show, copy or send.
func shownBy(name string, args []shell.Word, role shell.Role) []shell.Word {
	switch {
	case text.Listed(unseeing, name):
		// These take each line for a file's name, and repeat it in their complaint.
		parsed := programs.Parse(args, "--files0-from --files-from")
		if strings.HasSuffix(name, "sum") && parsed.Has("-c --check") || name == "file" && parsed.Has("-f") {
			return parsed.Operands
		}
		return parsed.Values("--files0-from --files-from")
	case name == "openssl" && len(args) > 0 && text.Listed("dgst md5 sha1 sha256 sha512", args[0].Prefix()):
		return nil
	case text.Listed("foreman honcho heroku nf", name):
		return without(args, "-e --env")
	case text.Listed(searchers, name):
		return searched(name, args)
	case text.Listed(scripted, name):
		parsed := programs.Parse(args, patterns+" -f --file -F -v")
		if name == "jq" || name == "yq" { // their -e takes no script
			parsed = programs.Parse(withoutVariables(args), "-f --from-file")
		}
		if !parsed.Has("-f --file --from-file") && shell.Join(parsed.Values(patterns), "").Is("") {
			parsed.Operands = parsed.Operands[min(1, len(parsed.Operands)):]
		}
		return append(parsed.Operands, parsed.ValuesBut(patterns+" -F -v")...)
	case name == "git":
		return shownByGit(args)
	case name == "diff" || name == "cmp":
		parsed := programs.Parse(args, notRead+" -x -I")
		if parsed.Has("-q --brief") || name == "cmp" && !parsed.Has("-b -l --print-bytes --verbose") {
			return nil
		}
		return append(parsed.Operands, parsed.ValuesBut(notRead+" -x -I")...)
	case name == "zip":
		return zipped(args)
	}
	skipped := notRead
	printsVariables := func(arg shell.Word) bool {
		code := arg.Text(" ")
		return code == "-" || strings.Contains(code, "process.env") || strings.Contains(code, "Deno.env")
	}
	if role != shell.Interpreter || !slices.ContainsFunc(args, printsVariables) {
		skipped += " " + loading
	}
	return without(args, skipped)
}

// without drops the listed options with their values. It leaves the rest as written,
// since nothing says which options of an unknown program take a value.
func without(args []shell.Word, options string) (kept []shell.Word) {
	for i := 0; i < len(args); i++ {
		option, _, attached := strings.Cut(args[i].Prefix(), "=")
		if !text.Listed(options, option) {
			kept = append(kept, args[i])
		} else if !attached {
			i++
		}
	}
	return kept
}

// withoutVariables drops each --arg NAME VALUE of jq's.
func withoutVariables(args []shell.Word) (kept []shell.Word) {
	for i := 0; i < len(args); i++ {
		if args[i].Is("--arg") || args[i].Is("--argjson") {
			i += 2
		} else {
			kept = append(kept, args[i])
		}
	}
	return kept
}

// searched returns what a search may print lines of.
func searched(name string, args []shell.Word) []shell.Word {
	valued := searchOptions + " " + notRead
	silent := "-q -c -l --quiet --silent --count --files-with-matches --files-without-match --name-only"
	if name == "rg" {
		valued, silent = valued+" -g "+ripgrepLimits, silent+" --files --count-matches"
	} else {
		silent += " -L"
	}
	if name == "ag" {
		valued += " -G"
	}
	parsed := programs.Parse(args, valued)
	if parsed.Has(silent) && !parsed.Has("--json") {
		return nil
	}
	if !parsed.Has(patterns + " -f --file") {
		parsed.Operands = parsed.Operands[min(1, len(parsed.Operands)):]
	}
	named := parsed.ValuesBut(patterns + " " + searchLimits + " " + ripgrepLimits + " " + notRead)
	return slices.Concat(parsed.Operands, named, shell.Lits(".")) // it may search the current folder too
}

// gitCall returns the folder of each -C, the verb, and the verb's arguments.
func gitCall(args []shell.Word) (folders []shell.Word, verb string, rest []shell.Word) {
	for len(args) > 1 && strings.HasPrefix(args[0].Prefix(), "-") {
		if args[0].Is("-C") {
			folders = append(folders, args[1])
		}
		if text.Listed("-C -c --git-dir --work-tree", args[0].Text("…")) {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return nil, "", nil
	}
	return folders, args[0].Prefix(), args[1:]
}

func shownByGit(args []shell.Word) []shell.Word {
	_, verb, args := gitCall(args)
	parsed := programs.Parse(args, "-S -G -L -F --file -m -n "+notRead)
	patches := parsed.Has("-p -u -U -L -c -W --patch --unified --cc --word-diff --color-words " +
		"--patch-with-stat --binary")
	sumsUp := parsed.Has("-s --stat --numstat --shortstat --name-only --name-status --raw --summary --quiet --no-patch")
	namesBlob := slices.ContainsFunc(parsed.Operands, func(arg shell.Word) bool {
		return strings.Contains(arg.Prefix(), ":")
	})
	switch {
	case verb == "grep":
		return searched(verb, args)
	case verb == "cat-file" && parsed.Has("-e -s -t"), verb == "hash-object" && !parsed.Has("-w"):
		return nil
	case text.Listed("blame annotate cat-file hash-object archive apply config", verb), verb == "show" && namesBlob,
		text.Listed("diff show", verb) && !sumsUp, text.Listed("diff show log whatchanged stash add", verb) && patches:
		return append(parsed.Operands, parsed.ValuesBut("-S -G -m "+notRead)...)
	}
	return parsed.Values("-F --file")
}

// zipped returns what zip packs: not the list after -x, which ends at the next option.
func zipped(args []shell.Word) (packed []shell.Word) {
	excluded := false
	for _, arg := range args {
		if option := arg.Prefix(); strings.HasPrefix(option, "-") {
			excluded = text.Listed("-x --exclude -d --delete", option)
		} else if !excluded {
			packed = append(packed, arg)
		}
	}
	return packed
}

// printsUnseen reports whether all that a program prints is thrown away, or only counted.
func printsUnseen(c *shell.Command, name string) bool {
	if !text.Listed(filters, name) {
		return false
	}
	for _, stage := range c.Readers() {
		if showsNoInput(stage) {
			return true
		}
		if !text.Listed(filters, shell.ProgramName(stage[0])) {
			break
		}
	}
	return c.Discarded()
}

// showsNoInput reports whether a program only counts, tests or hashes its standard input.
func showsNoInput(argv []shell.Word) bool {
	name := shell.ProgramName(argv[0])
	return name == "wc" || strings.HasSuffix(name, "sum") && text.Listed(unseeing, name) ||
		text.Listed(searchers, name) && searched(name, argv[1:]) == nil
}

// editsInPlace returns the starts of the lines that sed changes, if it prints nothing
// and each script is s/NAME=…/…/ or /NAME=/d.
func editsInPlace(args []shell.Word) (starts []string) {
	parsed := programs.Parse(slices.DeleteFunc(slices.Clone(args), shell.Lit("").Equal), patterns+" -f --file")
	scripts := parsed.Values(patterns)
	if len(scripts) == 0 {
		scripts = parsed.Operands[:min(1, len(parsed.Operands))]
	}
	if !parsed.Has("-i --in-place") || parsed.Has("-n --quiet --silent -f --file -z") {
		return nil
	}
	for _, word := range scripts {
		script := word.Text("…")
		body := strings.TrimPrefix(script, "s")
		if len(body) < 2 {
			return nil
		}
		parts := strings.Split(body[1:], body[:1])
		name, _, assigns := strings.Cut(strings.TrimPrefix(parts[0], "^"), "=")
		substitutes := body != script && len(parts) == 3 && strings.Trim(parts[2], "g") == ""
		deletes := body == script && len(parts) == 2 && parts[1] == "d"
		isName := name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
		if !assigns || !isName || !substitutes && !deletes || strings.Contains(parts[0], "|") {
			return nil
		}
		starts = append(starts, name+"=")
	}
	return starts
}
