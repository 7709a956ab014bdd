package memory

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/qa/store"
)

const (
	watchPoll = time.Second
	// A restore that fails is tried again this often, for this long.
	retryGap, retryFor = time.Minute, 24 * time.Hour
)

// Watch restores memory when the run's lease ends, or when ctx does, as at a
// shutdown. It returns as soon as there is nothing left to restore.
func (s Switch) Watch(ctx context.Context) error {
	for {
		state, err := s.Run.State()
		if err != nil || len(state.Memory.Restore) == 0 {
			return err
		}
		pause := watchPoll
		if late := time.Since(state.Memory.Until); late >= 0 {
			if err := s.Restore(ctx); err == nil || late > retryFor {
				return err
			}
			pause = retryGap
		}
		select {
		case <-ctx.Done():
			return s.Restore(ctx)
		case <-time.After(pause):
		}
	}
}

// Detach starts a command that outlives this process and its process group.
func Detach(cmd *exec.Cmd) error {
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// RestoreDue restores memory for each run whose lease ends by the given time, or for
// every run if that is zero. It returns how many it restored.
func RestoreDue(ctx context.Context, runs []*store.Run, environ host.Env, by time.Time) (restored int, failures error) {
	for _, run := range runs {
		state, err := run.State()
		if err != nil || len(state.Memory.Restore) == 0 || !by.IsZero() && state.Memory.Until.After(by) {
			continue // a state that cannot be read is reported by the commands of its own run
		}
		if err := (Switch{run, environ}).Restore(ctx); err != nil {
			failures = errors.Join(failures, err)
		} else {
			restored++
		}
	}
	return restored, failures
}
