package redact

import (
	"strings"

	"lua-agent-builder/lib/secret"
)

// vendors holds the prefixes of the keys of the services that agents call most. eyJ starts a JWT.
var vendors = [...]struct {
	prefixes string
	shortest int
	// common is set if ordinary words start so too, and the rest must look random.
	common bool
}{
	{prefixes: "sk_live_ sk_test_ rk_live_ rk_test_ sk-live- sk-test- sk-proj- sk-ant- xoxa- xoxb- xoxp- xoxr- xoxs-", shortest: 8},
	{prefixes: "AKIA ASIA AIza shpat_ shpss_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", shortest: 16},
	{prefixes: "sk- SG. npm_ eyJ", shortest: 16, common: true},
}

// vendorKeys finds other services' keys by their prefixes.
func vendorKeys(text string) []span {
	var spans []span
	for _, vendor := range vendors {
		for prefix := range strings.FieldsSeq(vendor.prefixes) {
			spans = append(spans, scan(text, prefix, func(at int) (span, int) {
				if !startsWord(text[:at]) {
					return span{}, at
				}
				start := at + len(prefix)
				end := skip(text, start, func(b byte) bool { return isWord(b) || b == '.' })
				key := strings.TrimRight(text[start:end], ".")
				if len(key) < vendor.shortest || secret.IsPlaceholder(key) || vendor.common && !looksRandom(key) {
					return span{}, end
				}
				return span{at, start + len(key)}, end
			})...)
		}
	}
	return spans
}

// startsWord reports whether a word can start after text, as it can after \n, %20 or \u0020.
func startsWord(text string) bool {
	n := len(text)
	return n == 0 || !isWord(text[n-1]) || n >= 2 && text[n-2] == '\\' || n >= 3 && text[n-3] == '%' || n >= 6 && text[n-6:n-4] == `\u`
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
