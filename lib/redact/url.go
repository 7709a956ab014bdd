package redact

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/secret"
)

// urlSecrets finds the secret parts of URLs, and leaves the rest to be read.
func (r Redactor) urlSecrets(text string) []span {
	const marker = "://"
	var spans []span
	scan(text, marker, func(at int) (span, int) {
		start := at + len(marker)
		end := start
		// A URL in another's query is one of its own.
		for end < len(text) && isAddress(text[end]) && (text[end] != ':' || !strings.HasPrefix(text[end:], marker)) {
			end++
		}
		address := strings.TrimRight(text[start:end], ".:")
		if !r.mayHoldSecret(address) {
			return span{}, end
		}
		u := splitURL(text[:start+len(address)], start)
		spans = append(spans, r.pathTokens(u)...)
		if r.scope < Platform {
			spans = append(spans, r.webhookKeys(u)...)
		} else {
			spans = append(spans, r.accessSecrets(u)...)
		}
		return span{}, end
	})
	return spans
}

// mayHoldSecret saves splitting most URLs.
func (r Redactor) mayHoldSecret(address string) bool {
	has := func(part string) bool { return strings.Contains(address, part) }
	return r.scope == Listing || r.scope >= Platform && (has("@") || hasSecretParameter(address)) ||
		has("rigger") || has("heylua") || has("webhook")
}

func hasSecretParameter(address string) bool {
	for at := strings.LastIndexByte(address, '='); at >= 0; at = strings.LastIndexByte(address[:at], '=') {
		if secret.LabelOf(address[:at]) != secret.NoLabel {
			return true
		}
	}
	return false
}

// A url is the places of a URL's parts in a text.
type url struct {
	text            string
	user, host      span
	segments, query []span
}

// splitURL splits the URL that runs from start, after its scheme, to the end of text.
func splitURL(text string, start int) url {
	hostEnd := skip(text, start, func(b byte) bool { return b != '/' && b != '?' })
	pathEnd := skip(text, hostEnd, func(b byte) bool { return b != '?' && b != '&' })
	hostStart := start + strings.LastIndexByte(text[start:hostEnd], '@') + 1
	return url{
		text:     text,
		user:     span{start, max(start, hostStart-1)},
		host:     span{hostStart, hostEnd},
		segments: split(text[:pathEnd], hostEnd, '/'),
		query:    split(text, pathEnd+1, '&'),
	}
}

// split returns the non-empty pieces of text, from start on.
func split(text string, start int, separator byte) []span {
	pieces := make([]span, 0, 4)
	for start < len(text) {
		end := skip(text, start, func(b byte) bool { return b != separator })
		if end > start {
			pieces = append(pieces, span{start, end})
		}
		start = end + 1
	}
	return pieces
}

func (u url) at(s span) string { return u.text[s.start:s.end] }

func (r Redactor) pathTokens(u url) []span {
	switch {
	case len(u.segments) == 0, strings.HasPrefix(u.at(u.host), "docs."):
		return nil
	case u.firesTrigger() && !r.isFixture(u.at(u.segments[len(u.segments)-1])):
		return u.segments[len(u.segments)-1:]
	case r.scope < Listing:
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.segments), func(s span) bool {
		return s.end-s.start < shortestRandom || secret.IsPlaceholder(u.at(s))
	})
}

// firesTrigger reports whether the URL ends in a trigger's token. lua-cli
// documents the path /trigger/AGENT/TOKEN and leaves the rest to the platform,
// so a random last segment also counts where the host or the path says "trigger".
func (u url) firesTrigger() bool {
	count := len(u.segments)
	first, token := u.at(u.segments[0]), u.at(u.segments[count-1])
	if len(token) < shortest || token[0] == ':' || secret.IsPlaceholder(token) {
		return false
	}
	if count == 3 && first == "trigger" {
		return true
	}
	subdomain, domain, _ := strings.Cut(strings.ToLower(u.at(u.host)), ".")
	onHost := (subdomain == "trigger" || subdomain == "triggers") && strings.Contains(domain, ".")
	onPlatform := domain == "heylua.ai" && (first == "t" || strings.HasPrefix(first, "trigger"))
	behindPrefix := count > 3 && u.at(u.segments[count-3]) == "trigger" && !strings.Contains(token, ".")
	return (onHost || onPlatform || behindPrefix) && looksRandom(token)
}

// webhookKeys finds the key that a caller of a protected webhook may send as ?key=.
func (r Redactor) webhookKeys(u url) (spans []span) {
	if !strings.Contains(strings.ToLower(u.text[u.host.start:]), "webhook") {
		return nil
	}
	for _, parameter := range u.query {
		if key, found := strings.CutPrefix(u.at(parameter), "key="); found && looksRandom(key) && !r.isFixture(key) {
			spans = append(spans, span{parameter.end - len(key), parameter.end})
		}
	}
	return spans
}

// accessSecrets finds the sign-in before a host, and the secret values in a query.
func (r Redactor) accessSecrets(u url) []span {
	var spans []span
	if user := u.at(u.user); strings.Contains(user, ":") || looksRandom(user) {
		spans = append(spans, u.user)
	}
	for _, parameter := range u.query {
		name, value, _ := strings.Cut(u.at(parameter), "=")
		if value != "" && secret.LabelOf(name) != secret.NoLabel || r.scope == Listing && len(value) >= shortest {
			spans = append(spans, span{parameter.end - len(value), parameter.end})
		}
	}
	return spans
}

// triggerPaths finds the token in a trigger's path that has no host before it,
// as in a log of requests.
func triggerPaths(text string) []span {
	const marker = "/trigger/"
	return scan(text, marker, func(at int) (span, int) {
		agentEnd := skip(text, at+len(marker), isWord)
		if !strings.HasPrefix(text[agentEnd:], "/") {
			return span{}, agentEnd
		}
		token := span{agentEnd + 1, skip(text, agentEnd+1, isWord)}
		if !looksRandom(text[token.start:token.end]) {
			return span{}, agentEnd
		}
		return token, token.end
	})
}
