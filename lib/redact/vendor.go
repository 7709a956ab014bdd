package redact

import "strings"

// vendorPrefixes start the keys of the services that agents call most. eyJ starts a JWT.
var vendorPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "AKIA", "ASIA", "AIza", "SG.", "shpat_", "shpss_", "npm_",
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "eyJ",
}

// vendorKeys finds other services' keys by their prefixes.
func vendorKeys(text string) []span {
	const shortestKey = 16
	var spans []span
	for _, prefix := range vendorPrefixes {
		spans = append(spans, scan(text, prefix, func(at int) (span, int) {
			if !startsWord(text[:at]) {
				return span{}, at
			}
			start := at + len(prefix)
			end := skip(text, start, func(b byte) bool { return isWord(b) || b == '.' })
			key := strings.TrimRight(text[start:end], ".")
			if len(key) < shortestKey || !looksRandom(key) {
				return span{}, end
			}
			return span{at, start + len(key)}, end
		})...)
	}
	return spans
}

// startsWord reports whether a word can start after text, as it can after \n or %20.
func startsWord(text string) bool {
	n := len(text)
	return n == 0 || !isWord(text[n-1]) || n >= 2 && text[n-2] == '\\' || n >= 3 && text[n-3] == '%'
}

// privateKeys finds PEM blocks. One that was cut short runs to the end of the text.
func privateKeys(text string) []span {
	const begin, kind, longestHead = "-----BEGIN ", "PRIVATE KEY-----", 40
	return scan(text, begin, func(at int) (span, int) {
		head := strings.Index(text[at:min(at+longestHead, len(text))], kind)
		if head < 0 {
			return span{}, at
		}
		_, rest, _ := strings.Cut(text[at+head+len(kind):], kind)
		return span{at, len(text) - len(rest)}, len(text) - len(rest)
	})
}
