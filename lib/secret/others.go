package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/text"
)

// othersIn returns the other services' secrets in the text of an env file, also
// those that are commented out or assigned again.
func othersIn(text string) (values []Value) {
	seen := map[[2]string]bool{}
	collect := func(assignments string) {
		for name, value := range dotenv.Parse(assignments) {
			if pair := [2]string{name, value}; !seen[pair] {
				seen[pair], values = true, append(values, heldBy(name, value)...)
			}
		}
	}
	collect(text)
	for line := range strings.Lines(text) {
		collect(strings.TrimLeft(line, "# \t"))
	}
	return values
}

// heldBy returns the secrets that a variable holds. Of a URL, a connection string
// or a JSON object only the secret parts count, since the others are seen elsewhere too.
func heldBy(name, value string) []Value {
	if len(value) < shortestOther {
		return nil
	}
	label := labelOfVariable(name)
	switch scheme, rest, isURL := strings.Cut(value, "://"); {
	case isURL && !strings.ContainsAny(scheme, " \n\"{=;"):
		return inURL(rest, strings.HasPrefix(scheme, "http"), label == StrongLabel || namesWebhook(name))
	case value[0] == '{' && gjson.Valid(value):
		return inObject(label, gjson.Parse(value))
	case label == NoLabel && strings.Contains(value, ";") && !text.ContainsAny(value, "\n", "$(", "${"): // not shell code
		return inSettings(value, ";")
	}
	return ifReal(value, label)
}

const shortestOther = 8

// ifReal returns a value if it looks real. A known value is redacted wherever it
// shows, so a default such as "postgres" must not count.
func ifReal(value string, label Label) []Value {
	if len(value) < shortestOther || label == NoLabel || !looksReal(value, label) {
		return nil
	}
	return []Value{Of(value)}
}

// namesWebhook reports whether a name is like SLACK_WEBHOOK_URL, where the address is all the access there is.
func namesWebhook(name string) bool { return strings.Contains(strings.ToUpper(name), "HOOK") }

// inURL takes a URL without its scheme. If that is secret as a whole, the end of its path counts.
func inURL(url string, isWeb, isSecret bool) []Value {
	url, query, _ := strings.Cut(url, "?")
	authority, path, _ := strings.Cut(url, "/")
	if !isWeb && strings.Contains(path, "@") { // a database's password may have a bare slash
		authority = url
	}
	user, password, hasPassword := strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	values := slices.Concat(ifReal(password, StrongLabel), ifReal(unescaped(password), StrongLabel),
		inSettings(query, "&"), inSettings(url, ";"))
	if isWeb && !hasPassword {
		values = append(values, ifReal(user, WeakLabel)...)
	}
	// The platform's webhooks end in an id, and have a key of their own.
	if isWeb && isSecret && !strings.HasSuffix(authority, "heylua.ai") {
		values = append(values, ifReal(path[strings.LastIndexByte(path, '/')+1:], WeakLabel)...)
	}
	return slices.Compact(values)
}

// unescaped decodes %40 and the like. Package net/url would add to every hook's start.
func unescaped(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		if plain = append(plain, text[i]); text[i] == '%' && i+2 < len(text) {
			if b, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				plain[len(plain)-1], i = byte(b), i+2
			}
		}
	}
	return string(plain)
}

// inSettings takes the likes of Server=db;Password=... and a URL's query.
func inSettings(text, separator string) (values []Value) {
	for setting := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(strings.TrimSpace(setting), "=")
		if strings.EqualFold(name, "pwd") {
			name = "password"
		}
		values = append(values, ifReal(value, LabelOf(name))...)
	}
	return values
}

// inObject takes the fields that are named like secrets. If none is, the variable's label goes for all.
func inObject(label Label, object gjson.Result) (named []Value) {
	var others []Value
	object.ForEach(func(name, field gjson.Result) bool {
		if field.IsObject() {
			named = append(named, inObject(max(label, LabelOf(name.Str)), field)...)
		} else {
			named = append(named, heldBy(name.Str, field.Str)...)
			others = append(others, ifReal(field.Str, label)...)
		}
		return true
	})
	if len(named) == 0 {
		return others
	}
	return named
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
