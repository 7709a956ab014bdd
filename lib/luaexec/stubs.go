package luaexec

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/credential"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
)

// A Stub answers the requests of a local run that match it, and they are not sent.
type Stub struct {
	// Request is a method and a URL, in each of which * stands for any text. The
	// URL's query is compared only if this has one.
	Request string
	// Status is 200 if it is 0.
	Status int
	// Reply is the body. A JSON string is sent as plain text.
	Reply json.RawMessage
}

// Check says what is wrong with a stub, if anything.
func (s Stub) Check() error {
	method, address, _ := strings.Cut(strings.Join(strings.Fields(s.Request), " "), " ")
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	isMethod := method == "*" || method != "" && strings.Trim(strings.ToUpper(method), letters) == ""
	isAddress := strings.HasPrefix(address, "*") || preload.Origin(address) != ""
	switch {
	case !isMethod || !isAddress || strings.Contains(address, " "):
		return fault.New(fault.Failed, "the stub %q is not a method and a whole URL", s.Request).
			Try(`Write it like "DELETE */custom-data/orders/*" or "POST https://api.example.com/v1/refunds".`)
	case s.Status != 0 && (s.Status < http.StatusOK || s.Status > 599):
		return fault.New(fault.Failed, "the stub %q has the status %d", s.Request, s.Status).
			Try("Give one from 200 to 599.")
	case len(s.Reply) > 0 && !json.Valid(s.Reply):
		return fault.New(fault.Failed, "the reply of the stub %q is not JSON", s.Request)
	}
	return nil
}

func (s Stub) rule() preload.Rule {
	method, address, _ := strings.Cut(strings.Join(strings.Fields(s.Request), " "), " ")
	method = strings.ReplaceAll(strings.ToUpper(method), "*", `(?!CONNECT )\S+`)
	rule := preload.Rule{
		Match:  "^" + method + " " + strings.ReplaceAll(preload.Literal(address), `\*`, ".*") + `/?(\?.*)?$`,
		Status: max(s.Status, http.StatusOK), Type: "application/json", Body: string(s.Reply),
	}
	if strings.HasPrefix(rule.Body, `"`) && json.Unmarshal(s.Reply, &rule.Body) == nil {
		rule.Type = "text/plain"
	}
	switch rule.Status {
	case http.StatusNoContent, http.StatusResetContent, http.StatusNotModified:
		rule.Body = ""
	}
	return rule
}

// WithStubs returns a local run that sends no request but a GET or a HEAD, and lua-cli's
// own renewal of a sign-in. The first stub that matches a request answers it. Any other
// request or socket fails. [Output.Requests] lists both. The list may be empty.
func (c Call) WithStubs(stubs []Stub) Call {
	for _, stub := range stubs {
		if err := stub.Check(); err != nil {
			return Call{err: err}
		}
	}
	c.stubs = append([]Stub{}, stubs...)
	return c
}

// A Request is one that a run with stubs did not send.
type Request struct {
	preload.Request
	// Stub is the index of the one that answered, or Unmatched.
	Stub int
}

// Unmatched marks a request that no stub answered, and that therefore failed.
const Unmatched = -1

func (r Runner) runStubbed(ctx context.Context, call Call, environ host.Env, at credential.Endpoints) (Output, error) {
	dir, err := os.MkdirTemp("", "lua-stubs-")
	if err != nil {
		return Output{}, err
	}
	defer os.RemoveAll(dir)
	rules := []preload.Rule{preload.Renewal(preload.Origin(at.Auth))}
	for _, stub := range call.stubs {
		rules = append(rules, stub.rule())
	}
	rules = append(rules, preload.Reads(), preload.Rule{
		Status: http.StatusBadRequest, Type: "application/json", // SDKs retry a 409 or a 5xx
		Body: `{"success":false,"message":"no stub matches this request, so it was not sent"}`,
	})
	option, err := preload.Stubs(dir, rules)
	if err != nil {
		return Output{}, err
	}
	// Loaded last, the stubs see a request before the backstop would hold it.
	out, ended := r.start(ctx, call, r.Dir, environ.With("NODE_OPTIONS="+environ.Get("NODE_OPTIONS")+" "+option))
	answers, err := preload.Answers(dir)
	if err != nil {
		return out, err
	}
	redactor := redact.New(r.Environ, r.Dir).In(redact.Logs)
	for _, answer := range answers {
		request := Request{answer.Request, Unmatched}
		if request.URL = redactor.Text(request.URL); answer.Rule >= 1 && answer.Rule <= len(call.stubs) {
			request.Stub = answer.Rule - 1
		}
		out.Requests = append(out.Requests, request)
	}
	return out, ended
}
