package livecheck

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/deploy"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/toolcall"
)

// A site is a project and a sign-in, with what a command releases there.
type site struct {
	dir     string
	environ host.Env
	targets []deploy.Target
	// unnamed says why a call has no target, and err why the site cannot be looked at.
	unnamed, err error
	// loadsVariables says that the command sources a file which the gate could not read.
	loadsVariables bool
	// otherHost is set if the command names a host, and brings its own sign-in for it.
	otherHost string
}

var (
	errAtRunTime  = errors.New("a name or a version is only known when the command runs")
	errNoVersions = errors.New("this verb names no version of the agent's own")
)

func isGated(run toolcall.Run) bool { return run.Known && run.Class == luacli.Gated.String() }

// switches are the verbs that turn a primitive on or off, and what they leave it.
var switches = map[string]string{"activate": deploy.Enabled, "deactivate": deploy.Disabled}

// isInLine reports a run that a plan's line may hold.
func isInLine(run toolcall.Run) bool {
	group, action, _ := strings.Cut(run.Verb, " ")
	isSwitch := switches[action] != "" && (group == "mcp" || slices.Contains(deploy.Kinds(), project.Kind(run.Kind)))
	return isGated(run) || run.Known && (isSwitch || run.Verb == "decisions publish")
}

// sitesOf groups the runs that are wanted by their site.
func sitesOf(environ host.Env, call toolcall.Call, record toolcall.Record, wanted func(toolcall.Run) bool) []site {
	var sites []site
	for _, run := range record.Runs {
		if !wanted(run) {
			continue
		}
		s := siteOf(run, environ, call.Command)
		i := slices.IndexFunc(sites, func(other site) bool {
			return other.dir == s.dir && slices.Equal(other.environ, s.environ) &&
				other.loadsVariables == s.loadsVariables
		})
		if i < 0 {
			i, sites = len(sites), append(sites, s)
		}
		switch target, err := targetOf(run); {
		case err != nil:
			sites[i].unnamed = err
		case !slices.Contains(sites[i].targets, target):
			sites[i].targets = append(sites[i].targets, target)
		}
	}
	return sites
}

func siteOf(run toolcall.Run, environ host.Env, command string) site {
	if !run.Certain {
		return site{err: errors.New("its folder is only known when the command runs")}
	}
	p, err := project.FindLinked(run.Dir)
	if err != nil {
		return site{dir: run.Dir, err: err}
	}
	s := site{dir: p.Dir, loadsVariables: run.LoadsVariables}
	if s.environ, s.err = changed(environ, run, command); s.err == nil {
		s.otherHost, s.err = checkHost(environ, s.environ, p.Dir, command)
	}
	return s
}

// changed returns the hook's environment with the sign-in that a run will have.
func changed(environ host.Env, run toolcall.Run, command string) (host.Env, error) {
	// The records stay where they are, whatever HOME becomes.
	result := environ.With("XDG_STATE_HOME=" + filepath.Dir(environ.StateDir()))
	for _, name := range slices.Sorted(maps.Keys(run.SignIn)) {
		switch value, known := run.SignIn[name].Lookup(name, command); {
		case run.SignIn[name].Unset:
			result = slices.DeleteFunc(result, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		case known:
			result = append(result, name+"="+value)
		case name != secret.APIKeyVariable: // any key that may read the agent sees the same
			return nil, fmt.Errorf("%s is only known when the command runs", name)
		}
	}
	return result, nil
}

// checkHost keeps the user's key from a host that the command chose, since the
// preview runs before anyone has said yes. Such a host gets only a session made
// for it, or a key that stands in the command beside it.
func checkHost(own, commands []string, dir, command string) (otherHost string, err error) {
	usual, _ := credential.Find(own, dir) // the endpoints are set even when signed out
	chosen, _ := credential.Find(commands, dir)
	if chosen.Endpoints.API == usual.Endpoints.API && chosen.Endpoints.Auth == usual.Endpoints.Auth {
		return "", nil
	}
	bringsKey := chosen.Key != "" && strings.Contains(command, string(chosen.Key)) &&
		strings.Contains(command, chosen.Endpoints.API)
	if !bringsKey && chosen.Source != credential.FromSession {
		return "", errors.New("the command points lua-cli at another host than usual, and will send it your sign-in")
	}
	return chosen.Endpoints.API, nil
}

func targetOf(run toolcall.Run) (deploy.Target, error) {
	t := deploy.Target{Kind: project.Kind(run.Kind), Name: run.Name.Text, Version: run.Version.Text}
	switch group, action, _ := strings.Cut(run.Verb, " "); {
	case !isInLine(run):
		return t, errNoVersions
	case group == "mcp":
		t.Kind, t.Version = project.MCP, switches[action]
	case switches[action] != "" && run.Version == toolcall.Value{}:
		t.Version = switches[action]
	case t.Kind == project.Agent:
		t.Kind = deploy.AgentVersion
	case t.Kind == deploy.Persona:
		t.Name = ""
	case t.Kind == deploy.All, t.Kind == "": // without a kind, a menu offers any of them
		return deploy.Target{Kind: deploy.All}, nil
	case !slices.Contains(deploy.Kinds(), t.Kind):
		return t, errNoVersions
	}
	if run.Name.Unknown || run.Version.Unknown {
		return t, errAtRunTime
	}
	return t, nil
}
