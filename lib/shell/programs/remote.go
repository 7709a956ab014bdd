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

// container follows exec and run in docker, its kin and kubectl.
func container(p *process) {
	const valued = "-e -v -w -u -p -f -l -m -h -c -n -H --env --env-file --volume --workdir --user --publish --file --name " +
		"--network --mount --entrypoint --platform --label --memory --cpus --hostname --restart --add-host --project-name " +
		"--profile --context --host --index --pull --namespace --container --image --gpus --cap-add --device --link --tmpfs"
	_, args := leading(p.Args, valued)
	if len(args) > 0 && listed("compose container", text(args[0])) {
		_, args = leading(args[1:], valued)
	}
	if len(args) == 0 || !listed("exec run", text(args[0])) {
		return
	}
	p.Via(p.Name + " " + text(args[0]))
	p.Elsewhere()
	found, command := leading(args[1:], valued)
	command = command[min(1, len(command)):] // the image or container
	if p.Name == "kubectl" {
		_, _, command = anywhere(args, valued)
	}
	if entrypoint, ok := found.last("--entrypoint"); ok && !entrypoint.Is("") {
		command = prepend(command, entrypoint)
	}
	p.Start(command...)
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
