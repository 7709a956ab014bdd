package luacli

import "strings"

// IsWebAppCommand reports whether a whole command line is, to the letter, one of
// the five web-app commands that run unprompted:
//
//	lua apps new NAME
//	npm --prefix src/apps/NAME/web install --ignore-scripts
//	npm --prefix src/apps/NAME/web install --ignore-scripts @lua-ai-global/app-client
//	npm --prefix src/apps/NAME/web run typecheck
//	npm --prefix src/apps/NAME/web run build
//
// A permission rule cannot say this, because its * spans spaces and slashes.
func IsWebAppCommand(line string) bool {
	if name, ok := strings.CutPrefix(line, "lua apps new "); ok {
		return isAppName(name)
	}
	rest, ok := strings.CutPrefix(line, "npm --prefix src/apps/")
	name, action, _ := strings.Cut(rest, "/web ")
	switch action {
	case "install --ignore-scripts", "install --ignore-scripts @lua-ai-global/app-client", "run typecheck", "run build":
		return ok && isAppName(name)
	}
	return false
}

// isAppName matches [a-z][a-z0-9-]{0,62}.
func isAppName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && len(name) <= 63 && strings.Contains(letters, name[:1]) &&
		strings.Trim(name, letters+"0123456789-") == ""
}
