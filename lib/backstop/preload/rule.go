package preload

import (
	"strings"
)

// A Rule decides on the requests that it matches. One without a Status lets them be sent.
type Rule struct {
	// Match is a regular expression for "METHOD URL".
	Match string `json:"match"`
	// Fields must all be in the request's JSON body.
	Fields map[string]string `json:"fields,omitempty"`

	Status int    `json:"status,omitempty"`
	Type   string `json:"type"`
	Body   string `json:"body"`
}

// Reads lets pass the requests that change nothing.
func Reads() Rule { return Rule{Match: `^(GET|HEAD) `} }

// Renewal lets pass lua-cli's own renewal of a sign-in, whose host for sign-in matches auth.
func Renewal(auth string) Rule {
	tokens := `(https://securetoken\.googleapis\.com|` + auth + `)/v1/token\?`
	// A sign-in that has no session yet registers one, and exchanges the token that it gets.
	register := `(` + auth + `)/auth/sessions/register$`
	const exchange = `https://identitytoolkit\.googleapis\.com/v1/accounts:signInWithCustomToken\?`
	return Rule{Match: `^POST (` + tokens + `|` + register + `|` + exchange + `)`}
}

// Origin returns a pattern for the scheme, host and port of an address as Node.js
// writes them, or "" if it has none.
func Origin(address string) string {
	scheme, rest, ok := strings.Cut(strings.ToLower(strings.TrimSpace(address)), "://")
	if !ok {
		return ""
	}
	authority, _, _ := strings.Cut(rest, "/")
	authority = authority[strings.LastIndex(authority, "@")+1:]
	usualPort := map[string]string{"http": ":80", "https": ":443"}[scheme]
	return Literal(scheme + "://" + strings.TrimSuffix(authority, usualPort))
}

// Literal returns a pattern for exactly this text. Package regexp has one too, and
// would add to the start of every hook.
func Literal(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`\.+*?()|[]{}^$`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

// A Request is one that was not sent. Its URL has no query, which may hold a secret.
type Request struct {
	// Method is CONNECT for a socket that is not a plain HTTP request.
	Method string `json:"method"`
	URL    string `json:"url"`
}

func (r Request) String() string { return r.Method + " " + r.URL }

// List names requests in a sentence.
func List(requests []Request) string {
	names := make([]string, len(requests))
	for i, r := range requests {
		names[i] = r.String()
	}
	return strings.Join(names, ", ")
}
