package qa

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"lua-agent-builder/lib/qa/store"
)

const (
	watchPoll = time.Second
	// A restore that fails is tried again this often, for this long.
	retryGap, retryFor = time.Minute, 24 * time.Hour
)

// WatchMemory restores memory when the run's lease ends, or when ctx does, as at a
// shutdown. It returns as soon as there is nothing left to restore.
func (r *Run) WatchMemory(ctx context.Context) error {
	for {
		state, err := r.State()
		if err != nil || len(state.Memory.Restore) == 0 {
			return err
		}
		pause := watchPoll
		if late := time.Since(state.Memory.Until); late >= 0 {
			if err := r.RestoreMemory(ctx); err == nil || late > retryFor {
				return err
			}
			pause = retryGap
		}
		select {
		case <-ctx.Done():
			return r.RestoreMemory(ctx)
		case <-time.After(pause):
		}
	}
}

// startWatcher starts a process for WatchMemory that outlives this one and its process group.
func (r *Run) startWatcher() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "qa", "memory", "watch", "--run-dir", r.ID)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = r.Project, r.caller.Env, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// RestoreAllMemory restores memory for each of the project's runs, and returns for how many.
// With spareLive it leaves alone a run whose lease still holds.
func (c Caller) RestoreAllMemory(ctx context.Context, spareLive bool) (restored int, failures error) {
	runs, _ := store.All(c.root(), c.Env.StateDir()) // a folder that cannot be read holds no run
	for _, run := range runs {
		state, err := run.State()
		if err != nil || len(state.Memory.Restore) == 0 || spareLive && state.Memory.Until.After(time.Now()) {
			continue // a state that cannot be read is reported by the commands of its own run
		}
		if err := (&Run{Run: run, caller: c}).RestoreMemory(ctx); err != nil {
			failures = errors.Join(failures, err)
		} else {
			restored++
		}
	}
	return restored, failures
}
