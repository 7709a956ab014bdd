package dotenv

import (
	"cmp"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/state"
)

// Path returns the file that lua-cli loads when it runs in dir.
func Path(dir string, getenv func(string) string) string {
	path := cmp.Or(getenv("DOTENV_CONFIG_PATH"), ".env")
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		return filepath.Join(state.Home(getenv), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
