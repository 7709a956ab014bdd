package redact

import (
	"strings"

	"lua-agent-builder/lib/secret"
)

// vendors holds the prefixes of the keys of the services that agents call most. eyJ starts a JWT.
var vendors = [...]struct {
	// The prefixes of a row share the marker, so that one search finds them all.
	marker   string
	prefixes []string
	shortest int
	// common is set if ordinary words start so too, and the rest must look random.
	common bool
}{
	{marker: "k_", prefixes: []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_"}, shortest: 8},
	{marker: "k-", prefixes: []string{"sk-live-", "sk-test-", "sk-proj-", "sk-ant-"}, shortest: 8},
	{marker: "xox", prefixes: []string{"xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"}, shortest: 8},
	{marker: "A", prefixes: []string{"AKIA", "ASIA", "AIza"}, shortest: 16},
	{marker: "gh", prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, shortest: 16},
	{marker: "pat", prefixes: []string{"shpat_", "github_pat_", "glpat-"}, shortest: 16},
	{marker: "pss_", prefixes: []string{"shpss_"}, shortest: 16},
	{marker: "k-", prefixes: []string{"sk-"}, shortest: 16, common: true},
	{marker: "G.", prefixes: []string{"SG."}, shortest: 16, common: true},
	{marker: "pm_", prefixes: []string{"npm_"}, shortest: 16, common: true},
	{marker: "J", prefixes: []string{"eyJ"}, shortest: 16, common: true},
}

// vendorKeys finds other services' keys by their prefixes.
func vendorKeys(text string) []span {
	var spans []span
	for _, vendor := range vendors {
		spans = append(spans, scan(text, vendor.marker, func(at int) (span, int) {
			prefix, found := prefixAround(text, at, vendor.marker, vendor.prefixes)
			if !found || !startsWord(text[:prefix.start]) {
				return span{}, at
			}
			end := skip(text, prefix.end, func(b byte) bool { return isWord(b) || b == '.' })
			key := strings.TrimRight(text[prefix.end:end], ".")
			if len(key) < vendor.shortest || secret.IsPlaceholder(key) || vendor.common && !looksRandom(key) {
				return span{}, end
			}
			return span{prefix.start, prefix.end + len(key)}, end
		})...)
	}
	return spans
}

// prefixAround returns the place of the prefix whose marker is at a place in text.
func prefixAround(text string, at int, marker string, prefixes []string) (place span, found bool) {
	for _, prefix := range prefixes {
		if start := at - strings.Index(prefix, marker); start >= 0 && strings.HasPrefix(text[start:], prefix) {
			return span{start, start + len(prefix)}, true
		}
	}
	return span{}, false
}

// startsWord reports whether a word can start after text, as it can after \n, %20 or \u0020.
func startsWord(text string) bool {
	n := len(text)
	afterEscape := n >= 2 && text[n-2] == '\\' || n >= 3 && text[n-3] == '%' || n >= 6 && text[n-6:n-4] == `\u`
	return n == 0 || !isWord(text[n-1]) || afterEscape
}

// privateKeys finds PEM blocks. One that was cut short runs to the end of the text, or of the quotes around it.
func privateKeys(text string) []span {
	const begin, kind, longestHead = "-----BEGIN ", "PRIVATE KEY-----", 40
	return scan(text, begin, func(at int) (span, int) {
		head := strings.Index(text[at:min(at+longestHead, len(text))], kind)
		if head < 0 {
			return span{}, at
		}
		start := at + head + len(kind)
		body, _, closed := strings.Cut(text[start:], kind)
		end := start + len(body)
		if unquoted, _, quoted := strings.Cut(body, `"`); closed {
			end += len(kind)
		} else if quoted {
			end = start + len(strings.TrimRight(unquoted, `\`))
		}
		return span{at, end}, end
	})
}
