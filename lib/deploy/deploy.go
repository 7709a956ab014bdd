// Package deploy prepares, previews, verifies and undoes a release, and never
// performs one: it ends with a command line, which goes through the gate.
//
// A [Target] is what such a line names. Resolving it against production gives a
// [Release]: what is live now, and what would be. The platform says neither what
// was live before nor what code a version has. So releases and builds are noted in
// the agent's record, in the state folder, and an agent version's message is
// stamped with what another machine needs. What none of these proves is unknown.
package deploy

import (
	"context"
	"fmt"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
)

// The codes of this package's refusals.
const (
	NoTarget    fault.Code = "NO_TARGET"   // the project has no such primitive, or several
	Uncommitted fault.Code = "UNCOMMITTED" // no commit has the code
	Drift       fault.Code = "DRIFT"       // production has work that the project lacks
	NotReady    fault.Code = "NOT_READY"   // a check before the release failed
	NotStaged   fault.Code = "NOT_STAGED"  // lua-cli ended without pushing
	OtherWork   fault.Code = "OTHER_WORK"  // a promote would ship something that it must not
	OldCLI      fault.Code = "OLD_LUA_CLI" // the kind needs a later lua-cli
	NoWayBack   fault.Code = "NO_ROLLBACK" // no earlier version is known
)

// An Agent is a project together with its agent on the platform, for one command.
type Agent struct {
	// Progress, if set, is told of each slow step.
	Progress func(step string)

	project   project.Project
	environ   host.Env
	connector *platform.Connector
	client    *platform.Client
	// lua is the runner, but for tests.
	lua    luaCLI
	runner *luaexec.Runner
	record *record
	redact func(string) string
	// settle is how long the platform is given to show a release, or to log an error.
	settle time.Duration

	// What has been found out so far.
	snapshots   map[int]platform.Snapshot
	cli         string
	hasCompiled bool
}

type luaCLI interface {
	Run(context.Context, luaexec.Call) (luaexec.Output, error)
	Chat(context.Context, luaexec.Thread, string) (luaexec.Reply, error)
	CompileCopy(ctx context.Context, files map[string][]byte, read func(dir string) error) error
}

// Open signs in for the project at or above dir, under an environment of NAME=VALUE entries.
func Open(ctx context.Context, environ host.Env, dir string) (*Agent, error) {
	p, err := project.Chosen(dir)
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
	runner := &luaexec.Runner{Environ: environ, Dir: p.Dir}
	return &Agent{
		project:   p,
		environ:   environ,
		connector: connector,
		client:    client,
		lua:       runner,
		runner:    runner,
		record:    openRecord(environ.StateDir(), signIn.Endpoints.API, p.AgentID),
		redact:    redact.New(environ, p.Dir).In(redact.Platform).Text,
		settle:    time.Second,
		snapshots: map[int]platform.Snapshot{},
	}, nil
}

// lock waits for any other command that compiles or stages for this agent, and then takes in what that has noted.
func (a *Agent) lock(ctx context.Context) (unlock func(), err error) {
	free := *a.runner
	holder, release, err := free.LockRelease(ctx)
	if err != nil {
		return nil, err
	}
	*a.runner = holder
	a.record.load()
	return func() { *a.runner = free; release() }, nil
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

func (a *Agent) identity(p production) Identity {
	return Identity{a.project.AgentID, p.settings.Value.Name}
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
