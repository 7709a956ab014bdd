package dotenv

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/host"
)

// Path returns the file that lua-cli loads when it runs in dir.
func Path(dir string, env host.Env) string {
	path := cmp.Or(env.Get("DOTENV_CONFIG_PATH"), ".env")
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		return filepath.Join(env.Home(), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
