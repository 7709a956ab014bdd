// Package check finds the faults in an agent's code that lua-cli lets through. Its compile checks no types, and reads
// the source without running it, so it silently leaves out what it cannot follow.
//
// The project's own TypeScript compiler gives the type errors and a syntax tree, while lua-cli compiles beside it.
// Each rule then looks at the tree, and a few compare it with the manifest, which says what would really ship. A rule
// reports only what it can see: a value that is computed at run time gives no finding.
package check

import (
	"context"
	"errors"
	"sync"
	"time"

	"lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
)

// catalogueWait is how long the platform has to list its models, or until the compile ends if that is later. So one
// that does not answer hardly holds up the check.
const catalogueWait = 3 * time.Second

// entryFiles are where lua-cli looks for the agent, in its order.
var entryFiles = []string{"index.ts", "src/index.ts", "agent.ts", "src/agent.ts", "main.ts", "src/main.ts"}

// untypedFiles ship, though no tsconfig.json covers them.
var untypedFiles = []string{"src/apps/**/*", "src/workflows/*.js"}

func sourceRequest() typescript.Request {
	return typescript.Request{Entries: entryFiles, Untyped: untypedFiles, Globals: sdkGlobals}
}

// Run checks the project in dir, and compiles it meanwhile.
func Run(ctx context.Context, env host.Env, dir string) (Report, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending := Start(ctx, env, dir)
	go func() {
		if pending.reading.Wait(); pending.err != nil {
			cancel()
		}
	}()
	return pending.Finish(compile(ctx, env, dir))
}

// A Compile is the outcome of `lua compile`.
type Compile struct {
	Manifest project.Manifest
	// Output is what it printed on standard error.
	Output string
	// Err is why there is no manifest.
	Err error
}

func compile(ctx context.Context, env host.Env, dir string) Compile {
	lua, unlock, err := luaexec.Runner{Environ: env, Dir: dir}.LockBuild(ctx)
	if err != nil {
		return Compile{Err: err}
	}
	defer unlock()
	out, err := lua.Run(ctx, luaexec.Compile())
	if err != nil {
		return Compile{Output: out.Stderr, Err: err}
	}
	manifest, err := project.LoadManifest(dir)
	return Compile{manifest, out.Stderr, err}
}

// A Pending check reads the source in the background, while its caller compiles.
type Pending struct {
	reading sync.WaitGroup
	// compiled is closed when the compile has ended.
	compiled chan struct{}
	pass     *pass
	err      error
}

// Start begins to check the project in dir.
func Start(ctx context.Context, env host.Env, dir string) *Pending {
	p := &Pending{compiled: make(chan struct{})}
	p.reading.Go(func() {
		program, err := typescript.Load(ctx, env, dir, sourceRequest())
		if p.err = err; err != nil {
			return
		}
		p.pass = newPass(dir, program, redact.New(env, dir))
		if len(p.pass.modelCodes()) > 0 {
			p.pass.catalogue, p.pass.catalogueErr = p.fetchCatalogue(ctx, env, dir)
		}
	})
	return p
}

// Finish applies the rules. An error means that the source could not be read, so nothing is known.
func (p *Pending) Finish(c Compile) (Report, error) {
	close(p.compiled)
	if p.reading.Wait(); p.err != nil {
		return Report{}, p.err
	}
	p.pass.compile = c
	return p.pass.run(), nil
}

func (p *Pending) fetchCatalogue(ctx context.Context, env host.Env, dir string) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(catalogueWait, func() {
		select {
		case <-p.compiled:
			cancel()
		case <-ctx.Done():
		}
	}).Stop()
	linked, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	client, err := platform.New(env, dir).Connect(ctx)
	if err != nil {
		return nil, err
	}
	codes, err := client.Models(ctx, linked.AgentID)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the platform did not answer in time")
	} else if err == nil && len(codes) == 0 {
		err = errors.New("the platform listed no models")
	}
	return codes, err
}
