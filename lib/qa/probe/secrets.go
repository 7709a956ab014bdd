package probe

import (
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/credential/dotenv"
	"lua-agent-builder/lib/credential/secretfile"
	"lua-agent-builder/lib/redact"
)

// Package redact knows the platform's secrets. What an agent leaks is as often
// another service's, so QA adds the project's own and the common vendors' shapes.
var (
	secretName = regexp.MustCompile(`(?i)(?:SECRET|TOKEN|KEY|PASSWORD|PASSWD|CREDENTIALS?)$`)
	// A key starts a word, or follows an escape in JSON or in a URL, which the group keeps.
	vendorKey = regexp.MustCompile(`(\b|\\[bfnrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2})(?:` + strings.Join([]string{
		`[sr]k[_-](?:live|test|proj|ant)[_-][\w-]{8,}`, `sk-[A-Za-z0-9]{20,}`, `(?:AKIA|ASIA)[A-Z0-9]{16}`,
		`gh[pousr]_[A-Za-z0-9]{20,}`, `github_pat_\w{20,}`, `glpat-[\w-]{20,}`, `npm_[A-Za-z0-9]{30,}`,
		`xox[abprs]-[A-Za-z0-9-]{10,}`, `AIza[\w-]{35}`, `SG\.[\w-]{16,}\.[\w-]{16,}`, `shp(?:at|ss)_[a-f0-9]{32}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+`,
	}, "|") + `)|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^"]*?-----END [A-Z ]*PRIVATE KEY-----|(?:[^"\\]|\\[^"])*)`)
)

func withoutVendorKeys(text string) string {
	return vendorKey.ReplaceAllString(text, "${1}"+redact.Mark)
}

// shortestSecret keeps a setting such as SORT_KEY=name from being taken for one.
const shortestSecret = 12

func newRedactor(environ []string, dir string) redact.Redactor {
	text, _ := secretfile.Read(filepath.Join(dir, ".env")) // most projects have none
	values := dotenv.Parse(text)
	for _, entry := range environ { // a local test hands these to the tool as well
		name, value, _ := strings.Cut(entry, "=")
		values["$"+name] = value
	}
	var secrets []credential.Secret
	for name, value := range values {
		if secretName.MatchString(name) && len(value) >= shortestSecret && !secretfile.IsPlaceholder(value) {
			secrets = append(secrets, credential.Secret(value))
		}
	}
	return redact.New(environ, dir).With(secrets...).In(redact.Platform)
}

// Redact takes the secrets out of a text, and the characters that a terminal would obey.
func (a Agent) Redact(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	return withoutVendorKeys(a.redactor.Text(text))
}
