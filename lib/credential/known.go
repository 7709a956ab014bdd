package credential

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"lua-agent-builder/lib/credential/dotenv"
	"lua-agent-builder/lib/credential/secretfile"
)

// Known returns every credential value within reach of dir, in use or not: those
// in the environment, in lua-cli's store, and in the env files of dir and of the
// folder that Claude Code was started in. A file that cannot be read is skipped.
func Known(environ []string, dir string) []Secret {
	env := environmentOf(environ)
	store := secretfile.StoreOf(env.get)
	known := []Secret{trim(env[secretfile.APIKeyVariable]), trim(env[secretfile.DeviceVariable]), storedKey(store)}

	for _, path := range store.SessionFiles() {
		known = append(known, readJSON[Session](path).RefreshToken)
	}
	for _, provider := range readJSON[tokenStore](store.Tokens).Providers {
		known = append(known, provider.Token)
	}

	envFiles := append(envFilesIn(dir), dotenv.Path(dir, env.get))
	if started := env.get("CLAUDE_PROJECT_DIR"); started != dir {
		envFiles = append(envFiles, envFilesIn(started)...)
	}
	slices.Sort(envFiles)
	for _, path := range slices.Compact(envFiles) {
		for _, value := range secretfile.Credentials(path) {
			known = append(known, trim(value))
		}
	}

	slices.Sort(known)
	return slices.DeleteFunc(slices.Compact(known), func(s Secret) bool { return s == "" })
}

// tokenStore is auth.json, where lua-cli keeps its tokens for Git hosts.
type tokenStore struct {
	Providers map[string]struct {
		Token Secret `json:"token"`
	} `json:"providers"`
}

func envFilesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if secretfile.IsEnvName(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// readJSON returns as much of a file as can be decoded.
func readJSON[T any](path string) T {
	var value T
	text, _ := secretfile.Read(path)
	_ = json.Unmarshal([]byte(text), &value)
	return value
}
