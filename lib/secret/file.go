package secret

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret/dotenv"
)

// A Kind is a kind of credential file.
type Kind int

// The kinds.
const (
	None        Kind = iota // no credential file
	APIKey                  // ~/.lua-cli/credentials
	Session                 // ~/.lua-cli/sessions/*
	Tokens                  // ~/.lua-cli/auth.json
	Device                  // .env.device*, or a file that assigns LUA_DEVICE_CREDENTIAL
	EnvFile                 // a file like .env that assigns LUA_API_KEY
	WebhookKeys             // .lua/webhook-keys.env, or a file that assigns LUA_WEBHOOK_KEY_*
)

// String names the kind in words that complete "PATH is ...".
func (k Kind) String() string {
	return [...]string{
		None:        "no credential file",
		APIKey:      "lua-cli's stored API key",
		Session:     "lua-cli's sign-in session",
		Tokens:      "lua-cli's store of access tokens",
		Device:      "a device credential file",
		EnvFile:     "an env file that holds LUA_API_KEY",
		WebhookKeys: "a file of webhook keys",
	}[k]
}

const (
	folderName   = ".lua-cli"
	keyName      = "credentials"
	tokensName   = "auth.json"
	sessionsName = "sessions"
)

// A Store is the place of each of lua-cli's own credential files.
type Store struct{ Folder, APIKey, Tokens, Sessions string }

// StoreOf returns the user's store. Without a home folder, its paths are empty.
func StoreOf(env host.Env) Store {
	home := env.Home()
	if home == "" {
		return Store{}
	}
	in := func(name string) string { return filepath.Join(home, folderName, name) }
	return Store{Folder: in(""), APIKey: in(keyName), Tokens: in(tokensName), Sessions: in(sessionsName)}
}

// SessionFiles lists the stored sessions, one for each platform signed in to.
func (s Store) SessionFiles() []string {
	entries, _ := os.ReadDir(s.Sessions) // no folder, no sessions
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(s.Sessions, entry.Name())
	}
	return paths
}

// KindOf returns the kind of credential file at path, which is relative to dir
// unless it is absolute. It expands neither ~ nor patterns.
//
// A file is known by its name, in any letter case and at every step of a chain
// of links, even before it exists; by being the same file as one of lua-cli's;
// or, if it is like .env or has other names, by what it assigns.
func KindOf(path, dir string, env host.Env) Kind {
	for _, reading := range readingsOf(path, dir) {
		if kind := kindAt(reading, dir, env); kind != None {
			return kind
		}
	}
	return None
}

func kindAt(path, dir string, env host.Env) Kind {
	names := namesOf(path)
	for _, name := range names {
		if kind := byName(name); kind != None {
			return kind
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return None
	}
	if kind := StoreOf(env).byIdentity(info); kind != None {
		return kind
	}
	envLike, inUse := false, isFile(info, dotenv.Path(dir, env))
	for _, name := range names {
		if base := filepath.Base(name); IsEnvName(base) {
			envLike, inUse = true, inUse || !isSample(base)
		}
	}
	if envLike || inUse || mayHaveOtherNames(info) {
		return byContent(path, inUse)
	}
	return None
}

// IsFolder reports whether path is lua-cli's credential folder, or the folder
// of sessions in it: searching, copying or archiving either reads credentials.
func IsFolder(path, dir string, env host.Env) bool {
	return slices.ContainsFunc(readingsOf(path, dir), func(reading string) bool { return isFolderAt(reading, env) })
}

func isFolderAt(path string, env host.Env) bool {
	if slices.ContainsFunc(namesOf(path), func(name string) bool {
		rest, ok := inStore(name)
		return ok && (rest == "" || rest == sessionsName)
	}) {
		return true
	}
	info, err := os.Stat(path)
	store := StoreOf(env)
	return err == nil && info.IsDir() && (isFile(info, store.Folder) || isFile(info, store.Sessions))
}

// readingsOf returns what a path may mean. The system takes link/.. from the
// link's target, while Node.js, and so the Read tool, drops both parts first.
func readingsOf(path, dir string) []string {
	if rest, ok := strings.CutPrefix(path, "/proc/self/cwd/"); ok { // the reader's folder, not ours
		path = "./" + rest
	}
	path = host.Under(dir, path)
	if strings.Contains(path, "..") {
		return []string{path, filepath.Clean(path)}
	}
	return []string{path}
}

// namesOf returns the path as written, and as it stands after each link. The
// last may not exist yet.
func namesOf(path string) []string {
	const maxLinks = 40 // where Linux gives up
	names := []string{filepath.Clean(path)}
	for range maxLinks {
		dir, base := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		path = filepath.Join(dir, base)
		names = append(names, path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = host.Under(dir, target)
	}
	return names
}

// inStore returns what follows .lua-cli in a clean path, in lower case.
func inStore(path string) (rest string, ok bool) {
	const marker = "/" + folderName + "/"
	path = "/" + strings.ToLower(filepath.ToSlash(path)) + "/"
	at := strings.LastIndex(path, marker)
	if at < 0 {
		return "", false
	}
	return strings.TrimSuffix(path[at+len(marker):], "/"), true
}

// byName goes by prefixes, which take in backups such as credentials.bak.
func byName(path string) Kind {
	rest, _ := inStore(path)
	switch {
	case strings.HasPrefix(rest, keyName):
		return APIKey
	case strings.HasPrefix(rest, tokensName):
		return Tokens
	case strings.HasPrefix(rest, sessionsName+"/"):
		return Session
	case strings.HasPrefix(strings.ToLower(filepath.Base(path)), ".env.device"):
		return Device
	case strings.HasSuffix(strings.ToLower(filepath.ToSlash(path)), "/.lua/webhook-keys.env"):
		return WebhookKeys
	}
	return None
}

func (s Store) byIdentity(info fs.FileInfo) Kind {
	switch {
	case isFile(info, s.APIKey):
		return APIKey
	case isFile(info, s.Tokens):
		return Tokens
	case slices.ContainsFunc(s.SessionFiles(), func(path string) bool { return isFile(info, path) }):
		return Session
	}
	return None
}

func isFile(info fs.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}
