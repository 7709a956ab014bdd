package platform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"lua-agent-builder/lib/credential"
)

// A Fault is the kind of a failure.
type Fault int

// The faults.
const (
	SignedOut         Fault = iota + 1 // no credential, or one that is refused
	SignInUnavailable                  // a session could not be refreshed just now
	Forbidden                          // the credential lacks a scope, or access to the agent
	NotFound                           // no such agent, primitive or version
	Timeout                            // no answer in time
	Unavailable                        // no connection, or the platform is failing or busy
	BadReply                           // an answer that is not the platform's, or is too large
	Refused                            // the platform turned the request down
)

// An Error is a failure in words for the user.
type Error struct {
	Fault Fault
	// Status and Code are the platform's HTTP status and error code, if it sent any.
	Status int
	Code   string
	// Cause says what happened, and Next what to do about it.
	Cause, Next string
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Cause, ".") + ". " + e.Next }

// FaultOf returns the fault behind an error of this package, and otherwise 0.
func FaultOf(err error) Fault {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Fault
	}
	return 0
}

const (
	tryLater    = "Try again in a minute."
	checkRoute  = "Check the network, any proxy and LUA_API_URL, then try again."
	checkUpdate = "If it happens again, update the plugin: the platform may have changed."
)

func signedOut(cause string) *Error {
	return &Error{Fault: SignedOut, Cause: cause, Next: credential.SignInHint}
}

func badReply(cause string) *Error {
	return &Error{Fault: BadReply, Cause: cause, Next: checkUpdate}
}

// replaceHint is the next step for a bad credential. Signing in again would not
// help while a variable outranks the stored one.
func replaceHint(source credential.Source) string {
	if source == credential.FromEnvironment || source == credential.FromDotenv {
		return "Replace or remove " + string(source) + ", which outranks any other sign-in. " + credential.SignInHint
	}
	return credential.SignInHint
}

// A complaint is an error as the platform words it. Its parts come flat or
// under "error", which may also be a code or a phrase.
type complaint struct {
	Message    text            `json:"message"`
	Code       text            `json:"code"`
	StatusCode number          `json:"statusCode"`
	Inner      json.RawMessage `json:"error"`
}

func complaintIn(body []byte) complaint {
	var outer, inner complaint
	var phrase text
	_ = json.Unmarshal(body, &outer) // whatever is there
	if json.Unmarshal(outer.Inner, &inner) != nil {
		_ = json.Unmarshal(outer.Inner, &phrase)
	}
	if string(phrase) == strings.ToUpper(string(phrase)) && !strings.Contains(string(phrase), " ") {
		inner.Code, phrase = cmp.Or(inner.Code, phrase), ""
	}
	return complaint{
		Message:    cmp.Or(inner.Message, outer.Message, phrase),
		Code:       cmp.Or(inner.Code, outer.Code),
		StatusCode: cmp.Or(inner.StatusCode, outer.StatusCode),
	}
}

// refusal explains a reply that reports a failure. scope is what the route needs.
func (c *Client) refusal(status int, body []byte, scope string) *Error {
	const longestCode, longestMessage = 64, 300
	said := complaintIn(body)
	if status < http.StatusMultipleChoices && said.StatusCode != 0 {
		status = int(said.StatusCode)
	}
	e := &Error{Status: status, Code: oneLine(string(said.Code), longestCode)}
	detail := fmt.Sprintf(" (HTTP %d)", status)
	if said.Message != "" {
		detail = fmt.Sprintf(" (HTTP %d: %s)", status, oneLine(string(said.Message), longestMessage))
	}
	switch {
	case isPage(body) && status != http.StatusUnauthorized:
		e.Fault, e.Cause, e.Next = BadReply, "an HTML page came in place of the platform's answer"+detail, checkRoute
		if isPassing(status) {
			e.Fault, e.Next = Unavailable, "The platform, or a proxy before it, is down. "+tryLater
		}
	case status == http.StatusUnauthorized && strings.Contains(strings.ToLower(string(said.Message)), "not an admin"):
		e.Fault, e.Cause = Forbidden, "this account has no access to the agent"+detail
		e.Next = "Check the agent's id, or ask an admin of its organisation for access."
	case status == http.StatusUnauthorized:
		e.Fault, e.Cause, e.Next = SignedOut, "the platform refused "+string(c.Source)+detail, replaceHint(c.Source)
	case status == http.StatusForbidden:
		e.Fault, e.Cause = Forbidden, "the platform denied access"+detail
		e.Next = "This needs the scope " + scope + " and access to the agent. Ask an admin for them, or use a credential that has them."
	case status == http.StatusNotFound:
		e.Fault, e.Cause, e.Next = NotFound, "the platform has no such thing"+detail, "Check the agent's id and the name."
	case status == http.StatusTooManyRequests:
		e.Fault, e.Cause, e.Next = Unavailable, "the platform is limiting requests"+detail, tryLater
	case status >= http.StatusInternalServerError:
		e.Fault, e.Cause, e.Next = Unavailable, "the platform failed"+detail, tryLater
	default:
		e.Fault, e.Cause, e.Next = Refused, "the platform refused the request"+detail, "Check the arguments."
	}
	return e
}

// oneLine makes the platform's words fit a message or a terminal.
func oneLine(words string, limit int) string {
	words = strings.Join(strings.FieldsFunc(words, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }), " ")
	if len(words) > limit {
		return strings.ToValidUTF8(words[:limit], "") + "…"
	}
	return words
}
