package redact

import (
	"strings"

	"lua-agent-builder/lib/secret"
)

// namesSecret reports whether a field's or a parameter's name is a secret's.
func (r Redactor) namesSecret(name string) bool {
	label := secret.LabelOf(name)
	return label == secret.LuaLabel || label == secret.StrongLabel && r.scope >= Platform
}

// labelledValues starts from the signs, which are far rarer than a label's letters.
func (r Redactor) labelledValues(text string) []span {
	var spans []span
	for _, sign := range [...]string{":", "="} {
		spans = append(spans, scan(text, sign, func(at int) (span, int) {
			if !r.namesSecret(beforeSign(text[:at])) {
				return span{}, at
			}
			return valueAt(text, afterSign(text, at))
		})...)
	}
	if r.scope < Platform {
		return spans
	}
	lower := lowerASCII(text)
	for _, scheme := range [...]string{"bearer ", ": basic ", `"basic `, "'basic "} {
		spans = append(spans, scan(lower, scheme, func(at int) (span, int) { return valueAt(text, at+len(scheme)) })...)
	}
	return append(spans, scan(lower, "signing secret ", func(at int) (span, int) {
		return valueAt(text, afterHeading(text, at))
	})...)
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

// beforeSign returns the text up to the end of a label. It drops the likes of `" ` and ` (shown once)`.
func beforeSign(text string) string {
	if strings.HasSuffix(text, ")") {
		from := max(len(text)-longestRemark, 0)
		if open := strings.LastIndexByte(text[from:], '('); open >= 0 {
			text = text[:from+open]
		}
	}
	for text != "" && isPadding(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// afterSign returns where the value starts. After a colon that may be on a later line.
func afterSign(text string, sign int) int {
	mayWrap := text[sign] == ':'
	return skip(text, sign+1, func(b byte) bool { return isPadding(b) || mayWrap && (b == '\n' || b == '\r') })
}

func isPadding(b byte) bool {
	return b == ' ' || b == '\t' || b == '"' || b == '\'' || b == '`' || b == '\\' || b == '*'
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
