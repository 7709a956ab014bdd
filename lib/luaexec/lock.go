package luaexec

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lua-agent-builder/lib/project"
)

// longestWait is how long a caller without a deadline waits for a lock.
const longestWait = 5 * time.Minute

// ErrBusy reports a lock that another command held for the whole wait.
var ErrBusy = errors.New("another chat, test or release is still using this project's")

// A resource is something that two lua-cli calls cannot use at once.
type resource uint8

const (
	// build is dist-v2 and lua.skill.yaml, which each compile rewrites.
	build resource = 1 << iota
	// sandbox is the agent's one sandbox, whose code each chat there replaces.
	sandbox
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

func (r Runner) lock(ctx context.Context, wanted resource) (Runner, func(), error) {
	if wanted&^r.locked == 0 {
		return r, func() {}, nil
	}
	key, err := filepath.EvalSymlinks(r.Dir)
	if err != nil {
		return r, nil, err
	}
	name := "build"
	if wanted == sandbox {
		name = "sandbox"
		if p, err := project.Load(r.Dir); err == nil && p.AgentID != "" {
			key = p.AgentID // two checkouts of one agent share its sandbox
		}
	}
	wait := longestWait
	if deadline, ok := ctx.Deadline(); ok {
		wait = time.Until(deadline) / 2 // the other half is for the work
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	folder := filepath.Join(r.Environ.StateDir(), "locks")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return r, nil, err
	}
	file := flock.New(filepath.Join(folder, fmt.Sprintf("%x-%s.lock", sha256.Sum256([]byte(key)), name)))
	if _, err := file.TryLockContext(waiting, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return r, nil, fmt.Errorf("%w %s. Nothing was sent. Repeat the command", ErrBusy, name)
	} else if err != nil {
		return r, nil, err
	}
	r.locked |= wanted
	return r, func() { file.Close() }, nil
}
