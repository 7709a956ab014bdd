package exchange

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/text"
)

// The ways in which an exchange fails.
const (
	SignedOut         fault.Code = "SIGNED_OUT"           // no credential, or one that is refused
	SignInUnavailable fault.Code = "SIGN_IN_UNAVAILABLE"  // a session could not be refreshed just now
	Forbidden         fault.Code = "FORBIDDEN"            // the credential lacks a scope, or access to the agent
	NotFound          fault.Code = "NOT_FOUND"            // no such agent, primitive or version
	Timeout           fault.Code = "PLATFORM_TIMEOUT"     // no answer in time
	Unavailable       fault.Code = "PLATFORM_UNAVAILABLE" // no connection, or the platform is failing or busy
	BadReply          fault.Code = "BAD_REPLY"            // an answer that is not the platform's, or is too large
	Refused           fault.Code = "PLATFORM_REFUSED"     // the platform turned the request down
)

const (
	tryLater   = "Try again in a minute."
	checkRoute = "Check the network, any proxy and LUA_API_URL, then try again."
)

func failure(code fault.Code, cause, hint string) *fault.Error {
	return fault.New(code, "%s", cause).Try(hint)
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
func (s signIn) refusal(status int, body []byte, scope string) *fault.Error {
	const longestCode, longestMessage = 64, 300
	body, _ = s.redactor.JSON(body)
	said := complaintIn(body)
	if status < http.StatusMultipleChoices && said.status != 0 {
		status = said.status
	}
	explain := func(code fault.Code, cause, hint string) *fault.Error {
		if said.code != "" {
			cause = text.Brief(said.code, longestCode) + ": " + cause
		}
		detail := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, text.Brief(said.message, longestMessage)), ": ")
		return failure(code, cause+" ("+detail+")", hint)
	}
	const page = "an HTML page came in place of the platform's answer"
	switch {
	case status == http.StatusUnauthorized && strings.Contains(strings.ToLower(said.message), "not an admin"):
		return explain(Forbidden, "this account has no access to the agent",
			"Check the agent's id, or ask an admin of its organisation for access.")
	case status == http.StatusUnauthorized:
		return explain(SignedOut, "the platform refused "+string(s.Source), replaceHint(s.Source))
	case isPage(body) && isTemporary(status):
		return explain(Unavailable, page, "The platform, or a proxy before it, is down. "+tryLater)
	case isPage(body):
		return explain(BadReply, page, checkRoute)
	case status == http.StatusForbidden:
		return explain(Forbidden, "the platform denied access", "This needs the scope "+cmp.Or(scope, "for this write")+
			" and access to the agent. Ask an admin for them, or use a credential that has them.")
	case status == http.StatusNotFound:
		return explain(NotFound, "the platform has no such thing", "Check the agent's id and the name.")
	case status == http.StatusTooManyRequests:
		return explain(Unavailable, "the platform is limiting requests", tryLater)
	case status >= http.StatusInternalServerError:
		return explain(Unavailable, "the platform failed", tryLater)
	}
	return explain(Refused, "the platform refused the request", "Check the arguments.")
}
