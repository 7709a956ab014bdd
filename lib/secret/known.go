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
	"lua-agent-builder/lib/text"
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
		text, _ := readEnv(path)
		isReal := !isSample(filepath.Base(path))
		for _, value := range credentialsIn(text, isReal) {
			if !isForTests(path) || !IsFixture(value) {
				known = append(known, Of(value))
			}
		}
		if inUse && isReal {
			known = append(known, othersIn(text)...)
		}
	}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); inUse {
			known = append(known, heldBy(name, value)...)
		}
	}
	slices.Sort(known)
	return withoutEmpty(slices.Compact(known))
}

// isForTests is true of .env.test and fixtures/.env, whose made-up keys are in the tests' source too.
func isForTests(path string) bool {
	folderAndName := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
	return text.ContainsAny(folderAndName, "test/", "tests/", "fixtures/", ".test")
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
// started in, of the projects and their upper folders, and each .env above dir.
func envFilesNear(env host.Env, dir string, projects []string) []string {
	paths, listed := []string{dotenv.Path(dir, env)}, map[string]bool{}
	list := func(folder string) (subfolders []string) {
		if listed[folder] {
			return nil
		}
		files, subfolders := envFilesIn(folder)
		paths, listed[folder] = append(paths, files...), true
		return subfolders
	}
	var below []string
	for _, project := range projects {
		below = append(below, list(project)...)
		list(filepath.Join(project, ".lua"))
	}
	list(dir)
	list(env.Get(StartVariable))
	// This runs with every call, so two levels of a large project are not all listed.
	const mostListed = 32
	for i, firstLevel := 0, len(below); i < min(len(below), mostListed); i++ {
		if subfolders := list(below[i]); i < firstLevel {
			below = append(below, subfolders...)
		}
	}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		paths = append(paths, filepath.Join(filepath.Dir(at), ".env"))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func envFilesIn(dir string) (paths, subfolders []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && nearby.IsSearched(name):
			subfolders = append(subfolders, filepath.Join(dir, name))
		case IsEnvName(name):
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, subfolders
}

// readJSON returns the strings at a place in a file, as far as it can be decoded.
func readJSON(path, place string) (values []Value) {
	text, _ := ReadFile(path)
	for _, value := range gjson.Get(text, place).Array() {
		values = append(values, Value(value.Str))
	}
	return values
}
