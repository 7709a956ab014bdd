package luacli

import (
	"path"
	"strings"

	"lua-agent-builder/lib/text"

	"lua-agent-builder/lib/shell"
)

// An Identity says whether a program is lua-cli.
type Identity uint8

// The identities.
const (
	Other     Identity = iota // another program, the Lua interpreter included
	InProject                 // lua-cli if the project has a lua.skill.yaml, and else the interpreter
	CLI                       // lua-cli
)

// Identify says whether program, given args, is lua-cli. The program may be one
// of its binaries at any path and in any case, its npm package with or without
// a version (as npx takes it), or its entry file (as node takes it).
//
// The Lua interpreter is called lua too, so that name is told by its arguments.
func Identify(program shell.Word, args []shell.Word) Identity {
	if isPackage(program) {
		return CLI
	}
	base, _ := program.Base()
	switch name, extension, _ := strings.Cut(strings.ToLower(base), "."); {
	case name == "index":
		if isEntryFile(program) {
			return CLI
		}
	case !text.Listed(binaries, name) || extension != "" && !text.Listed(extensions, extension):
	case name != "lua" || extension == "cmd" || extension == "ps1" || endsIn(program, "node_modules/.bin/lua"):
		return CLI // only npm makes those shims
	default:
		return identifyLua(args)
	}
	return Other
}

const (
	binaries   = "lua heylua lua-ai lua-cli"
	extensions = "cmd exe ps1"
)

func isPackage(program shell.Word) bool {
	name, _, versioned := strings.Cut(strings.TrimPrefix(program.Prefix(), "npm:"), "@")
	return (versioned || program.Known()) && strings.EqualFold(name, "lua-cli")
}

func isEntryFile(program shell.Word) bool {
	return endsIn(program, "lua-cli/dist/index.js") || endsIn(program, "lua-cli/dist/index")
}

// endsIn reports whether a path ends in the given elements.
func endsIn(program shell.Word, elements string) bool {
	known := strings.ToLower(strings.ReplaceAll(program.Suffix(), `\`, "/"))
	return strings.HasSuffix(path.Clean("/"+known), "/"+elements)
}

// identifyLua tells lua-cli from the interpreter by the first argument.
func identifyLua(args []shell.Word) Identity {
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	}
	if len(args) == 0 {
		return Other
	}
	first := args[0]
	text, known := first.Literal()
	switch {
	case known && child("", text) != nil, strings.HasPrefix(first.Prefix(), "--"):
		return CLI // the interpreter has no long options
	case strings.HasPrefix(first.Prefix(), "-"):
		return Other
	case strings.ContainsAny(first.Prefix(), `./\`), strings.ContainsAny(first.Suffix(), `./\`):
		return Other // a script: no command has such a character
	}
	return InProject
}

// IsWebAppCommand reports whether a whole command line is, to the letter, one of
// the five web-app commands that run unprompted:
//
//	lua apps new NAME
//	npm --prefix src/apps/NAME/web install --ignore-scripts
//	npm --prefix src/apps/NAME/web install --ignore-scripts @lua-ai-global/app-client
//	npm --prefix src/apps/NAME/web run typecheck
//	npm --prefix src/apps/NAME/web run build
//
// A permission rule cannot say this, because its * spans spaces and slashes.
func IsWebAppCommand(line string) bool {
	if name, ok := strings.CutPrefix(line, "lua apps new "); ok {
		return isAppName(name)
	}
	rest, ok := strings.CutPrefix(line, "npm --prefix src/apps/")
	if !ok {
		return false
	}
	name, action, _ := strings.Cut(rest, "/web ")
	switch action {
	case "install --ignore-scripts", "install --ignore-scripts @lua-ai-global/app-client", "run typecheck", "run build":
		return isAppName(name)
	}
	return false
}

// isAppName matches [a-z][a-z0-9-]{0,62}.
func isAppName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && len(name) <= 63 && strings.Contains(letters, name[:1]) &&
		strings.Trim(name, letters+"0123456789-") == ""
}
