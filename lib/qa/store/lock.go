package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lua-agent-builder/lib/qa/fault"
)

const (
	lockPoll = 10 * time.Millisecond
	// lockWait is far longer than any holder of a run's short locks needs.
	lockWait = 20 * time.Second
)

// Lock takes the run's lock of this name. The locks are the operating
// system's, so they end with their process and never go stale.
func (r *Run) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return lock(ctx, filepath.Join(r.home, "qa", r.ID, name+".lock"), lockWait,
		fault.New(fault.Busy, "another command of this run is still working on %s", name).Try("Wait for it, then repeat this one."))
}

// LockBuild takes the project's lock on dist-v2, which every local test and compile rebuilds.
func LockBuild(ctx context.Context, project, stateDir string, wait time.Duration) (unlock func(), err error) {
	return lockProject(ctx, project, stateDir, "build", wait)
}

// LockSandbox takes the project's lock on the sandbox, whose code every chat there replaces.
func LockSandbox(ctx context.Context, project, stateDir string, wait time.Duration) (unlock func(), err error) {
	return lockProject(ctx, project, stateDir, "sandbox", wait)
}

func lockProject(ctx context.Context, project, stateDir, name string, wait time.Duration) (func(), error) {
	folder, err := filepath.EvalSymlinks(project)
	if err != nil {
		return nil, err
	}
	return lock(ctx, filepath.Join(stateDir, "qa", fmt.Sprintf("%x-%s.lock", sha256.Sum256([]byte(folder)), name)), wait,
		fault.New(fault.SandboxBusy, "another chat or test is still using this project's %s", name).Try("Nothing was sent. Repeat the command."))
}

func lock(ctx context.Context, path string, wait time.Duration, busy error) (func(), error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	file := flock.New(path)
	if _, err := file.TryLockContext(waiting, lockPoll); errors.Is(err, context.DeadlineExceeded) {
		return nil, busy
	} else if err != nil {
		return nil, err
	}
	return func() { file.Close() }, nil
}
