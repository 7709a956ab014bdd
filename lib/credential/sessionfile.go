package credential

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"

	"lua-agent-builder/lib/secret"
)

// A Session is lua-cli's record of a sign-in by email.
type Session struct {
	Path string `json:"-"`
	Endpoints
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	// Generation changes with each sign-in, and not with a refresh.
	Generation   string       `json:"generation"`
	RefreshToken secret.Value `json:"refreshToken"`
	UserID       string       `json:"firebaseUid"`
}

// ReadSession reads the session file for the given endpoints. As in lua-cli, a
// damaged file is an error, and no reason to try the next source.
func ReadSession(path string, endpoints Endpoints) (Session, error) {
	text, err := secret.ReadFile(path)
	if err != nil {
		return Session{}, err
	}
	s := Session{Path: path}
	err = json.Unmarshal([]byte(text), &s) // not wrapped: it may quote the file
	switch {
	case s.Version > 1:
		return Session{}, fmt.Errorf("the stored session %s has format %d, which is newer than this plugin reads",
			path, s.Version)
	case err != nil, s.Version != 1, s.Kind != "firebase-session",
		s.Generation == "", s.RefreshToken == "", s.UserID == "":
		return Session{}, fmt.Errorf("the stored session %s is damaged", path)
	case s.Endpoints != endpoints:
		return Session{}, fmt.Errorf("the stored session %s is for another installation of the platform", path)
	}
	return s, nil
}

func (e Endpoints) sessionPath(store secret.Store) string {
	if store.Sessions == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(e.API + "\n" + e.Auth + "\n" + e.FirebaseKey))
	return filepath.Join(store.Sessions, hex.EncodeToString(sum[:8])+".json")
}
