package secret

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret/dotenv"
)

// Known returns every credential value within reach of dir, in use or not: those
// in the environment, in lua-cli's store, in the env files of dir and of the
// folder that Claude Code was started in, and in each .env above dir, one of which
// is the project's. A file that cannot be read is skipped.
func Known(env host.Env, dir string) []Value {
	store := StoreOf(env)
	known := []Value{Of(env.Get(APIKeyVariable)), Of(env.Get(DeviceVariable)), StoredKey(store)}

	for _, path := range store.SessionFiles() {
		known = append(known, readJSON[session](path).RefreshToken)
	}
	for _, provider := range readJSON[tokenStore](store.Tokens).Providers {
		known = append(known, provider.Token)
	}

	envFiles := append(envFilesIn(dir), dotenv.Path(dir, env))
	if started := env.Get("CLAUDE_PROJECT_DIR"); started != dir {
		envFiles = append(envFiles, envFilesIn(started)...)
	}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		envFiles = append(envFiles, filepath.Join(filepath.Dir(at), ".env"))
	}
	slices.Sort(envFiles)
	for _, path := range slices.Compact(envFiles) {
		for _, value := range Credentials(path) {
			known = append(known, Of(value))
		}
	}

	slices.Sort(known)
	return slices.DeleteFunc(slices.Compact(known), func(s Value) bool { return s == "" })
}

type session struct {
	RefreshToken Value `json:"refreshToken"`
}

// tokenStore is auth.json, where lua-cli keeps its tokens for Git hosts.
type tokenStore struct {
	Providers map[string]struct {
		Token Value `json:"token"`
	} `json:"providers"`
}

func envFilesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if IsEnvName(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// readJSON returns as much of a file as can be decoded.
func readJSON[T any](path string) T {
	var value T
	text, _ := ReadFile(path)
	_ = json.Unmarshal([]byte(text), &value)
	return value
}
