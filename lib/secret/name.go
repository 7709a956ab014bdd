package secret

import (
	"slices"
	"strings"
)

// A Label is how surely a name says that its value is a secret. Greater is surer.
type Label int

// The labels.
const (
	NoLabel Label = iota
	// WeakLabel, such as "key", names an id or a setting just as often.
	WeakLabel
	// StrongLabel, such as "password", names some service's secret.
	StrongLabel
	// LuaLabel names one of the platform's own secrets.
	LuaLabel
)

// endings is the one list of names that look secret, the surest first.
var endings = [...]struct {
	words string
	label Label
}{
	{"signing secret", LuaLabel},
	{"lua api key", LuaLabel},
	{"lua device credential", LuaLabel},
	{"x lua key", LuaLabel},
	{"secret", StrongLabel},
	{"password", StrongLabel},
	{"passwd", StrongLabel},
	{"passphrase", StrongLabel},
	{"token", StrongLabel},
	{"api key", StrongLabel},
	{"secret key", StrongLabel},
	{"private key", StrongLabel},
	{"access key", StrongLabel},
	{"key", WeakLabel},
	{"credential", WeakLabel},
	{"credentials", WeakLabel},
	{"auth", WeakLabel},
	{"sig", WeakLabel},
	{"signature", WeakLabel},
}

// LabelOf goes by how a name ends, so the name may be all the text before a value.
func LabelOf(name string) Label {
	if isWebhookKey(name) {
		return LuaLabel
	}
	if len(name) < 2 || !isLetter(name[len(name)-1]) {
		return NoLabel
	}
	// The redaction asks at every sign in a text, and two letters rule out nearly all.
	before, last := name[len(name)-2]|0x20, name[len(name)-1]|0x20
	for i := range endings {
		words := endings[i].words
		if words[len(words)-1] == last && words[len(words)-2] == before && endsIn(name, words) {
			return endings[i].label
		}
	}
	return NoLabel
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// isWebhookKey reports whether text ends in LUA_WEBHOOK_KEY_<NAME>.
func isWebhookKey(text string) bool {
	const prefix, longest = "LUA_WEBHOOK_KEY_", 128
	isName := func(b byte) bool { return 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' }
	start := len(text)
	for start > max(len(text)-longest, 0) && isName(text[start-1]) {
		start--
	}
	return strings.HasPrefix(text[start:], prefix)
}

// endsIn ignores letter case, and takes a hyphen, an underscore or nothing for a space.
func endsIn(name, words string) bool {
	at := len(name) - 1
	for i := len(words) - 1; i >= 0; i-- {
		switch {
		case at < 0:
			return false
		case words[i] == ' ' && strings.IndexByte(" _-", name[at]) < 0:
		case words[i] == ' ', words[i] == name[at]|0x20:
			at--
		default:
			return false
		}
	}
	return true
}

// IsName reports whether a variable's name looks like a secret's.
func IsName(name string) bool { return labelOfVariable(name) != NoLabel }

// The last words of a variable's name that make it a secret's, and those that make it a setting about one.
const (
	shortLabels = "PASS PWD PAT SALT PEPPER"
	settings    = "ID IDS NAME ARN URL URI HOST DOMAIN ENDPOINT ADDRESS PATH FILE DIR SOCK EMAIL USER USERNAME " +
		"ISSUER AUDIENCE TENANT PROJECT REGION BUCKET TYPE VERSION HEADER PREFIX TTL AT " +
		"MODEL EXPIRY EXPIRES EXPIRATION DATE TIME TIMEOUT PROVIDER SCOPE SCOPES ALGORITHM ENCODING"
)

// labelOfVariable also finds a label inside a name, as in STRIPE_KEY_LIVE, where it is weak.
func labelOfVariable(name string) Label {
	words := strings.Split(strings.ToUpper(name), "_")
	lastIsIn := func(list string) bool { return strings.Contains(" "+list+" ", " "+words[len(words)-1]+" ") }
	switch label := LabelOf(name); {
	case label > WeakLabel:
		return label
	case len(words) > 1 && lastIsIn(shortLabels):
		return StrongLabel
	case slices.Contains(words, "PUBLIC"), slices.Contains(words, "PUBLISHABLE"), lastIsIn(settings):
		return NoLabel
	case slices.ContainsFunc(words, func(word string) bool { return LabelOf(word) != NoLabel }):
		return WeakLabel
	}
	return NoLabel
}
