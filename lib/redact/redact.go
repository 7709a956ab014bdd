// Package redact takes secrets out of text before the model sees it.
//
// It knows a secret by its value (the user's own credentials), by its shape (an
// API key, a trigger's URL) or by its label ("Signing secret: ..."). Each rule
// makes one pass and yields spans, and the spans are replaced together, so the
// cost is linear and no rule sees another's output.
//
// A hook that runs after every tool call links this package, so it uses no
// regular expressions and does nothing at start-up.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/secret"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// shortest is the least length of a secret. Anything shorter would also match
// ordinary words.
const shortest = 8

// A Scope says where text comes from. The more that is known of its source, the
// more can be taken out without harming ordinary output. Each includes the last.
type Scope int

const (
	// Anywhere covers the user's credentials, API keys, trigger URLs and signing secrets.
	Anywhere Scope = iota
	// Platform is for the platform's replies. It adds bearer tokens, passwords in
	// URLs, and values named like a secret.
	Platform
	// Logs is for what an agent's code has printed. It adds other services' keys,
	// whose shapes an id or a cursor in another reply might have.
	Logs
	// Listing is for lua-cli's lists of triggers and MCP servers, where any part
	// of a URL may be a token.
	Listing
)

// A Redactor replaces secrets with Mark. The zero value knows no credential,
// and goes by shapes and labels alone. It is safe for concurrent use.
type Redactor struct {
	known *known
	scope Scope
}

// New returns a redactor that knows every credential within reach of dir, under
// an environment of NAME=VALUE entries.
func New(environ host.Env, dir string) Redactor {
	return Redactor{}.With(secret.Known(environ, dir)...)
}

// With returns a redactor that also knows these secrets.
func (r Redactor) With(secrets ...secret.Value) Redactor {
	r.known = r.known.with(secrets)
	return r
}

// In returns a redactor for text of the given scope.
func (r Redactor) In(scope Scope) Redactor {
	r.scope = scope
	return r
}

// A span is the place of a secret in a text.
type span struct{ start, end int }

// Text returns text without its secrets.
func (r Redactor) Text(text string) string {
	spans := r.find(text)
	if len(spans) == 0 {
		return text
	}
	var clean strings.Builder
	done := 0
	for _, s := range spans {
		clean.WriteString(text[done:s.start])
		clean.WriteString(Mark)
		done = s.end
	}
	clean.WriteString(text[done:])
	return clean.String()
}

// find returns the places of the secrets in order. Those that touch are joined.
func (r Redactor) find(text string) []span {
	if len(text) < shortest {
		return nil
	}
	escapes := findEscapes(text)
	spans := throughEscapes(text, escapes, r.applyRules)
	if mayHideValue(text, escapes) {
		spans = slices.Concat(spans, r.known.find(text), r.assignedValues(text), r.urlSecrets(text))
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func (r Redactor) applyRules(text string) []span {
	spans := slices.Concat(r.known.find(text), r.known.inDumps(text), r.shapedSecrets(text), r.assignedValues(text),
		r.urlSecrets(text))
	if r.scope >= Platform {
		spans = append(spans, introducedValues(text)...)
	}
	if r.scope >= Logs {
		spans = slices.Concat(spans, triggerPaths(text), vendorKeys(text), privateKeys(text))
	}
	return spans
}

// isFixture reports whether a value is made up. Only text from anywhere may be
// source code: in what the platform says, a weak secret is still a real one.
func (r Redactor) isFixture(value string) bool { return r.scope == Anywhere && secret.IsFixture(value) }

// scan calls match at each place where text has the marker. match returns the
// secret there, or an empty span, and how far it has read: the search goes on
// from that point, which keeps it linear.
func scan(text, marker string, match func(at int) (found span, read int)) []span {
	var spans []span
	for from := 0; ; {
		var i int
		if len(marker) == 1 { // signs are so dense that the way through strings.Index counts
			i = strings.IndexByte(text[from:], marker[0])
		} else {
			i = strings.Index(text[from:], marker)
		}
		if i < 0 {
			return spans
		}
		found, read := match(from + i)
		if found.end > found.start {
			spans = append(spans, found)
		}
		from = max(read, from+i+len(marker))
	}
}

// skip returns the end of the run of bytes, from start on, that are in a class.
func skip(text string, start int, in func(byte) bool) int {
	for start < len(text) && in(text[start]) {
		start++
	}
	return start
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isHex(b byte) bool { return isDigit(b) || 'a' <= b && b <= 'f' }

// isWord is the alphabet of identifiers, and of base64url.
func isWord(b byte) bool { return classes[b] >= 'w' }

// isToken adds what plain base64 and JWTs use.
func isToken(b byte) bool { return classes[b] >= 't' }

// isAddress adds the rest of what a URL is read up to.
func isAddress(b byte) bool { return classes[b] >= 'a' }

// classes has, under each byte, the initial of the narrowest of those three that it is in.
const classes = "" +
	"................................" +
	//!"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~
	".....aa....t.wttwwwwwwwwwwa..t.aawwwwwwwwwwwwwwwwwwwwwwwwww....w.wwwwwwwwwwwwwwwwwwwwwwwwww...t." +
	"................................................................" +
	"................................................................"
