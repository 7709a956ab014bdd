package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project/nearby"
	"lua-agent-builder/lib/secret/dotenv"
)

// StartVariable names the folder that the client was started in.
const StartVariable = "CLAUDE_PROJECT_DIR"

// Known returns every secret within reach of dir, in use or not. Lua's own are
// those in the environment, in lua-cli's store and in the env files nearby. Where
// Lua is in use, other services' secrets in those places count too. A file that
// cannot be read is skipped.
func Known(env host.Env, dir string) []Value {
	known := signIns(env)
	projects := projectsNear(env, dir)
	inUse := len(known)+len(projects) > 0
	for _, path := range envFilesNear(env, dir, projects) {
		for _, value := range Credentials(path) {
			known = append(known, Of(value))
		}
		if inUse {
			known = append(known, othersInFile(path)...)
		}
	}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); inUse {
			known = append(known, otherIn(name, value))
		}
	}
	slices.Sort(known)
	return withoutEmpty(slices.Compact(known))
}

// LuaInUse reports whether the user is signed in to Lua, or has a project near dir.
func LuaInUse(env host.Env, dir string) bool {
	return len(signIns(env)) > 0 || len(projectsNear(env, dir)) > 0
}

// signIns returns the credentials in the environment and in lua-cli's store.
func signIns(env host.Env) []Value {
	store := StoreOf(env)
	values := []Value{Of(env.Get(APIKeyVariable)), Of(env.Get(DeviceVariable)), StoredKey(store)}
	for _, path := range store.SessionFiles() {
		values = append(values, readJSON(path, "refreshToken")...)
	}
	return withoutEmpty(append(values, readJSON(store.Tokens, "providers.@values.#.token")...))
}

func withoutEmpty(values []Value) []Value {
	return slices.DeleteFunc(values, func(v Value) bool { return v == "" })
}

func projectsNear(env host.Env, dir string) []string {
	projects := nearby.Projects(dir)
	if started := env.Get(StartVariable); started != dir {
		projects = append(projects, nearby.Projects(started)...)
	}
	return projects
}

// envFilesNear lists the env files of dir, of the folder that the client was
// started in and of the projects, and each .env above dir.
func envFilesNear(env host.Env, dir string, projects []string) []string {
	folders := append([]string{dir, env.Get(StartVariable)}, projects...)
	for _, project := range projects {
		folders = append(folders, filepath.Join(project, ".lua"))
	}
	slices.Sort(folders)
	paths := []string{dotenv.Path(dir, env)}
	for _, folder := range slices.Compact(folders) {
		paths = append(paths, envFilesIn(folder)...)
	}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		paths = append(paths, filepath.Join(filepath.Dir(at), ".env"))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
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

// readJSON returns the strings at a place in a file, as far as it can be decoded.
func readJSON(path, place string) (values []Value) {
	text, _ := ReadFile(path)
	for _, value := range gjson.Get(text, place).Array() {
		values = append(values, Value(value.Str))
	}
	return values
}
