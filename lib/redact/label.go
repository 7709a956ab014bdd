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

// assignedValues starts from the signs, which are far rarer than a label's letters.
func (r Redactor) assignedValues(text string) (spans []span) {
	for _, sign := range [...]string{":", "="} {
		spans = append(spans, scan(text, sign, func(at int) (span, int) { return r.assignedAt(text, at) })...)
	}
	return spans
}

// introducedValues finds the values that follow words with no sign, as in "Bearer TOKEN".
func introducedValues(text string) (spans []span) {
	for _, scheme := range [...]string{"bearer ", "basic "} {
		spans = append(spans, scanWord(text, scheme, func(at int) (span, int) {
			before := text[:at]
			inHeader := strings.HasSuffix(before, ": ") || strings.ContainsAny(before[max(at-1, 0):], `"'`)
			if scheme == "basic " && !inHeader {
				return span{}, at
			}
			return valueAt(text, at+len(scheme))
		})...)
	}
	return append(spans, scanWord(text, "signing secret ", func(at int) (span, int) {
		return valueAt(text, afterHeading(text, at))
	})...)
}

// scanWord is scan in any letter case. It looks for the word's first b or g, which are rare letters.
func scanWord(text, word string, match func(at int) (span, int)) (spans []span) {
	offset := strings.IndexAny(word, "bg")
	letter := word[offset : offset+1]
	for _, marker := range [...]string{letter, strings.ToUpper(letter)} {
		spans = append(spans, scan(text, marker, func(at int) (span, int) {
			start, end := at-offset, at-offset+len(word)
			if start < 0 || end > len(text) || text[end-1] != ' ' || !strings.EqualFold(text[start:end], word) {
				return span{}, at
			}
			return match(start)
		})...)
	}
	return spans
}

// assignedAt takes the value after the sign of an assignment or a field, if its name is a secret's.
func (r Redactor) assignedAt(text string, sign int) (found span, read int) {
	if run := skip(text, sign, func(b byte) bool { return b == text[sign] }); run > sign+1 { // ==, :: or a ruled line
		return span{}, run
	}
	start := afterSign(text, sign)
	end := start + shortestRandom
	if end > len(text) || !isToken(text[end-1]) || skip(text[:end], start, isToken) < end {
		return span{}, start
	}
	name := beforeSign(text[:sign])
	byName := r.namesSecret(name)
	if !byName && !isDrainField(name) {
		return span{}, start
	}
	found, read = valueAt(text, start)
	value := text[found.start:found.end]
	isProse := strings.HasSuffix(name, " secret")
	isQuoted := strings.ContainsAny(text[sign:start], "\"'`")
	switch {
	case value == "", r.scope > Anywhere, isProse:
	case r.isFixture(value), !byName && secret.IsWords(value):
		return span{}, read
	case byName && isQuoted && secret.IsCounting(value), !isQuoted && isIdentifier(value):
		return span{}, read
	}
	return found, read
}

// isDrainField reports whether text ends in JSON's "secret", where lua-cli prints a
// drain's. That may be saved and shown later, so it counts in any text.
func isDrainField(text string) bool { return strings.HasSuffix(text, `"secret`) }

// isIdentifier reports whether a value is a name of several words, in camelCase or snake_case.
func isIdentifier(value string) bool {
	isCompound := strings.Contains(value, "_") || value[1:] != strings.ToLower(value[1:])
	return isCompound && !strings.ContainsAny(value, "-+=") && secret.IsWords(value)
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
	if isCallOrKey || !isSecretValue(value) || secret.IsPlaceholder(text[start:end]) || secret.IsPath(value) {
		return span{}, end
	}
	return span{start, start + len(value)}, end
}

// isSecretValue tells a secret from the code and the prose that also follow labels.
func isSecretValue(value string) bool {
	const shortestPhrase, longestName = 16, 32
	first, rest, isDotted := strings.Cut(value, ".")
	if isDotted { // a JWT or a typed key, or else the likes of process.env.KEY_2
		isKeyPart := len(rest) >= shortestPhrase && !strings.Contains(rest, ".") && !secret.IsWords(rest)
		return isKeyPart || looksRandom(first)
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
