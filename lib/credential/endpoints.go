package credential

import (
	"cmp"

	"lua-agent-builder/lib/host"
)

// Endpoints identify one installation of the platform.
type Endpoints struct {
	API  string `json:"apiUrl"`
	Auth string `json:"authUrl"`
	// FirebaseKey names the platform's sign-in project. It is public.
	FirebaseKey string `json:"firebaseWebApiKey"`
}

func endpointsOf(env host.Env) Endpoints {
	return Endpoints{
		API:         cmp.Or(env.Get("LUA_API_URL"), "https://api.heylua.ai"),
		Auth:        cmp.Or(env.Get("LUA_AUTH_URL"), "https://auth.heylua.ai"),
		FirebaseKey: cmp.Or(env.Get("LUA_FIREBASE_WEB_API_KEY"), "AIzaSyAGI0AxOz6UmtJgwFIA_UNTuYUEgQRRGhw"),
	}
}

// Environ returns the variables that pin lua-cli to these endpoints, whatever
// the project's .env says.
func (e Endpoints) Environ() []string {
	return []string{"LUA_API_URL=" + e.API, "LUA_AUTH_URL=" + e.Auth, "LUA_FIREBASE_WEB_API_KEY=" + e.FirebaseKey}
}

func (e Endpoints) urlNotIn(other Endpoints) string {
	switch {
	case e.API != other.API:
		return e.API
	case e.Auth != other.Auth:
		return e.Auth
	}
	return ""
}
