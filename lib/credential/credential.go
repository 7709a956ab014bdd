// Package credential finds the user's sign-in as lua-cli does. The first match
// wins: LUA_API_KEY in the environment, LUA_API_KEY in the project's .env, the
// stored session, the stored API key.
//
// It differs from lua-cli on one point. A project is other people's files, so a
// host that only its .env names gets no credential but the key in that file.
//
// Nothing here touches the network or caches, so a new sign-in takes effect on
// the next call. Package session renews a session.
package credential

import (
	"errors"
	"io/fs"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
)

// A Source is where a credential was found, in words that follow "signed in with".
type Source string

// The sources, in the order of the search.
const (
	FromEnvironment Source = "LUA_API_KEY in the environment"
	FromDotenv      Source = "LUA_API_KEY in .env"
	FromSession     Source = "lua-cli's stored session"
	FromFile        Source = "lua-cli's stored API key"
)

// SignInHint is the next step for a user whose sign-in is missing or stale.
const SignInHint = "Run `lua auth configure` in a private terminal, outside this conversation, then try again."

// ErrSignedOut reports that no source holds a credential.
var ErrSignedOut = errors.New("not signed in to Lua")

// A Credential is a sign-in, and the hosts that it may be sent to.
type Credential struct {
	Source    Source
	Endpoints Endpoints
	// Key is the API key. It is empty for a session.
	Key secret.Value
	// Session is set if Source is FromSession.
	Session Session
	// IgnoredURL is an API or auth URL from the project's .env that may not have
	// this credential. lua-cli, run directly, would send it there.
	IgnoredURL string
}

// Find returns the credential that lua-cli would use in dir. The error is
// ErrSignedOut, or says which file is damaged; Endpoints is set even then.
func Find(env host.Env, dir string) (Credential, error) {
	trusted := endpointsOf(env)
	text, _ := secret.ReadFile(dotenv.Path(dir, env)) // lua-cli too goes on without it
	merged := withFile(env, dotenv.Parse(text))
	named := endpointsOf(merged)

	found := Credential{Endpoints: trusted, IgnoredURL: named.urlNotIn(trusted)}
	if key := merged.Get(secret.APIKeyVariable); secret.Of(key) != "" {
		if key != env.Get(secret.APIKeyVariable) {
			return Credential{Source: FromDotenv, Endpoints: named, Key: secret.Of(key)}, nil
		}
		found.Source, found.Key = FromEnvironment, secret.Of(key)
		return found, nil
	}

	// A session file names its own hosts, so .env may choose among the sessions.
	store := secret.StoreOf(env)
	for _, endpoints := range []Endpoints{named, trusted} {
		session, err := ReadSession(endpoints.sessionPath(store), endpoints)
		if err == nil {
			ignored := named.urlNotIn(endpoints)
			return Credential{Source: FromSession, Endpoints: endpoints, Session: session, IgnoredURL: ignored}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}

	if key := secret.StoredKey(store); key != "" {
		found.Source, found.Key = FromFile, key
		return found, nil
	}
	return found, ErrSignedOut
}

// withFile adds a file's variables to the environment. An exported variable masks
// the file's even when it is empty, unless DOTENV_CONFIG_OVERRIDE is set.
func withFile(env host.Env, file map[string]string) host.Env {
	var assigned host.Env
	for name, value := range file {
		assigned = append(assigned, name+"="+value)
	}
	if env.Get("DOTENV_CONFIG_OVERRIDE") != "" {
		return env.With(assigned...)
	}
	return assigned.With(env...)
}
