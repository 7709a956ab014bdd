package session

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The lock's times are lua-cli's own. Both programs must agree on them.
const (
	lockPoll    = 50 * time.Millisecond
	lockStale   = 30 * time.Second
	lockTimeout = 35 * time.Second
)

var errLocked = errors.New("another process has held the session's lock for 35 seconds")

// lock takes lua-cli's lock on a session file: a folder beside it, in which a
// file names the owner. A lock left by a crash is broken once it is stale.
func lock(ctx context.Context, sessionPath string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout, errLocked)
	defer cancel()
	folder := sessionPath + ".lock"
	for {
		switch unlock, err := claim(folder); {
		case err == nil:
			return unlock, nil
		case !errors.Is(err, fs.ErrExist):
			return nil, err
		}
		if info, err := os.Stat(folder); err == nil && time.Since(info.ModTime()) > lockStale {
			if err := os.RemoveAll(folder); err != nil {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

// claim makes one attempt. The error is fs.ErrExist if another has the lock.
func claim(folder string) (unlock func(), err error) {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return nil, err
	}
	ownerPath, owner := filepath.Join(folder, "owner"), rand.Text()
	if err := os.WriteFile(ownerPath, []byte(owner), 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	owned := func() bool {
		text, err := os.ReadFile(ownerPath)
		return err == nil && string(text) == owner
	}
	if !owned() {
		return nil, fs.ErrExist
	}
	return func() {
		if owned() {
			_ = os.RemoveAll(folder) // a lock that stays goes stale
		}
	}, nil
}
