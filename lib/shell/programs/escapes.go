package programs

import (
	"strings"

	"lua-agent-builder/lib/shell"
)

// editor follows the shell escapes among the start-up commands of vim and less.
func editor(p *process) {
	for i, arg := range p.Args {
		command, isCommand := arg.CutPrefix("+")
		if !isCommand && (i == 0 || !listed("-c --cmd", text(p.Args[i-1]))) {
			continue
		}
		command = command.Edit(func(s string) string {
			return strings.TrimPrefix(strings.TrimLeft(s, ": "), "silent ")
		})
		if code, ok := command.CutPrefix("!"); ok {
			escape(p, code)
		}
	}
}

// console follows the shell escapes among the commands given to a database's client or a debugger.
func console(p *process) {
	commands := p.Args
	if p.Input() != nil {
		commands = prepend(commands, p.Input()().Split("\n")...)
	}
	for _, command := range commands {
		marker, _, _ := strings.Cut(command.Prefix(), " ")
		if code, ok := command.CutPrefix(marker + " "); ok && listed(`.shell .system \! system shell`, marker) {
			escape(p, code)
		}
	}
}

// archiver follows the options with which tar and rsync run a command.
func archiver(p *process) {
	valued := "-I --use-compress-program --to-command --checkpoint-action"
	if p.Name == "rsync" {
		valued = "-e --rsh --rsync-path"
	}
	found, _, _ := anywhere(p.Args, valued)
	for _, code := range found.all(valued) {
		if rest, ok := code.CutPrefix("exec="); ok {
			code = rest
		}
		escape(p, code)
	}
}

// crontab follows the jobs of a table that is being installed.
func crontab(p *process) {
	found, paths := leading(p.Args, "-u")
	if found.has("-l -r -e -T") {
		p.Print(constant(shell.Concat(shell.Unknown(""), lit("\n"))))
		return
	}
	for _, job := range inputs(p, paths)().Split("\n") {
		fields, schedule := job.Fields(), 5
		if strings.HasPrefix(job.Prefix(), "@") {
			schedule = 1
		}
		if len(fields) > schedule && !strings.HasPrefix(fields[0].Prefix(), "#") {
			escape(p, shell.Join(fields[schedule:], " "))
		}
	}
}

// expect follows the programs that a script of expect spawns.
func expect(p *process) {
	found, paths := leading(p.Args, "-c -f")
	script := shell.Join(found.all("-c"), "\n")
	if paths = append(found.all("-f"), paths...); len(paths) > 0 || script.Is("") {
		script = inputs(p, paths[:min(1, len(paths))])()
	}
	for _, line := range script.Split("\n") {
		for _, statement := range line.Split(";") {
			if words := statement.Fields(); len(words) > 1 && listed("spawn exec system", text(words[0])) {
				_, command := leading(words[1:], "")
				escape(p, shell.Join(command, " "))
			}
		}
	}
}

// appleScript follows "do shell script" and Terminal's "do script".
func appleScript(p *process) {
	found, _ := leading(p.Args, "-e -l -s")
	pieces := shell.Join(found.all("-e"), "\n").Split(`"`)
	for i := 1; i < len(pieces); i += 2 {
		if strings.HasSuffix(strings.TrimSpace(pieces[i-1].Suffix()), " script") {
			escape(p, pieces[i])
		}
	}
}

// escape follows shell text that a program runs beside its own work.
func escape(p *process, code word) {
	p.Within(func() {
		p.Via(p.Name)
		p.Shell(shell.Bash, code)
	})
}
