package luaexec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/secret"
)

// runScrubbed makes a call that uploads lua-cli's environment and the .env of
// its folder. So it runs in a copy of the project that has no .env, and an API
// key reaches it through the credentials file of a private home.
func (r Runner) runScrubbed(ctx context.Context, call Call, signIn credential.Credential) (Output, error) {
	before, err := r.registered(ctx)
	if err != nil {
		return Output{}, err
	}
	scratch, remove, err := newScratch(ctx)
	if err != nil {
		return Output{}, err
	}
	defer remove()

	dir, err := copyProject(r.Dir, scratch)
	if err == nil {
		err = r.linkAttachments(call.attachments, dir)
	}
	if err != nil {
		return Output{}, fmt.Errorf("copying the project for a sandbox chat: %w", err)
	}
	environ := environFor(uploaded, r.Environ, signIn)
	// A session stays in the real home, where lua-cli locks and renews it.
	if signIn.Source != credential.FromSession {
		home := filepath.Join(scratch, "home")
		if err := r.makeHome(home, signIn); err != nil {
			return Output{}, err
		}
		environ = append(environ, "HOME="+home, "USERPROFILE="+home)
	}
	out, err := r.start(ctx, call, dir, environ)
	return out, errors.Join(err, keepNewIDs(before, dir))
}

// registered loads the project once its skills have ids. A chat would assign
// them too, but only after it has left those skills out of the sandbox.
func (r Runner) registered(ctx context.Context) (project.Project, error) {
	p, err := project.Load(r.Dir)
	if err != nil || !slices.ContainsFunc(p.OfKind(project.Skill),
		func(skill project.Primitive) bool { return skill.ID == "" }) {
		return p, err
	}
	if _, err := r.Run(ctx, register()); err != nil && CodeOf(err) != ExitFailed {
		return p, err
	}
	return project.Load(r.Dir)
}

// makeHome makes a home that signs in with an API key. It links the user's dot files,
// through which version managers find Node.js.
func (r Runner) makeHome(home string, signIn credential.Credential) error {
	store := secret.StoreOf(host.Env{"HOME=" + home})
	if err := os.MkdirAll(store.Folder, 0o700); err != nil {
		return err
	}
	userHome := r.Environ.Home()
	// A fresh record keeps lua-cli from asking npm for its latest version on every chat.
	checked := fmt.Appendf(nil, `{"latestVersion":"0.0.0","checkedAt":%d}`, time.Now().UnixMilli())
	// A key that is already in a file is not copied, so a kill cannot leave it behind.
	var err error
	if signIn.Source == credential.FromFile {
		err = os.Symlink(secret.StoreOf(r.Environ).APIKey, store.APIKey)
	} else {
		err = os.WriteFile(store.APIKey, []byte(signIn.Key), 0o600)
	}
	return errors.Join(
		err,
		os.WriteFile(filepath.Join(store.Folder, "version-check.json"), checked, 0o600),
		linkMissing(userHome, home, func(name string) bool {
			return strings.HasPrefix(name, ".") && !strings.EqualFold(name, filepath.Base(store.Folder))
		}),
	)
}

// keepNewIDs brings lua.skill.yaml back from the copy if the chat registered a
// primitive, unless the project's own has changed in the meantime.
func keepNewIDs(before project.Project, copied string) error {
	after, err := project.Load(copied)
	sameID := func(a, b project.Primitive) bool { return a.ID == b.ID }
	if err != nil || slices.EqualFunc(before.Primitives, after.Primitives, sameID) {
		return nil // a call that was stopped may have left half a file
	}
	if now, err := project.Load(before.Dir); err != nil || !slices.Equal(now.Primitives, before.Primitives) {
		return err
	}
	path, err := project.Writable(before.Dir, project.ConfigFile)
	if err != nil {
		return err
	}
	config, err := os.ReadFile(filepath.Join(copied, project.ConfigFile))
	if err != nil {
		return err
	}
	return host.WriteFile(path, config, host.Shared)
}
