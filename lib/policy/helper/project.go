package helper

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// splitProjects takes each -C DIR and --project DIR out of the helper's arguments.
func splitProjects(args []shell.Word) (rest, dirs []shell.Word) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		word, known := arg.Literal()
		switch {
		case (word == "-C" || word == "--project") && known && i+1 < len(args) && !args[i+1].Splits():
			i++
			dirs = append(dirs, args[i])
		case strings.HasPrefix(word, "--project=") && known:
			dirs = append(dirs, shell.Lit(strings.TrimPrefix(word, "--project=")))
		case strings.HasPrefix(word, "-C") && known && word != "-C":
			dirs = append(dirs, shell.Lit(strings.TrimPrefix(word[len("-C"):], "=")))
		default:
			rest = append(rest, arg)
		}
	}
	return rest, dirs
}

// staysInSession reports whether each folder that the call may work in is inside the
// session's folder or repository, and is not one that holds Git's or the client's settings.
func (c call) staysInSession(session toolcall.Call) bool {
	// Only the helper knows which words are the values of other options, so each one is read as a possible -C.
	for i, arg := range c.args {
		word := arg.Prefix()
		if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Index(word, "C") > 1 {
			return false // it may end a group of short options
		}
		_, dirs := splitProjects(c.args[i:min(i+2, len(c.args))])
		if slices.ContainsFunc(dirs, func(dir shell.Word) bool { return !isInSession(session, dir.Prefix()) }) {
			return false
		}
	}
	return true
}

func isInSession(session toolcall.Call, dir string) bool {
	start, startErr := host.Resolve(cmp.Or(session.ProjectDir, session.Dir))
	dir, err := host.Resolve(host.Under(session.Dir, dir))
	inside, ok := host.Within(cmp.Or(host.Repository(start), start), dir)
	if own, within := host.Within(start, dir); within { // a session may itself be in a worktree under .claude
		inside = own
	}
	isSettings := func(name string) bool {
		return strings.EqualFold(name, ".git") || strings.EqualFold(name, ".claude")
	}
	return ok && err == nil && startErr == nil &&
		!slices.ContainsFunc(strings.Split(filepath.ToSlash(inside), "/"), isSettings)
}
