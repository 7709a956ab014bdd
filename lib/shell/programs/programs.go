// Package programs knows what common programs do with their arguments: which
// take them as data, which run them, and which find commands in a file.
//
// To add a wrapper that runs its operands, add a row to wrappers.go. A program
// with rules of its own gets a resolver, and a case in Lookup.
package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	lists "lua-agent-builder/lib/text"
)

type (
	word    = shell.Word
	process = shell.Process
)

// Lookup returns what is known of a program, by its name in lower case.
func Lookup(name string) shell.Program {
	if follow := runner(name); follow != nil {
		return shell.Program{Role: shell.Wrapper, Follow: follow}
	}
	if language(name) != nil {
		return shell.Program{Role: shell.Interpreter, Follow: interpreter}
	}
	if follow := utility(name); follow != nil || listed(inert, name) {
		return shell.Program{Role: shell.Inert, Follow: follow}
	}
	return shell.Program{Role: shell.Opaque, Follow: unknownProgram}
}

// runner returns the resolver of a program whose job is to run others.
func runner(name string) func(*process) {
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh":
		return posixShell
	case "pwsh", "powershell":
		return powerShell
	case "cmd":
		return commandPrompt
	case "env":
		return env
	case "xargs":
		return xargs
	case "parallel":
		return parallel
	case "npm", "pnpm", "yarn", "bun":
		return packageManager
	case "npx", "pnpx", "bunx":
		return npx
	case "run-s", "run-p", "npm-run-all", "npm-run-all2":
		return runAll
	case "concurrently", "conc":
		return concurrently
	case "turbo", "lerna":
		return monorepoTool
	case "nx":
		return nx
	case "run-parts":
		return runParts
	case "make", "gmake":
		return runMake
	case "just":
		return just
	case "task", "go-task":
		return task
	case "ssh":
		return ssh
	case "pm2":
		return pm2
	case "tmux":
		return tmux
	case "at", "batch":
		return shellOnInput
	case "crontab":
		return crontab
	case "expect":
		return expect
	}
	if wrapperNamed(name) != nil {
		return wrap
	}
	return nil
}

// utility returns the resolver of a program that takes its arguments as data,
// but prints or writes something that may be run, or can be told to run a command.
func utility(name string) func(*process) {
	switch name {
	case "echo", "print":
		return echo
	case "printf":
		return printf
	case "cat":
		return cat
	case "tee":
		return tee
	case "pwd", "dirname", "basename", "realpath", "readlink", "which", "whence", "type", "mktemp":
		return printPath
	case "base64":
		return decodeBase64
	case "getopt":
		return getopt
	case "yes":
		return yes
	case "head", "tail", "grep", "egrep", "rg", "cut", "sort", "uniq", "tr", "tac", "envsubst", "jq", "dos2unix":
		return filter
	case "sed", "gsed":
		return sed
	case "cp", "mv", "ln", "install":
		return copyFile
	case "mkdir":
		return mkdir
	case "find":
		return find
	case "fd", "fdfind":
		return fd
	case "git":
		return git
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose", "kubectl":
		return container
	case "vim", "nvim", "vi", "ex", "less":
		return editor
	case "tar", "gtar", "rsync":
		return archiver
	case "osascript":
		return appleScript
	case "ls":
		return ls
	case "sqlite3", "psql", "mysql", "gdb":
		return console
	}
	if serviceNamed(name) != nil {
		return serviceCommand
	}
	return nil
}

// inert lists the other programs that are known not to run their arguments, so
// that "mkdir lua deploy" or "helm install lua deploy" raises no question.
const inert = "ll tree dir stat file du df wc touch rm rmdir unlink chmod chown chgrp truncate " +
	"diff cmp comm paste column nl fold fmt rev more bat strings xxd od hexdump md5sum sha1sum sha256sum shasum " +
	"fgrep ag ack yq zip unzip gzip gunzip scp curl wget dd man tldr whatis apropos whereis help " +
	"true false test [ sleep wait kill pkill pgrep killall ps date seq expr printenv logger say open code nano emacs " +
	"glab helm aws az vercel firebase wrangler render serverless terraform " +
	"brew apt apt-get dnf yum pacman apk pip pip3 luarocks luacheck stylua busted shellcheck shfmt " +
	"tsc eslint prettier jest vitest mocha pytest cargo rustc gcc cc clang " +
	"shopt setopt unsetopt umask ulimit jobs disown history complete compgen"

func listed(list, name string) bool { return lists.Listed(list, name) }

// unknownProgram guesses that an unknown program is a wrapper, if its arguments
// hold a command that leads somewhere: after "--", or from a runner's name or a
// script's path. Quoted text is never taken for code.
func unknownProgram(p *process) {
	for i, arg := range p.Args {
		if arg.Is("--") && i+1 < len(p.Args) {
			i++
		} else if name := shell.ProgramName(arg); !listed(runners, name) &&
			(p.Name != "" || !strings.HasSuffix(name, ".sh")) {
			continue
		}
		p.Guess(func() {
			p.Via(p.Name)
			p.Start(p.Args[i:]...)
		})
		return
	}
}

const runners = "sh bash zsh npm pnpm yarn bun npx bunx make just node tsx python python3 env xargs"

// text returns a word's text, which is only a label if the word is not known.
func text(w word) string { return w.Text("…") }

func lit(s string) word { return shell.Lit(s) }

func constant(w word) func() word { return func() word { return w } }

// prepend returns a command line without touching the array under args.
func prepend(args []word, first ...word) []word {
	return append(slices.Clip(first), args...)
}
