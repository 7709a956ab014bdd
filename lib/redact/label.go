package redact

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/secret"
)

// A label ends the name of a secret value, in lower case. A name may have a
// space, a hyphen, an underscore or nothing between its words.
type label struct {
	words []string
	scope Scope
}

var labels = [...]label{
	{[]string{"signing", "secret"}, Anywhere},
	{[]string{"lua", "api", "key"}, Anywhere},
	{[]string{"lua", "device", "credential"}, Anywhere},
	{[]string{"secret"}, Platform},
	{[]string{"password"}, Platform},
	{[]string{"token"}, Platform},
	{[]string{"api", "key"}, Platform},
	{[]string{"secret", "key"}, Platform},
	{[]string{"private", "key"}, Platform},
	{[]string{"access", "key"}, Platform},
}

// ends reports whether a lower-case name ends in the label.
func (l label) ends(name string) bool {
	for _, word := range slices.Backward(l.words) {
		var ok bool
		if name, ok = strings.CutSuffix(name, word); !ok {
			return false
		}
		if last := len(name) - 1; last >= 0 && strings.IndexByte(" _-", name[last]) >= 0 {
			name = name[:last]
		}
	}
	return true
}

// namesSecret reports whether a field's or a parameter's name is a secret's.
func (r Redactor) namesSecret(name string) bool {
	name = lowerASCII(name)
	return slices.ContainsFunc(labels[:], func(l label) bool { return l.scope <= r.scope && l.ends(name) })
}

func (r Redactor) labelledValues(text string) []span {
	lower := lowerASCII(text)
	var spans []span
	for _, l := range labels {
		if l.scope > r.scope {
			continue
		}
		last := l.words[len(l.words)-1]
		spans = append(spans, scan(lower, last, func(at int) (span, int) {
			if !l.ends(lower[:at+len(last)]) {
				return span{}, at
			}
			return valueAt(text, afterSign(text, at+len(last)))
		})...)
	}
	if r.scope >= Platform {
		for _, scheme := range [...]string{"bearer ", ": basic ", `"basic `, "'basic "} {
			spans = append(spans, scan(lower, scheme, func(at int) (span, int) { return valueAt(text, at+len(scheme)) })...)
		}
		const heading = "signing secret "
		spans = append(spans, scan(lower, heading, func(at int) (span, int) { return valueAt(text, afterHeading(text, at)) })...)
	}
	return spans
}

// longestRemark bounds the words between a label and its value.
const longestRemark = 80

// afterHeading returns where the value starts after the likes of "Signing secret
// for orders:" or a line "Signing secret, shown once", or -1.
func afterHeading(text string, at int) int {
	end := strings.IndexAny(text[at:min(at+longestRemark, len(text))], ":\n")
	if end < 0 {
		return -1
	}
	return skip(text, at+end+1, func(b byte) bool { return strings.IndexByte(" \t\r\n", b) >= 0 })
}

// afterSign returns where the value of a label starts, or -1 if none follows.
// It steps over the likes of `": "`, ` = '` and ` (shown once):` with a new line.
func afterSign(text string, at int) int {
	isPadding := func(b byte) bool { return strings.IndexByte(" \t\"'`\\*", b) >= 0 }
	at = skip(text, at, isPadding)
	if rest := text[at:min(at+longestRemark, len(text))]; strings.HasPrefix(rest, "(") {
		at += strings.IndexByte(rest, ')') + 1
	}
	if at == len(text) || text[at] != ':' && text[at] != '=' {
		return -1
	}
	mayWrap := text[at] == ':'
	return skip(text, at+1, func(b byte) bool { return isPadding(b) || mayWrap && (b == '\n' || b == '\r') })
}

// valueAt takes the token at start, if it can be a secret.
func valueAt(text string, start int) (found span, read int) {
	if start < 0 {
		return span{}, 0
	}
	end := skip(text, start, isToken)
	value := strings.TrimRight(text[start:end], ".")
	isCallOrKey := end < len(text) && strings.IndexByte("([:", text[end]) >= 0
	if isCallOrKey || !isSecretValue(value) || secret.IsPlaceholder(text[start:end]) {
		return span{}, end
	}
	return span{start, start + len(value)}, end
}

// isSecretValue tells a secret from the code and the prose that also follow labels.
func isSecretValue(value string) bool {
	const shortestPhrase, longestName = 16, 32
	first, _, isDotted := strings.Cut(value, ".")
	if isDotted { // a JWT or a typed key, or else the likes of process.env.KEY_2
		return looksRandom(first)
	}
	if strings.Contains(value, "_") && value == strings.ToUpper(value) && digitsIn(value) < 3 { // SLACK_SECRET_V2
		return false
	}
	isPhrase := len(value) >= shortestPhrase && strings.Contains(value, "-") || len(value) >= longestName
	return looksRandom(value) || isPhrase && !secret.IsPlaceholder(value)
}

func digitsIn(value string) (count int) {
	for i := range len(value) {
		if isDigit(value[i]) {
			count++
		}
	}
	return count
}

// lowerASCII keeps every byte's place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b | 0x20
		}
	}
	return string(lower)
}
