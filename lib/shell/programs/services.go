package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A service is a tool that takes its arguments as data, except after one subcommand.
type service struct {
	names, verbs string
	// code lists the options whose value is shell text. Without any, the operands are joined into it.
	code string
	// local is set when the command runs on this machine.
	local bool
}

var services = [...]service{
	{names: "gcloud", verbs: "ssh", code: "--command"},
	{names: "fly flyctl", verbs: "console", code: "-C --command"},
	{names: "vagrant", verbs: "ssh", code: "-c --command"},
	{names: "gh", verbs: "ssh"},
	{names: "heroku", verbs: "run run:detached"},
	{names: "railway", verbs: "run", local: true},
	{names: "netlify", verbs: "dev:exec", local: true},
	{names: "cmake", verbs: "env", local: true},
}

func serviceNamed(name string) *service {
	for i := range services {
		if listed(services[i].names, name) {
			return &services[i]
		}
	}
	return nil
}

func serviceCommand(p *process) {
	const valued = "-a -c -e -s --app --codespace --environment --service --context"
	s := serviceNamed(p.Name)
	verb := slices.IndexFunc(p.Args[:min(2, len(p.Args))], func(arg word) bool { return listed(s.verbs, text(arg)) })
	if verb < 0 {
		return
	}
	if s.local {
		p.Setenv("*", shell.Unknown(p.Name))
	} else {
		p.Elsewhere()
	}
	found, _, after := anywhere(p.Args[verb+1:], s.code)
	if _, command := leading(p.Args[verb+1:], valued); s.code == "" {
		after = command
	}
	for _, code := range append(found.all(s.code), shell.Join(after, " ")) {
		escape(p, code)
	}
}

// pm2 starts a script, a program or, if it has blanks, shell text.
func pm2(p *process) {
	_, args, after := anywhere(p.Args, "-n -i --name --instances --cwd --interpreter --cron-restart")
	if len(args) > 1 && args[0].Is("start") {
		if ending := args[1].Suffix(); len(args[1].Fields()) == 1 && strings.HasSuffix(ending, "js") {
			args[1] = shell.Concat(lit("node "), args[1])
		}
		escape(p, shell.Join([]word{args[1], shell.Code(after)}, " "))
	}
}
