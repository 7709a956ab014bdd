package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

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
	tryLater   = "Try again in a minute."
	checkRoute = "Check the network, any proxy and LUA_API_URL, then try again."
)

func failure(kind Fault, cause, next string) *Error {
	return &Error{Fault: kind, Cause: cause, Next: next}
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
	message, code string
	status        int
}

func complaintIn(body []byte) complaint {
	field := func(name string) gjson.Result {
		if inner := gjson.GetBytes(body, "error."+name); inner.String() != "" {
			return inner
		}
		return gjson.GetBytes(body, name)
	}
	if !gjson.ValidBytes(body) {
		return complaint{}
	}
	said := complaint{field("message").String(), field("code").String(), int(field("statusCode").Int())}
	if phrase := gjson.GetBytes(body, "error").Str; phrase != strings.ToUpper(phrase) || strings.Contains(phrase, " ") {
		said.message = cmp.Or(said.message, phrase)
	} else {
		said.code = cmp.Or(phrase, said.code)
	}
	return said
}

// refusal explains a reply that reports a failure. scope is what the route needs.
func (s signIn) refusal(status int, body []byte, scope string) *Error {
	const longestCode, longestMessage = 64, 300
	body, _ = s.redactor.JSON(body)
	said := complaintIn(body)
	if status < http.StatusMultipleChoices && said.status != 0 {
		status = said.status
	}
	e := &Error{Status: status, Code: OneLine(said.code, longestCode)}
	detail := fmt.Sprintf(" (HTTP %d)", status)
	if said.message != "" {
		detail = fmt.Sprintf(" (HTTP %d: %s)", status, OneLine(said.message, longestMessage))
	}
	switch {
	case isPage(body) && status != http.StatusUnauthorized:
		e.Fault, e.Cause, e.Next = BadReply, "an HTML page came in place of the platform's answer"+detail, checkRoute
		if isTemporary(status) {
			e.Fault, e.Next = Unavailable, "The platform, or a proxy before it, is down. "+tryLater
		}
	case status == http.StatusUnauthorized && strings.Contains(strings.ToLower(said.message), "not an admin"):
		e.Fault, e.Cause = Forbidden, "this account has no access to the agent"+detail
		e.Next = "Check the agent's id, or ask an admin of its organisation for access."
	case status == http.StatusUnauthorized:
		e.Fault, e.Cause, e.Next = SignedOut, "the platform refused "+string(s.Source)+detail, replaceHint(s.Source)
	case status == http.StatusForbidden:
		e.Fault, e.Cause = Forbidden, "the platform denied access"+detail
		e.Next = "This needs the scope " + cmp.Or(scope, "for this write") + " and access to the agent. Ask an admin for them, or use a credential that has them."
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

// OneLine makes the platform's words fit a message or a terminal.
func OneLine(words string, limit int) string {
	words = strings.Join(strings.FieldsFunc(words, func(r rune) bool { return r == ' ' || !unicode.IsGraphic(r) }), " ")
	if len(words) > limit {
		return strings.ToValidUTF8(words[:limit], "") + "…"
	}
	return words
}
