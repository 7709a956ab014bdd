package livecheck

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/deploy"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/shell"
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

func sitesOf(calls []policy.Invocation, environ host.Env, payload hook.Payload) []site {
	var sites []site
	for _, call := range calls {
		s := siteOf(call, environ, payload)
		i := slices.IndexFunc(sites, func(other site) bool {
			return other.dir == s.dir && slices.Equal(other.environ, s.environ) && other.loadsVariables == s.loadsVariables
		})
		if i < 0 {
			i, sites = len(sites), append(sites, s)
		}
		switch target, err := targetOf(call.Call); {
		case err != nil:
			sites[i].unnamed = err
		case !slices.Contains(sites[i].targets, target):
			sites[i].targets = append(sites[i].targets, target)
		}
	}
	return sites
}

func siteOf(call policy.Invocation, environ host.Env, payload hook.Payload) site {
	if !call.Certain {
		return site{err: errors.New("its folder is only known when the command runs")}
	}
	dir := call.Dir
	if _, err := os.Stat(dir); err != nil && payload.Event != hook.PreToolUse {
		dir = payload.Dir // the payload's folder was already the one after the cd
	}
	p, err := project.FindLinked(dir)
	if err != nil {
		return site{dir: dir, err: err}
	}
	s := site{dir: p.Dir}
	_, s.loadsVariables = call.Env.Set["*"]
	if s.environ, s.err = changed(environ, call.Env); s.err == nil {
		s.otherHost, s.err = checkHost(environ, s.environ, p.Dir, payload.Input.Command)
	}
	return s
}

// signInVariables decide where lua-cli goes, and as whom. No other change of the
// command's is taken over, so that it cannot choose what these hooks run.
var signInVariables = []string{
	secret.APIKeyVariable, "LUA_API_URL", "LUA_AUTH_URL", "LUA_FIREBASE_WEB_API_KEY",
	"DOTENV_CONFIG_PATH", "DOTENV_CONFIG_OVERRIDE", "HOME", "USERPROFILE",
}

// changed returns the hook's environment with the sign-in that a call will have.
func changed(environ host.Env, env shell.Env) ([]string, error) {
	// The records stay where they are, whatever HOME becomes.
	stateHome := filepath.Dir(environ.StateDir())
	result := append(slices.Clone(environ), "XDG_STATE_HOME="+stateHome)
	for _, name := range signInVariables {
		word, set := env.Set[name]
		value, known := word.Literal()
		isHome := name == "HOME" || name == "USERPROFILE" // without it, Node.js asks the system
		switch {
		case set && known:
			result = append(result, name+"="+value)
		case set && name != secret.APIKeyVariable: // any key that may read the agent sees the same
			return nil, fmt.Errorf("%s is only known when the command runs", name)
		case !set && !isHome && (env.Cleared || slices.Contains(env.Unset, name)):
			result = slices.DeleteFunc(result, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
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
	bringsKey := chosen.Key != "" && strings.Contains(command, string(chosen.Key)) && strings.Contains(command, chosen.Endpoints.API)
	if !bringsKey && chosen.Source != credential.FromSession {
		return "", errors.New("the command points lua-cli at another host than usual, and will send it your sign-in")
	}
	return chosen.Endpoints.API, nil
}

func targetOf(call luacli.Call) (deploy.Target, error) {
	named := call.Target()
	name, knownName := named.Name.Literal()
	version, knownVersion := named.Version.Literal()
	t := deploy.Target{Kind: project.Kind(named.Kind), Name: name, Version: version}
	switch {
	case call.Row.Class != luacli.Gated:
		return t, errNoVersions
	case call.Row.Verb == "mcp activate":
		t.Kind = project.MCP
	case call.Row.Verb == "workflows activate" && named.Version.Is(""):
		t.Version = deploy.Enabled
	case t.Kind == project.Agent:
		t.Kind = deploy.AgentVersion
	case t.Kind == deploy.Persona:
		t.Name = ""
	case t.Kind == deploy.All, t.Kind == "": // without a kind, a menu offers any of them
		return deploy.Target{Kind: deploy.All}, nil
	case !slices.Contains(deploy.Kinds(), t.Kind):
		return t, errNoVersions
	}
	if !knownName || !knownVersion {
		return t, errAtRunTime
	}
	return t, nil
}
