package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A wrapper is a program that runs its operands as a command.
type wrapper struct {
	names string
	// verbs, if any, are the subcommands that do so.
	verbs string
	// valued lists the options that take a value.
	valued string
	// skip is how many operands come before the command.
	skip int
	// code lists the options whose value is shell text.
	code string
	// dir lists the options that change folder.
	dir string
	// idle lists the options with which nothing runs.
	idle string
	// joins is set when the operands are joined into shell text.
	joins bool
	// dashes is set when the command, if there is a "--", comes after it.
	dashes bool
	// loadsEnv is set when it adds variables that the command line does not show.
	loadsEnv bool
	// noCommand is set when the operands are not a command.
	noCommand bool
}

var wrappers = [...]wrapper{
	{names: "sudo doas", valued: "-u -g -p -C -D -h -R -T -U -r -t --user --group --prompt --chdir --host",
		dir: "-D --chdir", idle: "-l --list -e --edit"},
	{names: "su runuser", valued: "-c -s -g -G -u -w --command --shell --group --user", code: "-c --command",
		dashes: true, noCommand: true},
	{names: "sg", valued: "-c", code: "-c", skip: 1, joins: true},
	{names: "nohup setsid unbuffer chronic busybox winpty corepack command builtin exec catchsegv pkexec torsocks " +
		"dbus-run-session"},
	{names: "time gtime", valued: "-f -o --format --output"},
	{names: "timeout gtimeout", valued: "-s -k --signal --kill-after", skip: 1},
	{names: "nice", valued: "-n --adjustment"},
	{names: "ionice", valued: "-c -n --class --classdata"},
	{names: "stdbuf gstdbuf", valued: "-i -o -e --input --output --error"},
	{names: "taskset chrt chroot gosu su-exec faketime", skip: 1},
	{names: "caffeinate", valued: "-t -w"},
	{names: "arch", valued: "-arch"},
	{names: "strace ltrace", valued: "-o -e -s -p -u -E -P"},
	{names: "unshare systemd-run firejail proxychains proxychains4 rlwrap", valued: "-f -p --unit --property"},
	{names: "sshpass", valued: "-p -f -d -P"},
	{names: "xvfb-run", valued: "-n -s -f -e -p -w"},
	{names: "wsl", valued: "-d -u --distribution --user --cd", dir: "--cd"},
	{names: "flock", valued: "-w -E -c --timeout --wait --conflict-exit-code --command", skip: 1, code: "-c --command"},
	{names: "script", valued: "-c -E -I -O -B -T -m --command", skip: 1, code: "-c --command"},
	{names: "watch", valued: "-n -q --interval --equexit", joins: true},
	{names: "watchexec", valued: "-w -e -i -f -d --watch --exts --ignore --filter", joins: true},
	{names: "entr", joins: true},
	{names: "xterm konsole alacritty x-terminal-emulator", valued: "-T -title -geometry --title --workdir",
		joins: true},
	{names: "screen", valued: "-S -c -t -p -e -h -T"},
	{names: "nodemon", valued: "-x -w -e -i -d --exec --watch --ext --ignore --delay", code: "-x --exec",
		noCommand: true},
	{names: "nix-shell", valued: "--run --command -A -I", code: "--run --command", noCommand: true},
	{names: "chokidar", valued: "-c --command", code: "-c --command", noCommand: true},
	{names: "hyperfine", valued: "-w -r -m -M -n -p -s -c --warmup --runs --prepare --setup --cleanup",
		code: "-p -s -c --prepare --setup --cleanup", joins: true},
	{names: "cross-env"},
	{names: "cross-env-shell", joins: true},
	{names: "dotenv dotenv-cli env-cmd", valued: "-e -c -v -p -f --file --environments", dashes: true, loadsEnv: true},
	{names: "dotenvx doppler infisical op", verbs: "run", valued: "-f -p -c --env-file --project --config --command",
		code: "--command", dashes: true, loadsEnv: true},
	{names: "aws-vault chamber direnv", verbs: "exec", skip: 1, dashes: true, loadsEnv: true},
	{names: "mise rtx", verbs: "exec x", valued: "-c -C --command --cd", code: "-c --command", dir: "-C --cd",
		dashes: true},
	{names: "volta", verbs: "run", valued: "--node --npm --yarn --pnpm --env"},
	{names: "fnm asdf bundle", verbs: "exec", valued: "--using"},
	{names: "nvm", verbs: "exec", skip: 1},
	{names: "uv poetry pipenv pdm hatch pixi devbox", verbs: "run",
		valued: "--with --python -p --project --directory --env-file --extra --group", dir: "--directory"},
	{names: "conda mamba micromamba", verbs: "run", valued: "-n -p --name --prefix --cwd", dir: "--cwd"},
}

func wrapperNamed(name string) *wrapper {
	for i := range wrappers {
		if listed(wrappers[i].names, name) {
			return &wrappers[i]
		}
	}
	return nil
}

func wrap(p *process) {
	w := wrapperNamed(p.Name)
	found, command := leading(p.Args, w.valued)
	if w.verbs != "" {
		if len(command) == 0 || !listed(w.verbs, text(command[0])) {
			return
		}
		var more options
		more, command = leading(command[1:], w.valued)
		found = append(found, more...)
	}
	if found.has(w.idle) || found.has("--help --version") {
		return
	}
	if dashes := slices.IndexFunc(p.Args, func(arg word) bool { return arg.Is("--") }); w.dashes && dashes >= 0 {
		command = p.Args[dashes+1:]
	} else if w.noCommand || w.skip > 0 && w.code != "" {
		found, _, _ = anywhere(p.Args, w.valued) // as in "su user -c CODE"
		if command = command[min(w.skip, len(command)):]; w.noCommand || len(command) > 0 && isOption(command[0]) {
			command = nil
		} else if len(command) > 0 {
			found, _ = leading(p.Args, w.valued)
		}
	} else {
		command = command[min(w.skip, len(command)):]
	}

	p.Via(p.Name)
	if dir, ok := found.last(w.dir); ok {
		p.Chdir(dir)
	}
	if w.loadsEnv {
		p.Setenv("*", shell.Unknown(p.Name))
	}
	for _, code := range found.all(w.code) {
		p.Shell(shell.Bash, code)
	}
	switch command = setenvs(p, command); {
	case len(command) == 0 && !found.has(w.code) && listed("su sudo doas script", p.Name):
		shellOnInput(p)
	case len(command) == 0:
	case p.Name == "hyperfine":
		for _, code := range command {
			p.Shell(shell.Bash, code)
		}
	case w.verbs == "run" && strings.HasSuffix(command[0].Suffix(), ".py"): // as in "uv run app.py"
		p.Start(prepend(command, lit("python"))...)
	case w.joins && !found.has("-x --exec"):
		p.Shell(shell.Bash, shell.Join(command, " "))
	default:
		p.Start(command...)
	}
}

func env(p *process) {
	found, command := leading(p.Args, "-u -C -S -P -a --unset --chdir --split-string --argv0")
	if len(command) > 0 && command[0].Is("-") {
		found, command = append(found, option{name: "-i"}), command[1:]
	}
	if found.has("-i --ignore-environment") {
		p.Clearenv()
	}
	for _, name := range found.all("-u --unset") {
		p.Unsetenv(text(name))
	}
	if dir, ok := found.last("-C --chdir"); ok {
		p.Chdir(dir)
	}
	if split, ok := found.last("-S --split-string"); ok {
		p.Shell(shell.Bash, shell.Join([]word{lit("env"), split, shell.Code(command)}, " "))
	} else if command = setenvs(p, command); len(command) > 0 {
		p.Start(command...)
	}
}
