package rig

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"lua-agent-builder/test/fakeplatform"
)

// firebaseKey stands in for the public key of the platform's sign-in project.
const firebaseKey = "sample-web-key"

func (r *Rig) createHome() {
	r.Write("~/.lua-cli/credentials", fakeplatform.APIKey+"\n")
	// A fresh result keeps lua-cli from asking npm for its latest version.
	r.Write("~/.lua-cli/version-check.json", fmt.Sprintf(`{"latestVersion":"0.0.0","checkedAt":%d}`, time.Now().UnixMilli()))
	// Claude Code ignores the allow rules of a project that the user has not trusted.
	r.Write("~/.claude.json", encode(Input{"projects": Input{r.Project: Input{"hasTrustDialogAccepted": true}}}))
	r.Write("~/.gitconfig", "[user]\nname = Sample Developer\nemail = "+fakeplatform.Email+"\n[init]\ndefaultBranch = main\n")
}

// SignOut removes the stored API key with which a rig starts, and any session.
func (r *Rig) SignOut() {
	r.t.Helper()
	r.must(os.RemoveAll(r.Path("~/.lua-cli/credentials")))
	r.must(os.RemoveAll(r.Path("~/.lua-cli/sessions")))
}

// SignInWithSession replaces the stored API key with a session, as a sign-in by
// email leaves it, and returns the session's file.
func (r *Rig) SignInWithSession() string {
	r.t.Helper()
	r.SignOut()
	r.Setenv("LUA_FIREBASE_WEB_API_KEY", firebaseKey)
	url := r.Platform.URL
	session, err := json.Marshal(map[string]any{
		"version": 1, "kind": "firebase-session", "generation": "6f1c2b7e-0d3a-4c58-9e41-2a7b5c8d9f10",
		"refreshToken": r.Platform.RefreshToken(), "firebaseUid": fakeplatform.UserID,
		"apiUrl": url, "authUrl": url, "firebaseWebApiKey": firebaseKey,
	})
	r.must(err)
	id := sha256.Sum256([]byte(url + "\n" + url + "\n" + firebaseKey))
	path := r.Path(fmt.Sprintf("~/.lua-cli/sessions/%x.json", id[:8]))
	r.Write(path, string(session))
	return path
}
