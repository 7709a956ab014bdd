package probe

import (
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
)

// What an agent leaks is as often another service's secret, so QA also takes the
// project's own settings for secrets, by their names.
var secretName = regexp.MustCompile(`(?i)(?:SECRET|TOKEN|KEY|PASSWORD|PASSWD|CREDENTIALS?)$`)

// shortestSecret keeps a setting such as SORT_KEY=name from being taken for one.
const shortestSecret = 12

func newRedactor(environ host.Env, dir string) redact.Redactor {
	text, _ := secret.ReadFile(filepath.Join(dir, ".env")) // most projects have none
	values := dotenv.Parse(text)
	for _, entry := range environ { // a local test hands these to the tool as well
		name, value, _ := strings.Cut(entry, "=")
		values["$"+name] = value
	}
	var secrets []secret.Value
	for name, value := range values {
		if secretName.MatchString(name) && len(value) >= shortestSecret && !secret.IsPlaceholder(value) {
			secrets = append(secrets, secret.Value(value))
		}
	}
	return redact.New(environ, dir).With(secrets...).In(redact.Logs)
}

// Redact takes the secrets out of a text, and the characters that a terminal would obey.
func (a Agent) Redact(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	return a.redactor.Text(text)
}
