// Package exchange is the plugin's one HTTP exchange with the Lua platform: the
// sign-in, the request, and the verdict on the reply. A [Reader] can only GET,
// and a [Writer] makes QA's few writes. Every failure is an [*fault.Error].
package exchange

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/release"
)

const maxReply = 16 << 20

// A request is one HTTP request.
type request struct {
	method string
	// target is the path and the query.
	target string
	body   []byte
	// scope is what a credential needs for it, if that is known.
	scope string
	limit time.Duration
}

// An outcome is what one request came to.
type outcome struct {
	// data is the reply without its envelope. It is not redacted.
	data       json.RawMessage
	failure    *fault.Error
	temporary  bool // another attempt may do better
	retryAfter time.Duration
}

// send is the only way to the network. A success is JSON, under a 2xx status,
// that does not call itself a failure.
func (s signIn) send(ctx context.Context, r request) outcome {
	ctx, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, r.method, s.base+r.target, bytes.NewReader(r.body))
	if err != nil {
		return s.unanswered(ctx, err)
	}
	out.Header.Set("Authorization", "Bearer "+string(s.bearer))
	out.Header.Set("Accept", "application/json")
	out.Header.Set("X-Lua-Client", "claude-plugin/"+release.Version)
	if r.body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	response, err := s.http.Do(out)
	if err != nil {
		return s.unanswered(ctx, err)
	}
	defer response.Body.Close()
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		s.ahead.Store(int64(time.Until(date) + time.Second/2)) // the header is cut to whole seconds
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return s.unanswered(ctx, err)
	}
	if len(body) > maxReply {
		return outcome{failure: failure(BadReply, "the platform's answer is too large: over 16 MB", "Ask for less.")}
	}

	data, succeeded := unwrap(body)
	switch status := response.StatusCode; {
	case status >= http.StatusMultipleChoices, !succeeded, isPage(body):
		refusal := s.refusal(status, body, r.scope)
		return outcome{failure: refusal, temporary: isTemporary(status), retryAfter: retryAfter(response.Header)}
	case status == http.StatusNoContent:
		return outcome{data: json.RawMessage("null")}
	case !json.Valid(data):
		return outcome{failure: failure(BadReply, "the platform's answer is not JSON", checkRoute)}
	}
	return outcome{data: data}
}

// unwrap takes the data out of {success, data, error}. Any other body is the data itself.
func unwrap(body []byte) (data json.RawMessage, succeeded bool) {
	var envelope struct {
		Success *bool           `json:"success"`
		Data    json.RawMessage `json:"data"`
	}
	if json.Unmarshal(body, &envelope) != nil || envelope.Success == nil {
		return body, true
	}
	if envelope.Data == nil {
		return body, *envelope.Success
	}
	return envelope.Data, *envelope.Success
}

// unanswered explains a request that got no whole reply. A timeout is not tried
// again, since someone has waited for it already.
func (s signIn) unanswered(ctx context.Context, err error) outcome {
	if ctx.Err() != nil {
		return outcome{failure: timedOut()}
	}
	if redirect, ok := errors.AsType[*fault.Error](err); ok {
		return outcome{failure: redirect}
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	cause := "the platform cannot be reached: " + s.redactor.Text(err.Error())
	return outcome{failure: failure(Unavailable, cause, checkRoute), temporary: true}
}

func timedOut() *fault.Error {
	return failure(Timeout, "the platform did not answer in time", "Check the network, then try again.")
}

func isTemporary(status int) bool {
	serverFailed := http.StatusInternalServerError <= status && status <= http.StatusGatewayTimeout
	return serverFailed || status == http.StatusTooManyRequests
}

func isPage(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\uFEFF \t\r\n"), []byte("<"))
}

// retryAfter reads the header in either form: seconds, or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
