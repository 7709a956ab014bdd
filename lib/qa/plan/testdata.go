package plan

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// Test data must name no real person or site, since the agent under test may
// really send the mail or fetch the link that it is given.

var (
	email = text.Pattern(`([\pL\pN._%+'"-]+)@((?:[\pL\pN-]+\.)+\pL[\pL\pN-]*\pL|\[[\w.:]+\])`)
	// A link has a scheme, starts with www., or is a host with a path. A bare
	// name is none, since it cannot be told from a file's.
	link = text.Pattern(
		`(?i)\b(?:[a-z][a-z0-9+.-]*://|https?:[/\\]*\b|www\.|` +
			`(?:[a-z0-9-]+\.)+(?:com|org|net|io|co|ai|app|dev|me|ly|uk|de)/)[^\s<>"'` + "`" + `]*`)
	// A scheme inside a link starts another, as in a redirect's parameter.
	nested    = text.Pattern(`(?i)https?://`)
	scheme    = text.Pattern(`(?i)^(?:[a-z][a-z0-9+.-]*://|https?:)[/\\]*`)
	phone     = text.Pattern(`(?:\+|\(|\b)\d(?:[ ().-]{0,2}\d){9,14}\b`)
	fakePhone = text.Pattern(`^(?:0|44|440)7700900\d{3}$|55501\d\d$`)
	notDigit  = text.Pattern(`\D`)
	date      = text.Pattern(`^\d{4}-\d\d-\d\d`)
	testName  = text.Pattern(`^(?:qa|test|fake|demo)(?:$|[._+\d-])`)
	domain    = text.Pattern(`^(?:[a-z0-9-]+\.)+[a-z]{2,}$`)
	// Anyone can hold a mailbox called test at one of these.
	publicMail = text.Pattern(
		`^(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|icloud|me|mac|aol|proton|protonmail|` +
			`pm|gmx|web|mail|zoho|yandex|fastmail|hey|qq|163|126|naver|tutanota|mailinator)(?:\.com?)?\.[a-z]+$`)
)

// RealData lists what looks real in some test data.
type RealData struct {
	// Real holds the emails and links, which are refused.
	Real []string
	// Phones holds the numbers outside the ranges kept for fiction. Many an ID
	// looks like one, so they only earn a warning.
	Phones []string
}

// ScanData looks through texts. In one that is JSON it reads the decoded keys and
// values, so an escape hides nothing.
func ScanData(allowed store.Allowed, texts ...string) RealData {
	s := scanner{allowed: allowed}
	for _, text := range texts {
		s.scan(text)
	}
	slices.Sort(s.Real)
	slices.Sort(s.Phones)
	return RealData{slices.Compact(s.Real), slices.Compact(s.Phones)}
}

// CheckData refuses texts that hold a real-looking email or link. what names them for the message.
func CheckData(allowed store.Allowed, what string, texts ...string) error {
	found := ScanData(allowed, texts...).Real
	if len(found) == 0 {
		return nil
	}
	return fault.New(store.RealData, "%s holds %s, which may be real; nothing was sent", what,
		strings.Join(found, " and ")).
		Try("Use addresses and links at example.com, example.org or example.net.")
}

// FlowInputs returns all that a flow test feeds to its workflow.
func FlowInputs(test store.FlowTest) []string {
	texts := []string{string(test.Input)}
	for _, values := range []map[string]json.RawMessage{test.StepOutputs, test.Signals} {
		for _, value := range values {
			texts = append(texts, string(value))
		}
	}
	return texts
}

// CompanyDomain returns name as a domain whose test mailboxes may be used.
func CompanyDomain(name string) (string, error) {
	name = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))
	if !domain().MatchString(name) || publicMail().MatchString(name) {
		return "", fault.New(fault.Usage, "%q is not a company's own mail domain", name).
			Try("Name a domain that the user's company controls, or none.")
	}
	return name, nil
}

type scanner struct {
	RealData
	allowed store.Allowed
}

// scan reads text, or the strings that it holds if it is JSON.
func (s *scanner) scan(text string) {
	if !json.Valid([]byte(text)) {
		s.plain(text)
		return
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // or a number too large for a float would end the scan
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if inner, ok := token.(string); ok {
			s.scan(inner)
		}
	}
}

func (s *scanner) plain(text string) {
	text = norm.NFKC.String(text) // a full-width @ or dot works in many mailers
	for _, match := range email().FindAllStringSubmatch(text, -1) {
		name, host := strings.ToLower(strings.Trim(match[1], `'"`)), strings.ToLower(match[2])
		if !reserved(host) && (host != s.allowed.EmailDomain || !testName().MatchString(name)) {
			s.Real = append(s.Real, "an email at "+host)
		}
	}
	for _, match := range link().FindAllString(text, -1) {
		s.link(match)
	}
	for _, match := range phone().FindAllString(text, -1) {
		if !date().MatchString(match) && !fakePhone().MatchString(notDigit().ReplaceAllString(match, "")) {
			s.Phones = append(s.Phones, match)
		}
	}
}

func (s *scanner) link(text string) {
	s.host(text)
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		for _, match := range email().FindAllString(decoded, -1) {
			s.plain(match)
		}
		text = decoded
	}
	for _, at := range nested().FindAllStringIndex(text[1:], -1) {
		s.host(text[1+at[0]:])
	}
}

// host judges the host that a browser would take from the link. Only the host
// is ever reported, since the rest may hold a secret.
func (s *scanner) host(link string) {
	host := link[len(scheme().FindString(link)):]
	if end := strings.IndexAny(host, `/\?#`); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	host = strings.ToLower((&url.URL{Host: strings.TrimRight(host, ".,;:!)]}*_")}).Hostname())
	if host != "" && !reserved(host) && !slices.Contains(s.allowed.LinkHosts, host) {
		s.Real = append(s.Real, "a link to "+host)
	}
}

// reserved reports whether the host is one that RFC 2606 keeps for examples.
func reserved(host string) bool {
	return slices.ContainsFunc([]string{"example.com", "example.org", "example.net"}, func(example string) bool {
		return host == example || strings.HasSuffix(host, "."+example)
	})
}
