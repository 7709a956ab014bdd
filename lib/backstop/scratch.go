package backstop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/release"
)

// inSandbox reports whether a command runs in Claude Code's OS sandbox, where the
// state folder is read-only though the hooks can write it.
func inSandbox(env host.Env) bool { return env.Get("SANDBOX_RUNTIME") != "" }

func scratchIn(temp string) string {
	return filepath.Join(temp, release.Name+"-"+strconv.Itoa(os.Getuid()))
}

func tempOf(env host.Env) string { return cmp.Or(env.Get("TMPDIR"), os.TempDir()) }

// makeScratch returns the folder that stands in for a state folder that cannot be written.
func makeScratch(env host.Env) (string, error) {
	folder := scratchIn(tempOf(env))
	if err := host.MakeDir(folder, host.Private); err != nil {
		return "", err
	}
	// Every Node.js program will load a file from it.
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isOwn(info) {
		return "", fmt.Errorf("%s is not a folder of your own", folder)
	}
	return folder, nil
}

// scratchFolders lists where makeScratch may have led a command. The sandbox gives it
// another TMPDIR than a hook has: claude-UID in the client's own (2.1.358).
func scratchFolders(env host.Env) []string {
	folders := []string{scratchIn(tempOf(env))}
	for _, base := range [...]string{env.Get("CLAUDE_CODE_TMPDIR"), tempOf(env), "/tmp"} {
		folders = append(folders, scratchIn(filepath.Join(base, "claude-"+strconv.Itoa(os.Getuid()))))
	}
	return folders
}
