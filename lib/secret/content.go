package secret

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/text"
)

// The variables whose values are credentials.
const (
	APIKeyVariable = "LUA_API_KEY"
	DeviceVariable = "LUA_DEVICE_CREDENTIAL"
	// webhookVariables start the name of each webhook's key.
	webhookVariables = "LUA_WEBHOOK_KEY_"
)

// IsEnvName reports whether a file's name is like .env: .env.local, .envrc,
// prod.env, prod.env.bak, and Wrangler's .dev.vars.
func IsEnvName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || strings.Contains(name, ".env.") ||
		strings.HasPrefix(name, ".dev.vars")
}

// InUseName reports whether a file of this name counts for any credential that it assigns.
func InUseName(name string) bool { return IsEnvName(name) && !isSample(name) }

// isSample reports whether an env-like name is that of a file made to be read.
func isSample(name string) bool {
	return text.ContainsAny(strings.ToLower(name), "example", "sample", "template", ".dist", ".default", ".d.ts")
}

// byContent goes by what a file assigns. One that is too large to check counts
// if it is in use.
func byContent(path string, inUse bool) Kind {
	text, err := readEnv(path)
	switch {
	case inUse && errors.Is(err, host.ErrTooLarge), len(valuesOf(APIKeyVariable, text, inUse)) > 0:
		return EnvFile
	case len(valuesOf(DeviceVariable, text, inUse)) > 0:
		return Device
	case len(valuesOf(webhookVariables, text, inUse)) > 0:
		return WebhookKeys
	}
	return None
}

// Credentials returns the credentials in an env file, if it can be read.
func Credentials(path string) []string {
	text, _ := readEnv(path)
	return credentialsIn(text, !isSample(filepath.Base(path)))
}

func credentialsIn(text string, inUse bool) []string {
	return slices.Concat(valuesOf(APIKeyVariable, text, inUse), valuesOf(DeviceVariable, text, inUse),
		valuesOf(webhookVariables, text, inUse))
}

// ReadFile returns the text of a file that may hold a credential, of at most 1 MB.
func ReadFile(path string) (string, error) {
	data, err := host.ReadFile(path, 1<<20)
	return string(data), err
}

// readEnv drops NULs and stray bytes, so the UTF-16 that PowerShell writes is read too.
func readEnv(path string) (string, error) {
	text, err := ReadFile(path)
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""), err
}

// valuesOf finds the values of a variable, or of all that start with a name ending in _. In a
// file that is in use, the value that takes effect counts whatever it looks like; any other must be plausible.
func valuesOf(name, text string, inUse bool) (values []string) {
	if !strings.Contains(text, name) {
		return nil
	}
	collect := func(assignments string, counts func(string) bool) {
		variables := dotenv.Parse(assignments)
		for _, found := range slices.Sorted(maps.Keys(variables)) {
			fits := found == name || strings.HasSuffix(name, "_") && strings.HasPrefix(found, name)
			if fits && counts(variables[found]) {
				values = append(values, variables[found])
			}
		}
	}
	collect(text, func(value string) bool { return inUse && value != "" && value[0] != '$' })
	for line := range strings.Lines(text) {
		if strings.Contains(line, name) {
			collect(strings.TrimLeft(line, "# \t"), Plausible)
		}
	}
	return values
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
	return text.ContainsAny(value, "...", "…", "xxxxxx", "XXXXXX") || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"your", "xxxx", "example", "changeme", "placeholder", "redacted"}, word)
	})
}
