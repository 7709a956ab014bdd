package luaexec

import (
	"os"
	"slices"
	"strings"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/secret"
)

// An exposure says what lua-cli does with its environment during a call.
type exposure int

const (
	// private calls use it only to run.
	private exposure = iota
	// uploaded calls send all of it, and .env, to the platform.
	uploaded
	// projectCode calls answer the project's own env() from it, as on the user's command line.
	projectCode
)

// essentials are the variables that Node.js, or the version manager in front of
// it, cannot do without. A sandbox chat uploads them, so they are all paths or switches.
var essentials = []string{
	"PATH", "HOME", "TZ", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "NODE_USE_SYSTEM_CA", "NODE_USE_ENV_PROXY",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR",
	"USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP",
}

// localSettings are added when nothing is uploaded. lua-cli's Git integration commits and pushes.
var localSettings = []string{
	"USER", "LOGNAME", "SHELL", "TMPDIR", "TMP", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES",
	"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "HOMEDRIVE", "HOMEPATH", "PROGRAMDATA", "PROGRAMFILES",
	"LUA_WEBHOOK_URL", "SSH_AUTH_SOCK",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
}

// environFor builds a call's environment. Of two entries for a name, the last counts.
func environFor(e exposure, user []string, signIn credential.Credential) []string {
	environ := slices.DeleteFunc(slices.Clone(user), func(entry string) bool { return !e.admits(entry) })
	environ = append(environ, signIn.Endpoints.Environ()...)
	environ = append(environ, "LUA_TELEMETRY=false", "LUA_NO_HINTS=1", "NO_COLOR=1")
	if e == uploaded {
		return environ
	}
	if e == private {
		// .env could otherwise set anything that is not pinned, such as NODE_TLS_REJECT_UNAUTHORIZED.
		environ = append(environ, "DOTENV_CONFIG_PATH="+os.DevNull)
	}
	// For a session the key is empty, which masks any other.
	return append(environ, secret.APIKeyVariable+"="+string(signIn.Key))
}

func (e exposure) admits(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	name = strings.ToUpper(name)
	switch e {
	case projectCode:
		return name != "DOTENV_CONFIG_OVERRIDE" // it would let .env win over the pinned hosts
	case uploaded:
		hasPassword := strings.HasSuffix(name, "_PROXY") && strings.Contains(value, "@")
		return slices.Contains(essentials, name) && !hasPassword
	default:
		return slices.Contains(essentials, name) || slices.Contains(localSettings, name)
	}
}
