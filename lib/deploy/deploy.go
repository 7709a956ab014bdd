// Package deploy prepares, previews, verifies and undoes a release, and never
// performs one: it ends with a command line, which goes through the gate.
//
// A [Target] is what such a line names. Resolving it against the platform gives
// a [Release]: what is live now, and what would be. The platform does not say
// what was live before, so each release that is planned, shown in the gate's
// dialog or seen to go live is noted in the agent's record, in the state folder.
package deploy

import (
	"context"
	"fmt"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// An Agent is a project together with its agent on the platform.
type Agent struct {
	// Progress, if set, is told of each slow step.
	Progress func(step string)

	project   project.Project
	environ   host.Env
	connector *platform.Connector
	client    *platform.Client
	lua       runner
	record    record
	// headless forbids the ping, which is a real conversation.
	headless bool
	// settle is how long the platform is given to show a release, or to log an error.
	settle time.Duration
}

// A runner is a luaexec.Runner, or a test's stand-in for lua-cli.
type runner interface {
	Run(context.Context, luaexec.Call) (luaexec.Output, error)
	Chat(context.Context, luaexec.Thread, string) (luaexec.Reply, error)
}

// Open signs in for the project at or above dir, under an environment of NAME=VALUE entries.
func Open(ctx context.Context, environ host.Env, dir string) (*Agent, error) {
	p, err := project.FindLinked(dir)
	if err != nil {
		return nil, err
	}
	connector := platform.New(environ, p.Dir)
	client, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if client.IgnoredURL != "" {
		return nil, fmt.Errorf("the project's .env points lua-cli at %s, which would be sent your sign-in. "+
			"Remove that line, or export the variable yourself if you trust the host", printable(client.IgnoredURL))
	}
	signIn, err := credential.Find(environ, p.Dir)
	if err != nil {
		return nil, err
	}
	return &Agent{
		project:   p,
		environ:   environ,
		connector: connector,
		client:    client,
		lua:       luaexec.Runner{Environ: environ, Dir: p.Dir},
		record:    recordOf(environ.StateDir(), signIn.Endpoints.API, p.AgentID),
		headless:  environ.Headless(),
		settle:    time.Second,
	}, nil
}

// An Identity names the agent in a result.
type Identity struct {
	ID string `json:"id"`
	// Name is empty if the credential may not read it.
	Name string `json:"name,omitempty"`
}

func (i Identity) String() string {
	if i.Name == "" {
		return i.ID
	}
	return printable(i.Name) + " (" + i.ID + ")"
}

// Identify asks the platform for the agent's name.
func (a *Agent) Identify(ctx context.Context) Identity {
	settings, _ := a.client.Settings(ctx, a.project.AgentID) // the id alone is enough to go on with
	return Identity{a.project.AgentID, settings.Name}
}

// run makes a call that may rewrite lua.skill.yaml, and reads the file again.
func (a *Agent) run(ctx context.Context, step string, call luaexec.Call) (luaexec.Output, error) {
	a.tell(step)
	out, err := a.lua.Run(ctx, call)
	if err != nil {
		return out, err
	}
	if a.project, err = project.Load(a.project.Dir); err != nil {
		return out, err
	}
	// A session's token may have run out during the call.
	a.client, err = a.connector.Connect(ctx)
	return out, err
}

func (a *Agent) tell(step string) {
	if a.Progress != nil {
		a.Progress(step)
	}
}
