package fakeplatform

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"
)

// A Request is one that the platform received, whatever it answered.
type Request struct {
	Method string
	// Path is the host, for a request that came to the platform as to a proxy.
	Path   string
	Query  url.Values
	Header http.Header
	Body   string
}

// String is the method and the path, such as "GET /admin/agents/ID".
func (r Request) String() string { return r.Method + " " + r.Path }

// Requests returns every request so far, oldest first.
func (p *Platform) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Matching returns the requests whose String matches a regular expression.
func (p *Platform) Matching(pattern string) []Request {
	re := regexp.MustCompile(pattern)
	return slices.DeleteFunc(p.Requests(), func(r Request) bool { return !re.MatchString(r.String()) })
}

// Releases returns the String of each request that asked to change what is
// live: a publish, a promote, an activation, or an edit of the agent itself.
func (p *Platform) Releases() []string {
	var lines []string
	for _, r := range p.Matching(`/(publish|promote|activate|deactivate|sub-agent|persona/version/\d+)$`) {
		lines = append(lines, r.String())
	}
	return lines
}

// A Fault spoils the requests that it matches.
type Fault struct {
	// Match is a regular expression on a request's String. Empty matches all.
	Match string
	// Delay holds the request before it is answered.
	Delay time.Duration
	// Status, if set, is sent with Body in place of the route's reply.
	Status int
	Body   string
	// Times limits the fault to the first so many matches. Zero is no limit.
	Times int

	pattern *regexp.Regexp
	hits    int
}

// Inject adds a fault. Of several that match, the oldest applies.
func (p *Platform) Inject(f Fault) {
	f.pattern = regexp.MustCompile(f.Match)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, &f)
}

// Heal removes every injected fault.
func (p *Platform) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = nil
}

// record notes a request, and returns the fault that it meets, if any.
func (p *Platform) record(r *http.Request, body []byte) Fault {
	request := Request{r.Method, r.URL.Path, r.URL.Query(), r.Header.Clone(), string(body)}
	if isForElsewhere(r) {
		request.Path = r.URL.Host
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, f := range p.faults {
		if (f.Times == 0 || f.hits < f.Times) && f.pattern.MatchString(request.String()) {
			f.hits++
			return *f
		}
	}
	return Fault{}
}

func (f Fault) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Status)
	fmt.Fprint(w, cmp.Or(f.Body, `{"message":"`+http.StatusText(f.Status)+`"}`))
}

// isForElsewhere reports a request that asks the platform, as a proxy, to reach
// another host. It is recorded and refused.
func isForElsewhere(r *http.Request) bool {
	return r.URL.Host != "" && r.URL.Host != tokenHost
}
