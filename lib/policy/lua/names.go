package lua

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/project/nearby"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
)

// interpreter is the name that lua-cli shares with the Lua language's.
const interpreter = "lua"

// Terms name lua-cli, the prefix or the platform's API. init.lua, luajit and the folder lua/ do not.
var Terms = policy.Terms{
	{Text: "heylua", Starts: true, Ends: true},
	{Text: "lua-ai", Starts: true, Ends: true},
	{Text: "lua-cli", Starts: true, Ends: true},
	{Text: "lua-cli/", Starts: true},
	{Text: ".bin/lua", Ends: true},
	{Text: "lua_deploy_confirmed"},
	{Text: "api.heylua.ai"},
	{Text: "lua_api_url/"},
	{Text: "lua_api_url}/"},
	{Text: "lua_api_url:-"},
	{Text: interpreter, Starts: true, Ends: true},
}

// Cares looks for lua-cli's name. Outside a project, `lua` is the language unless the
// words after it are a call: in a file, one that would be stopped.
func (s *Set) Cares(j *policy.Judgement, text string) string {
	for term, after := range Terms.Find(text) {
		isWord := !strings.ContainsAny(text, " \t\n") // the analysis asks whether a command may start here
		if term.Text != interpreter || isWord || s.inProject(j.Dir) || startsCall(after, text == j.Command) {
			return "lua-cli"
		}
	}
	return ""
}

// startsCall reports whether text starts with arguments for lua-cli that need a yes or, if harmless is set, with any.
func startsCall(text string, harmless bool) bool {
	args := argumentsIn(text)
	if luacli.Identify(shell.Lit(interpreter), args) != luacli.CLI {
		return false
	}
	call := luacli.Parse(args)
	hasVariable := strings.Contains(shell.Join(args, " ").String(), "$")
	open := hasVariable && (call.Status != luacli.Known || call.Row.Verb == "push")
	return open || call.AutoDeploy() || call.Status == luacli.Known && (harmless || call.Row.Class >= luacli.Ask)
}

// argumentsIn returns the words that text in any language starts with, to the end of a command.
func argumentsIn(text string) []shell.Word {
	const enough = 200
	text = text[:min(len(text), enough)]
	text = text[:strings.IndexAny(text+"\n", "\n;&|")]
	separates := func(r rune) bool { return strings.ContainsRune(" \t\r\\\"'`,()[]{}", r) }
	return shell.Lits(strings.FieldsFunc(text, separates)...)
}

// isCLI reports whether a program is lua-cli.
func (s *Set) isCLI(j *policy.Judgement, c *shell.Command) bool {
	identity := luacli.Identify(c.Args[0], c.Args[1:])
	if identity == luacli.Other {
		return false
	}
	dir, _ := c.Dir()
	if identity == luacli.CLI { // but a guess may be prose about the language, as "lua version is too old"
		return !c.Guessed || shell.ProgramName(c.Args[0]) != interpreter || s.inProject(dir) || s.inProject(j.Dir) ||
			luacli.Parse(c.Args[1:]).Status != luacli.UnknownVerb
	}
	if first, known := c.Args[1].Literal(); known && isFile(filepath.Join(dir, first)) {
		return false // a Lua script without an extension
	}
	for _, line := range c.Args[1].Origin().Split("\n") {
		if words := line.Fields(); luacli.Identify(c.Args[0], words) == luacli.CLI && luacli.Check(words) == nil {
			return true
		}
	}
	return s.inProject(dir) || s.inProject(j.Dir)
}

// mayBeCLI reports whether a program whose name is only known at run time is worth
// taking for lua-cli. Outside a project, the word or the line must name it. In a file,
// where "$tool" "$file" is common, the word must name it or a verb must follow.
func (s *Set) mayBeCLI(j *policy.Judgement, c *shell.Command) bool {
	program := c.Args[0]
	if c.Role != shell.Opaque || len(c.Args) == 1 || shell.ProgramName(program) != "" {
		return false
	}
	dir, _ := c.Dir()
	written := strings.ReplaceAll(program.String(), "_", " ") + " " + program.Origin().Text(" ")
	byWord := Terms.In(written)
	if !byWord && namesOtherProgram(written) {
		return false
	}
	identity := luacli.Identify(shell.Lit("lua"), c.Args[1:])
	byVerb := identity == luacli.CLI && luacli.Parse(c.Args[1:]).Status == luacli.Known
	if c.InFile && (identity == luacli.Other || !byWord && !byVerb) {
		return false
	}
	named := s.inProject(dir) || s.inProject(j.Dir) || j.LineHas("lua-cli's own names", Terms[:len(Terms)-1].In) ||
		c.Args[1].Known() && byWord
	return named && luacli.Check(c.Args[1:]) == nil
}

// otherPrograms are those that a variable is commonly named after, as in $EDITOR or $DOCKER_BIN.
const otherPrograms = "editor visual pager browser docker podman compose kubectl helm terraform git make cc cxx " +
	"python pip go cargo java ruby perl aws gcloud curl sed awk grep tar"

func namesOtherProgram(word string) bool {
	parts := strings.FieldsFunc(strings.ToLower(word), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(parts, func(part string) bool { return text.Listed(otherPrograms, part) }) &&
		!strings.ContainsAny(word, "(`") // a substitution runs the program that it names, to print another
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// inProject remembers its answers, since a loop asks about the same folder again and again.
func (s *Set) inProject(dir string) bool {
	found, asked := s.projects[dir]
	if !asked {
		parent := filepath.Dir(dir)
		found = isFile(filepath.Join(dir, nearby.ConfigFile)) || parent != dir && s.inProject(parent)
		if s.projects == nil {
			s.projects = map[string]bool{}
		}
		s.projects[dir] = found
	}
	return found
}
