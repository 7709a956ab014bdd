package helper

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

func TestAnotherProjectIsApprovedOnlyInsideTheSessionsRepository(t *testing.T) {
	need.Unix(t)
	root := t.TempDir()
	err := errors.Join(
		os.MkdirAll(root+"/repo/.git", 0o700), os.MkdirAll(root+"/repo/shop", 0o700), os.MkdirAll(root+"/plugin/bin", 0o700),
		os.WriteFile(root+"/plugin/bin/lua-builder", nil, 0o700), os.Symlink(root, root+"/repo/shop/out"),
	)
	if err != nil {
		t.Fatal(err)
	}
	for arguments, want := range map[string]toolcall.Decision{
		"-C ../desk deploy prepare":            toolcall.Allow,
		"--json --project=.. doctor":           toolcall.Allow,
		"qa -C" + root + "/repo/desk status":   toolcall.Allow,
		"chat -m hi --project .":               toolcall.Allow,
		"-C ../.. doctor":                      toolcall.NoOpinion,
		"doctor -C=out":                        toolcall.NoOpinion,
		"-C . doctor --project /":              toolcall.NoOpinion,
		"chat -m -C -C /":                      toolcall.NoOpinion,
		"doctor -hC /":                         toolcall.NoOpinion,
		"-C ../.git doctor":                    toolcall.NoOpinion,
		"-C .claude doctor":                    toolcall.NoOpinion,
		`-C "$(pwd)" doctor`:                   toolcall.NoOpinion,
		"-C . run --code 1":                    toolcall.NoOpinion,
		"-C . setup codex":                     toolcall.Ask,
		"-C doctor permissions merge":          toolcall.Ask,
		`-C "$(pwd)" permissions merge`:        toolcall.Ask,
		"--project ../desk qa cleanup --apply": toolcall.Ask,
	} {
		call := toolcall.Call{
			Command: filepath.Join(root, "plugin/bin/lua-builder") + " " + arguments,
			Dir:     root + "/repo/shop", ProjectDir: root + "/repo/shop", PluginDir: root + "/plugin",
		}
		if got := policy.Judge(policy.Request{Call: call}, Set{Files: &files.Set{}}); got.Decision != want {
			t.Errorf("%s: %v, want %v: %s", arguments, got.Decision, want, got.Reason())
		}
	}
}
