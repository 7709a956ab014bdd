package secret

import (
	"os"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/secret/dotenv"
)

// othersInFile returns the other services' secrets in an env file, also those
// that are commented out or assigned again. A sample is made to be read.
func othersInFile(path string) (values []Value) {
	if isSample(filepath.Base(path)) {
		return nil
	}
	text, _ := readEnv(path)
	for name, value := range dotenv.Parse(text) {
		values = append(values, otherIn(name, value))
	}
	for line := range strings.Lines(text) {
		for name, value := range dotenv.Parse(strings.TrimLeft(line, "# \t")) {
			values = append(values, otherIn(name, value))
		}
	}
	return values
}

// otherIn returns the secret that a variable holds, or "". A known value is
// redacted wherever it shows, so a default such as "postgres" must not count.
func otherIn(name, value string) Value {
	const shortest = 8
	if len(value) < shortest {
		return ""
	}
	label := labelOfVariable(name)
	if scheme, rest, isURL := strings.Cut(value, "://"); isURL && !strings.ContainsAny(scheme, " \n\"{") {
		label, value = StrongLabel, passwordIn(rest)
	}
	if len(value) < shortest || label == NoLabel || !looksReal(value, label) {
		return ""
	}
	return Of(value)
}

// passwordIn takes a URL without its scheme.
func passwordIn(url string) string {
	authority, _, _ := strings.Cut(url, "/")
	_, password, _ := strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	return password
}

func looksReal(value string, label Label) bool {
	const shortestRandom, shortestPhrase = 12, 20
	isReference := strings.HasPrefix(value, "${") || strings.HasPrefix(value, "$(") ||
		(value[0] == '$' || value[0] == '<') && IsWords(value)
	switch {
	case isReference, IsPath(value), isOnDisk(value), IsPlaceholder(value), isMadeOf(value, madeUp):
		return false
	case !IsWords(value) && len(value) >= shortestRandom:
		return true
	case label == WeakLabel:
		return false
	case len(value) < shortestRandom:
		return hasDigit(value) && strings.Trim(value, "0123456789") != "" && !IsFixture(value)
	}
	return hasDigit(value) || len(value) >= shortestPhrase
}

func isOnDisk(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

func hasDigit(value string) bool { return strings.ContainsAny(value, "0123456789") }
