package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

func ssh(p *process) {
	const valued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
	found, args := leading(p.Args, valued)
	if len(args) == 0 {
		return
	}
	more, command := leading(args[1:], valued)
	p.Via("ssh")
	for _, setting := range append(found, more...).all("-o") {
		if name, code, ok := assignment(setting); ok && strings.HasSuffix(strings.ToLower(name), "command") {
			p.Shell(shell.Bash, code)
		}
	}
	if p.Elsewhere(); len(command) == 0 {
		shellOnInput(p)
	} else {
		p.Shell(shell.Bash, shell.Join(command, " "))
	}
}

// tmux follows the commands that start a shell command or type one.
func tmux(p *process) {
	_, args := leading(p.Args, "-L -S -f -T")
	p.Via("tmux")
	for len(args) > 0 {
		end := slices.IndexFunc(args, func(arg word) bool { return arg.Is(";") })
		if end < 0 {
			end = len(args)
		}
		if end > 0 {
			p.Within(func() { tmuxCommand(p, text(args[0]), args[1:end]) })
		}
		args = args[min(end+1, len(args)):]
	}
}

func tmuxCommand(p *process, name string, args []word) {
	switch {
	case listed("send-keys send", name):
		_, keys := leading(args, "-t -N -c")
		typed := slices.Clone(keys)
		for i, key := range typed {
			if listed("Enter C-m C-j KPEnter", text(key)) {
				typed[i] = lit("\n")
			} else if key.Is("Space") {
				typed[i] = lit(" ")
			}
		}
		p.Shell(shell.Bash, shell.Concat(typed...))
	case listed("new-session new new-window neww split-window splitw respawn-pane respawn-window run-shell run "+
		"if-shell if pipe-pane display-popup popup", name):
		found, command := leading(args, "-s -n -t -c -e -x -y -l -p -F -f")
		if dir, ok := found.last("-c"); ok {
			p.Chdir(dir)
		}
		if len(command) == 1 {
			p.Shell(shell.Bash, command[0])
		} else {
			p.Start(command...)
		}
	}
}
