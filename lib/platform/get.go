package platform

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/release"
)

const (
	maxAttempts   = 3
	maxRedirects  = 5
	maxConcurrent = 16
	maxReply      = 16 << 20
)

// limits are the client's times, which tests shorten.
type limits struct {
	request     time.Duration // for one attempt, with its body
	firstWait   time.Duration // before the first retry; it then doubles
	longestWait time.Duration // a longer Retry-After is reported, not waited for
}

var defaultLimits = limits{request: 10 * time.Second, firstWait: 250 * time.Millisecond, longestWait: 10 * time.Second}

// A route is one thing to read.
type route struct {
	// path has a * for each of ids.
	path  string
	ids   []string
	query url.Values
	// scope is what a credential needs for it.
	scope string
}

// target returns the route's path and query, with each id as one segment.
func (r route) target() (string, error) {
	path := r.path
	for _, id := range r.ids {
		if id == "" || id == "." || id == ".." { // servers resolve dots, escaped or not
			return "", &Error{Fault: NotFound, Cause: fmt.Sprintf("%q is not an id", id), Next: "Check the agent's id."}
		}
		path = strings.Replace(path, "*", url.PathEscape(id), 1) // which escapes * too
	}
	if len(r.query) > 0 {
		path += "?" + r.query.Encode()
	}
	return path, nil
}

// get reads a route into a T, and tries again after a passing failure.
func get[T any](ctx context.Context, c *Client, r route) (T, error) {
	var value T
	target, err := r.target()
	if err != nil {
		return value, err
	}
	for attempt := 1; ; attempt++ {
		got := c.attempt(ctx, target, r.scope)
		if got.failure == nil {
			if json.Unmarshal(got.data, &value) != nil {
				return value, misshapen()
			}
			return value, nil
		}
		if !got.passing || attempt == maxAttempts || !c.wait(ctx, attempt, got.retryAfter) {
			if got.retryAfter > 0 {
				got.failure.Next = fmt.Sprintf("Try again in %.0f seconds, as the platform asks.", got.retryAfter.Seconds())
			}
			return value, got.failure
		}
	}
}

func misshapen() *Error { return badReply("the platform's answer does not have the expected shape") }

// wait sleeps before a retry. It is false, at once, if there is no time for one.
func (c *Client) wait(ctx context.Context, attempt int, asked time.Duration) bool {
	own := c.limits.firstWait << (attempt - 1)
	pause := max(asked, own/2+rand.N(own/2))
	if deadline, ok := ctx.Deadline(); pause > c.limits.longestWait || ok && time.Until(deadline) < pause {
		return false
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// An outcome is what one attempt came to.
type outcome struct {
	data       json.RawMessage
	failure    *Error
	passing    bool // another attempt may do better
	retryAfter time.Duration
}

// attempt is the package's only way to the network.
func (c *Client) attempt(ctx context.Context, target, scope string) outcome {
	ctx, cancel := context.WithTimeout(ctx, c.limits.request)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+target, nil)
	if err != nil {
		return c.unanswered(ctx, err)
	}
	request.Header.Set("Authorization", "Bearer "+string(c.bearer))
	request.Header.Set("Accept", "application/json")
	request.Header.Set("X-Lua-Client", "claude-plugin/"+release.Version)
	response, err := c.http.Do(request)
	if err != nil {
		return c.unanswered(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return c.unanswered(ctx, err)
	}
	if len(body) > maxReply {
		return outcome{failure: &Error{Fault: BadReply, Cause: "the platform's answer is too large: over 16 MB", Next: "Ask for less."}}
	}
	body, _ = c.redactor.JSON(body)

	data, succeeded := unwrap(body)
	switch status := response.StatusCode; {
	case status >= http.StatusMultipleChoices, !succeeded, isPage(body):
		return outcome{failure: c.refusal(status, body, scope), passing: isPassing(status), retryAfter: retryAfter(response.Header)}
	case !json.Valid(data):
		return outcome{failure: &Error{Fault: BadReply, Cause: "the platform's answer is not JSON", Next: checkRoute}}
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
// again: someone is waiting, and has waited already.
func (c *Client) unanswered(ctx context.Context, err error) outcome {
	if ctx.Err() != nil {
		return outcome{failure: timedOut()}
	}
	if redirect, ok := errors.AsType[*Error](err); ok {
		return outcome{failure: redirect}
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	cause := "the platform cannot be reached: " + c.redactor.Text(err.Error())
	return outcome{failure: &Error{Fault: Unavailable, Cause: cause, Next: checkRoute}, passing: true}
}

func timedOut() *Error {
	return &Error{Fault: Timeout, Cause: "the platform did not answer in time", Next: "Check the network, then try again."}
}

// stayOnHost refuses a redirect to another scheme, host or port. On its own,
// net/http would pass the credential to another port or a subdomain.
func stayOnHost(next *http.Request, via []*http.Request) error {
	switch first := via[0].URL; {
	case next.URL.Scheme != first.Scheme || !strings.EqualFold(next.URL.Host, first.Host):
		const longestHost = 100
		cause := "the platform redirected to another host, " + oneLine(next.URL.Scheme+"://"+next.URL.Host, longestHost) + ", which does not get the credential"
		return &Error{Fault: BadReply, Cause: cause, Next: checkRoute}
	case len(via) > maxRedirects:
		return &Error{Fault: BadReply, Cause: "the platform redirected too many times", Next: checkRoute}
	}
	return nil
}

func isPassing(status int) bool {
	return status == http.StatusTooManyRequests || http.StatusInternalServerError <= status && status <= http.StatusGatewayTimeout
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
