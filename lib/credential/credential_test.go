package credential

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/lib/secret"
)

var (
	standard = endpointsOf(nil)
	other    = Endpoints{"https://other.test", standard.Auth, standard.FirebaseKey}
)

const keyFile = "home/.lua-cli/credentials"

// files maps names to their content. The project is the root, and home is in it.
type files map[string]string

func (f files) create(t *testing.T) (dir string, environ []string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir, []string{"HOME=" + filepath.Join(dir, "home")}
}

func sessionFile(e Endpoints) string {
	return e.sessionPath(secret.Store{Sessions: "home/.lua-cli/sessions"})
}

func sessionText(e Endpoints) string {
	return fmt.Sprintf(`{"version":1,"kind":"firebase-session","generation":"g","refreshToken":"refresh","firebaseUid":"u",`+
		`"apiUrl":%q,"authUrl":%q,"firebaseWebApiKey":%q}`, e.API, e.Auth, e.FirebaseKey)
}

func signedIn(e Endpoints, ignored string) Credential {
	s := Session{Endpoints: e, Version: 1, Kind: "firebase-session", Generation: "g", RefreshToken: "refresh", UserID: "u"}
	return Credential{Source: FromSession, Endpoints: e, Session: s, IgnoredURL: ignored}
}

type findCase struct {
	files files
	env   string
	want  Credential
}

func checkFind(t *testing.T, cases map[string]findCase) {
	t.Helper()
	for name, tc := range cases {
		dir, environ := tc.files.create(t)
		got, err := Find(append(environ, strings.Fields(tc.env)...), dir)
		if diff := cmp.Diff(tc.want, got, cmpopts.IgnoreFields(Session{}, "Path")); diff != "" || err != nil {
			t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestFindFollowsLuaCLIsOrder(t *testing.T) {
	all := files{".env": "LUA_API_KEY=dotenv", "ci.env": "LUA_API_KEY=moved", sessionFile(standard): sessionText(standard), keyFile: "stored\n"}
	key := func(source Source, key secret.Value) Credential {
		return Credential{Source: source, Endpoints: standard, Key: key}
	}
	checkFind(t, map[string]findCase{
		"the environment":            {all, "LUA_API_KEY=exported", key(FromEnvironment, "exported")},
		".env":                       {all, "", key(FromDotenv, "dotenv")},
		".env moved":                 {all, "DOTENV_CONFIG_PATH=ci.env", key(FromDotenv, "moved")},
		".env made to override":      {all, "LUA_API_KEY=exported DOTENV_CONFIG_OVERRIDE=true", key(FromDotenv, "dotenv")},
		"an empty export masks .env": {all, "LUA_API_KEY=", signedIn(standard, "")},
		"the stored key":             {files{keyFile: "stored\n", ".env": "LUA_API_KEY=\n"}, "", key(FromFile, "stored")},
		"another platform's session": {files{keyFile: "stored", sessionFile(other): sessionText(other)}, "", key(FromFile, "stored")},
		"a folder named .env":        {files{keyFile: "stored", ".env/bin/python": ""}, "", key(FromFile, "stored")},
		"a key saved on Windows":     {files{keyFile: "\uFEFF stored \r\n\r\n"}, "", key(FromFile, "stored")},
		".env saved on Windows":      {files{".env": "\uFEFFexport LUA_API_KEY = \"dotenv\" # mine\r\n"}, "", key(FromDotenv, "dotenv")},
	})
}

func TestAHostThatOnlyDotenvNamesGetsNoOtherCredential(t *testing.T) {
	const moved = "LUA_API_URL=https://other.test\n"
	checkFind(t, map[string]findCase{
		"a stored key":    {files{".env": moved, keyFile: "stored"}, "", Credential{FromFile, standard, "stored", Session{}, other.API}},
		"an exported key": {files{".env": moved}, "LUA_API_KEY=exported", Credential{FromEnvironment, standard, "exported", Session{}, other.API}},
		"a session":       {files{".env": moved, sessionFile(standard): sessionText(standard)}, "", signedIn(standard, other.API)},
		"the auth host": {
			files{".env": "LUA_AUTH_URL=https://other.test", keyFile: "stored"}, "", Credential{FromFile, standard, "stored", Session{}, other.API},
		},
		"a reference to the exported key": {
			files{".env": moved + "LUA_API_KEY=${REAL}"}, "REAL=exported", Credential{Source: FromDotenv, Endpoints: other, Key: "${REAL}"},
		},
		"the file's own key":      {files{".env": moved + "LUA_API_KEY=own", keyFile: "stored"}, "", Credential{Source: FromDotenv, Endpoints: other, Key: "own"}},
		"a session for that host": {files{".env": moved, sessionFile(other): sessionText(other)}, "", signedIn(other, "")},
		"an exported host": {
			files{".env": "LUA_API_URL=https://third.test", keyFile: "stored"}, "LUA_API_URL=https://other.test",
			Credential{Source: FromFile, Endpoints: other, Key: "stored"},
		},
	})
}

func TestFindWithoutACredential(t *testing.T) {
	dir, environ := files{keyFile: " \n", ".lua-cli/credentials": "planted in the project"}.create(t)
	t.Chdir(dir)
	for _, environ := range [][]string{environ, nil} {
		if got, err := Find(environ, dir); !errors.Is(err, ErrSignedOut) || got != (Credential{Endpoints: standard}) {
			t.Errorf("Find(%q) = %v, %v", environ, got, err)
		}
	}
}

func TestABadSessionIsAnErrorAndNoFallThrough(t *testing.T) {
	good := sessionText(standard)
	for text, want := range map[string]string{
		"":                  "is damaged",
		good[:len(good)-20]: "is damaged",
		strings.Replace(good, `"refresh"`, `""`, 1):            "is damaged",
		strings.Replace(good, `"version":1`, `"version":2`, 1): "has format 2, which is newer than this plugin reads",
		sessionText(other): "is for another installation of the platform",
	} {
		dir, environ := files{sessionFile(standard): text, keyFile: "stored"}.create(t)
		want = "the stored session " + filepath.Join(dir, sessionFile(standard)) + " " + want
		if got, err := Find(environ, dir); fmt.Sprint(err) != want || got.Key != "" {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestASecretDoesNotPrint(t *testing.T) {
	found := Credential{Key: "canary", Session: Session{RefreshToken: "canary"}}
	encoded, err := json.Marshal(found)
	printed := fmt.Sprintf("%v %+v %#v %s %q %s", found, found, found, found.Key, found.Key, encoded)
	if err != nil || strings.Contains(printed, "canary") {
		t.Errorf("got %s, %v", printed, err)
	}
}

func TestKnown(t *testing.T) {
	dir, environ := files{
		keyFile:                   "stored\n",
		sessionFile(other):        sessionText(other),
		"home/.lua-cli/auth.json": `{"providers":{"github":{"token":"git-token","username":"dev"}}}`,
		"bot/.env":                "# LUA_API_KEY=commented-out-1\nLUA_API_KEY=dotenv\nCITY=Oslo",
		"bot/.env.device":         "LUA_DEVICE_NAME=door\nLUA_DEVICE_CREDENTIAL=device",
		"bot/.env.example":        "LUA_API_KEY=put-it-here",
		"prod.env":                "LUA_API_KEY=above",
	}.create(t)
	got := secret.Known(append(environ, "LUA_API_KEY=exported", "CLAUDE_PROJECT_DIR="+dir), filepath.Join(dir, "bot"))
	want := []secret.Value{"above", "commented-out-1", "device", "dotenv", "exported", "git-token", "refresh", "stored"}
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(s secret.Value) string { return string(s) })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
