package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/shell"
)

// Prefix asks for the dialog that confirms a production verb. It confirms
// nothing itself, since a model can type it.
const Prefix = "LUA_DEPLOY_CONFIRMED=1"

// isCLI reports whether a command line is one of lua-cli.
func (j *judge) isCLI(c *shell.Command, argv []shell.Word) bool {
	identity := luacli.Identify(argv[0], argv[1:])
	if identity != luacli.InProject {
		return identity == luacli.CLI
	}
	dir, _ := c.Dir()
	if first, known := argv[1].Literal(); known && isFile(filepath.Join(dir, first)) {
		return false // a Lua script without an extension
	}
	for _, line := range argv[1].Origin().Split("\n") {
		if luacli.Identify(argv[0], line.Fields()) == luacli.CLI {
			return true
		}
	}
	return inProject(dir) || inProject(j.Dir)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func inProject(dir string) bool {
	for !isFile(filepath.Join(dir, "lua.skill.yaml")) {
		if filepath.Dir(dir) == dir {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

// suspect looks for a call of lua-cli among the arguments of an unknown program.
func (j *judge) suspect(c *shell.Command, name string) {
	const maxCandidates = 64
	if j.suspectHelper(c, name); name == "" && len(c.Args) > 1 && luacli.Check(c.Args[1:]) == nil {
		j.judgeSuspect(c, slices.Concat(shell.Lits("lua"), c.Args[1:])) // the program may be lua-cli itself
	}
	candidates := 0
	for i := 1; i < len(c.Args); i++ {
		if luacli.Identify(c.Args[i], c.Args[i+1:]) != luacli.CLI {
			continue
		}
		if candidates++; candidates > maxCandidates {
			j.Gap(shell.Gap{Why: "it names lua-cli too often", Route: c.Route()})
			return
		}
		j.judgeSuspect(c, c.Args[i:])
	}
}

func (j *judge) judgeSuspect(c *shell.Command, argv []shell.Word) {
	call := luacli.Parse(argv[1:])
	if call.AutoDeploy() || call.Status == luacli.Undecided || call.Status == luacli.Known && call.Row.Class >= luacli.Ask || len(call.Files()) > 0 {
		j.judgeCall(c, argv, true)
	}
}

// judgeCall applies the effect table. guessed is set when the call may not be one.
func (j *judge) judgeCall(c *shell.Command, argv []shell.Word, guessed bool) {
	call := luacli.Parse(argv[1:])
	dir, certain := c.Dir()
	if len(j.verdict.Invocations) < maxListed {
		j.verdict.Invocations = append(j.verdict.Invocations, Invocation{call, dir, certain && !guessed, c.Env()})
	}
	for _, path := range call.Files() {
		j.judgeRead(c, path, "attach")
	}

	f := Finding{Subject: call.Canonical(), Route: c.Route(), Why: call.Does()}
	word := call.Word.String()
	if j.private {
		f.Subject, f.Why, word = "lua "+call.Row.Verb, call.Row.Does(), "…"
	}
	if name := shell.ProgramName(c.Args[0]); c.Role == shell.Opaque && len(argv) < len(c.Args) && !j.private && name != "" {
		f.Route = append(f.Route, name)
	}
	class := call.Row.Class
	switch {
	case call.AutoDeploy():
		f.Code, f.Why = DeployAuto, "would put what it pushes into production at once, and --auto-deploy is never allowed"
		f.Instead = "Push without --auto-deploy. Then `lua-builder deploy prepare` prints the line that deploys it."
	case call.Status == luacli.Inert:
		f.Why = "prints help"
	case call.Status == luacli.UnknownVerb:
		f.Code, f.Why = VerbUnknown, "has a verb that this plugin does not know, so it may change production"
	case call.Status == luacli.Undecided && class != luacli.Gated:
		f.Code, f.Why = CommandUndecided, "may change production: that depends on "+shown(word)+", which is only known when it runs"
		f.Instead = "Write the word out, or put it in double quotes if it is only a value."
	case class == luacli.Auth:
		f.Code = AuthInput
		f.Instead = "No credential may pass through the conversation. Ask the user to run it in a private terminal."
	case class == luacli.SandboxChat:
		f.Code, f.Why = SandboxChat, "would upload the whole shell environment and .env, with any key in them"
		f.Instead = "Use `" + j.helperCommand() + " chat -m TEXT [-t THREAD]`, which uploads neither."
	case class == luacli.DeviceCredential:
		j.judgeDevice(&f, call, dir, certain)
	case class == luacli.Gated && confirmed(c.Top):
		f.Code = DeployConfirm
	case class == luacli.Gated && !guessed:
		f.Code, f.Instead = DeployBare, j.adviceToConfirm(c, call)
	case class == luacli.Gated || class == luacli.Ask:
		if f.Code = ChangeConfirm; guessed {
			f.Code = CommandSuspected
		}
	case class == luacli.Menu && c.Fed:
		f.Code, f.Why = MenuConfirm, "opens a menu whose answers come from standard input, and they may change production"
		f.Instead = "Give the action and its options as arguments."
	}
	j.trace(c, f.Subject, "lua-cli: "+f.Why)
	if f.Code != "" {
		j.add(f)
	}
}

// confirmed reports whether the prefix leads a top-level command, by itself or after env.
func confirmed(top *shell.Top) bool {
	assigns := top.Assigns
	if shell.ProgramName(top.Args[0]) == "env" {
		end := slices.IndexFunc(top.Args[1:], func(arg shell.Word) bool { return !strings.Contains(arg.Prefix(), "=") })
		assigns = slices.Concat(assigns, top.Args[1:1+max(end, 0)])
	}
	for _, assign := range slices.Backward(assigns) {
		if isPrefix(assign) {
			return assign.Is(Prefix)
		}
	}
	return false
}

func isPrefix(assign shell.Word) bool {
	return strings.HasPrefix(assign.Prefix(), strings.TrimSuffix(Prefix, "1"))
}
