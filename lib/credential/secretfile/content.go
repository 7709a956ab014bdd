package secretfile

import (
	"errors"
	"slices"
	"strings"

	"lua-agent-builder/lib/credential/dotenv"
)

// The variables whose values are credentials.
const (
	APIKeyVariable = "LUA_API_KEY"
	DeviceVariable = "LUA_DEVICE_CREDENTIAL"
)

// IsEnvName reports whether a file's name is like .env: .env.local, .envrc,
// prod.env, prod.env.bak.
func IsEnvName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || strings.Contains(name, ".env.")
}

// isSample reports whether an env-like name is that of a file made to be read.
func isSample(name string) bool {
	return containsAny(strings.ToLower(name), "example", "sample", "template", ".dist", ".default", ".d.ts")
}

// byContent finds a credential among a file's assignments. In a file that is in
// use any value counts; elsewhere, and in a comment, only a plausible one.
func byContent(path string, inUse bool) Kind {
	text, err := Read(path)
	if inUse && errors.Is(err, errTooLarge) {
		return Env
	}
	// Without its NULs and byte order mark, the UTF-16 that PowerShell writes is read too.
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
	holds := func(name string) bool {
		if !strings.Contains(text, name) {
			return false
		}
		if value := dotenv.Parse(text)[name]; inUse && value != "" && value[0] != '$' {
			return true
		}
		for line := range strings.Lines(text) {
			if Plausible(dotenv.Parse(strings.TrimLeft(line, "# \t"))[name]) {
				return true
			}
		}
		return false
	}
	switch {
	case holds(APIKeyVariable):
		return Env
	case holds(DeviceVariable):
		return Device
	}
	return None
}

// Plausible reports whether a value could be a real credential, and is neither
// a placeholder nor a piece of code.
func Plausible(value string) bool {
	const shortest = 12
	return len(value) >= shortest && strings.ContainsAny(value, "0123456789") &&
		!strings.ContainsAny(value, " \t<>(){}[]$*;") && !IsPlaceholder(value)
}

// IsPlaceholder reports whether a value stands in for a credential, as
// your-api-key-here does. Its telling word must stand alone, because a random
// key may spell one by chance.
func IsPlaceholder(value string) bool {
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r < 'a' || r > 'z' })
	return containsAny(value, "...", "…", "xxxxxx", "XXXXXX") || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"your", "xxxx", "example", "changeme", "placeholder", "redacted"}, word)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
