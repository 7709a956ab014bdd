package luaexec

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

// longestWait is how long a caller without a deadline waits for a lock.
const longestWait = 5 * time.Minute

// A resource is something that two lua-cli calls cannot use at once.
type resource uint8

const (
	// build is dist-v2 and lua.skill.yaml, which each compile rewrites.
	build resource = 1 << iota
	// sandbox is the agent's one sandbox, whose code each chat there replaces.
	sandbox
	// staging is the agent's newest versions, which a release pushes and then pins.
	staging
)

// LockBuild keeps other commands from compiling the project until unlock. Each
// call takes the lock that it needs, so this is for work that spans calls or
// reads dist-v2. Make those calls through the runner that is returned.
func (r Runner) LockBuild(ctx context.Context) (holder Runner, unlock func(), err error) {
	return r.lock(ctx, build)
}

// LockSandbox is LockBuild for the agent's sandbox. To hold both, take this one first.
func (r Runner) LockSandbox(ctx context.Context) (holder Runner, unlock func(), err error) {
	return r.lock(ctx, sandbox)
}

// LockRelease is LockBuild for the agent's staged versions and the build together.
func (r Runner) LockRelease(ctx context.Context) (holder Runner, unlock func(), err error) {
	r, unlockStaging, err := r.lock(ctx, staging)
	if err != nil {
		return r, nil, err
	}
	r, unlockBuild, err := r.lock(ctx, build)
	if err != nil {
		unlockStaging()
		return r, nil, err
	}
	return r, func() { unlockBuild(); unlockStaging() }, nil
}

func (r Runner) lock(ctx context.Context, wanted resource) (Runner, func(), error) {
	if wanted&^r.locked == 0 {
		return r, func() {}, nil
	}
	key, err := host.Resolve(r.Dir)
	if err != nil {
		return r, nil, err
	}
	name := map[resource]string{build: "build", sandbox: "sandbox", staging: "staging"}[wanted]
	if wanted != build {
		if p, err := project.Load(r.Dir); err == nil && p.AgentID != "" {
			key = p.AgentID // two checkouts of one agent share these
		}
	}
	wait := longestWait
	if deadline, ok := ctx.Deadline(); ok {
		wait = time.Until(deadline) / 2 // the other half is for the work
	}
	file := fmt.Sprintf("%x-%s.lock", sha256.Sum256([]byte(key)), name)
	unlock, err := host.Lock(ctx, filepath.Join(r.Environ.StateDir(), "locks", file), wait)
	if err != nil && fault.CodeOf(err) != fault.Busy && ctx.Err() == nil {
		// Without a state folder that can be written, commands still meet in the temporary one.
		file = fmt.Sprint("lua-builder-", os.Getuid(), "-", file)
		unlock, err = host.Lock(ctx, filepath.Join(os.TempDir(), file), wait)
	}
	if fault.CodeOf(err) == fault.Busy {
		err = fault.New(Busy, "another chat, test or release is still using this project's %s", name).
			Try("Nothing was sent. Repeat the command.")
	}
	r.locked |= wanted
	return r, unlock, err
}
