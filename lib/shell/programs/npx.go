package programs

import (
	"strings"

	"lua-agent-builder/lib/shell"
)

// execute follows exec and dlx.
func (c *managerCall) execute(command []word) {
	run := func() {
		c.Via(c.Name)
		if code, ok := c.options.last("--call"); ok {
			c.Shell(shell.Bash, code)
		} else if code, ok := c.options.last("-c --shell-mode"); ok {
			c.Shell(shell.Bash, shell.Join(prepend(command, code), " "))
		} else if c.Name == "yarn" && len(command) == 1 {
			c.Shell(shell.Bash, command[0])
		} else {
			startPackage(c.process, command)
		}
	}
	var packages []manifest
	if c.selects() {
		packages = c.selected(nil)
	}
	if len(packages) == 0 {
		run()
	}
	for _, m := range packages {
		c.Within(func() {
			c.Chdir(lit(m.dir))
			run()
		})
	}
}

func npx(p *process) {
	found, command := leading(p.Args, managerValued+" -p -c -w")
	p.Via(p.Name)
	if dir, ok := found.last("--prefix"); ok {
		p.Chdir(dir)
	}
	if code, ok := found.last("-c --call"); ok {
		p.Shell(shell.Bash, code)
		return
	}
	if len(command) > 1 && command[1].Is("--") {
		command = prepend(command[2:], command[0])
	}
	startPackage(p, command)
}

// startPackage starts the program of a package that may be named with a version.
func startPackage(p *process, command []word) {
	if len(command) == 0 {
		return
	}
	if at := strings.LastIndexByte(command[0].Prefix(), '@'); at > 0 {
		command = prepend(command[1:], lit(command[0].Prefix()[:at]))
	}
	if command[0].Is("@go-task/cli") {
		command = prepend(command[1:], lit("task"))
	}
	p.Start(command...)
}
