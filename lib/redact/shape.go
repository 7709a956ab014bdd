package redact

import (
	"strings"

	"lua-agent-builder/lib/secret"
)

const (
	apiKeyPrefix        = "api_"
	signingSecretPrefix = "whsec_"
)

// apiKeyID measures the "api_<uuid>." that starts a typed API key, or returns 0.
func apiKeyID(text string) int {
	const form = apiKeyPrefix + "hhhhhhhh-hhhh-hhhh-hhhh-hhhhhhhhhhhh."
	if len(text) < len(form)+shortest {
		return 0
	}
	for i := range len(form) {
		if form[i] == 'h' && !isHex(text[i]) || form[i] != 'h' && form[i] != text[i] {
			return 0
		}
	}
	return len(form)
}

// shapedSecrets finds typed API keys and signing secrets, by the underscore that ends both prefixes.
func (r Redactor) shapedSecrets(text string) []span {
	return scan(text, "_", func(at int) (span, int) {
		switch before := text[:at+1]; {
		case strings.HasSuffix(before, apiKeyPrefix):
			return r.apiKeyAt(text, len(before)-len(apiKeyPrefix))
		case strings.HasSuffix(before, signingSecretPrefix):
			return r.signingSecretAt(text, len(before)-len(signingSecretPrefix))
		}
		return span{}, skip(text, at, func(b byte) bool { return b == '_' })
	})
}

// apiKeyAt also takes a key that a limit on output has cut short.
func (r Redactor) apiKeyAt(text string, at int) (found span, read int) {
	id := apiKeyID(text[at:])
	if id == 0 {
		return span{}, at
	}
	end := skip(text, at+id, isWord)
	if key := text[at+id : end]; len(key) < shortest || strings.Trim(key, key[:1]+"xX") == "" || r.isFixture(key) {
		return span{}, at
	}
	return span{at, end}, end
}

// signingSecretAt takes a secret in the form of Standard Webhooks.
func (r Redactor) signingSecretAt(text string, at int) (found span, read int) {
	start := at + len(signingSecretPrefix)
	end := skip(text, start, func(b byte) bool { return isToken(b) && b != '.' })
	key := text[start:end]
	isName := strings.Contains(key, "_") && secret.IsWords(key)
	if len(key) < shortest || isName || secret.IsPlaceholder(key) || r.isFixture(key) {
		return span{}, end
	}
	return span{at, end}, end
}

// shortestRandom is the least length of a secret that only its place gives away.
const shortestRandom = 12

// looksRandom tells a token from a word, a name in code and a placeholder.
func looksRandom(value string) bool {
	if len(value) < shortestRandom || secret.IsPlaceholder(value) {
		return false
	}
	return strings.ContainsAny(value, "0123456789") || changesCaseOften(value)
}

// changesCaseOften is true of random letters, and not of camelCase.
func changesCaseOften(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if isLetter(value[i]) && isLetter(value[i-1]) && (value[i]^value[i-1])&0x20 != 0 {
			changes++
		}
	}
	return changes*5 >= len(value)*2
}
