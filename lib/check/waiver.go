package check

import (
	"maps"
	"slices"
	"strings"
)

// waiverMark starts a comment of the form "lua-builder-ignore CODE: reason".
const waiverMark = "lua-builder-ignore"

var waiverRules = []Rule{{
	Code: "WAIVER_INVALID", Severity: Warning, find: findInvalidWaivers,
	Why:  "A waiver with an unknown code, or with no reason, waives nothing.",
	Fix:  "Write `// lua-builder-ignore CODE: reason`.",
	Hit:  "// lua-builder-ignore JOB_NO_RETRY",
	Miss: "// lua-builder-ignore JOB_NO_RETRY: the next run catches up",
}}

// A waiver sets findings aside on its own line or, if it stands alone, on the next line of code.
type waiver struct {
	codes  []string
	reason string
}

func parseWaiver(line string) (w waiver, found bool) {
	before, rest, found := strings.Cut(line, waiverMark)
	if before = strings.TrimSpace(before); !found || !hasAnySuffix(before, "//", "*", "<!--") {
		return waiver{}, false
	}
	rest, _, _ = strings.Cut(rest, "*/")
	rest, _, _ = strings.Cut(rest, "-->")
	codes, reason, _ := strings.Cut(rest, ":")
	return waiver{strings.Fields(strings.ToUpper(strings.ReplaceAll(codes, ",", " "))), strings.TrimSpace(reason)}, true
}

// waiverFor returns the reason for which the current rule is waived at a line, or "".
func (p *pass) waiverFor(file string, line int) string {
	lines := p.lines[file]
	if line > len(lines) || p.rule.Code == compileFailed {
		return ""
	}
	for at := line; at >= 1 && (at == line || isComment(lines[at-1])); at-- {
		if w, _ := parseWaiver(lines[at-1]); slices.Contains(w.codes, p.rule.Code) {
			return w.reason
		}
	}
	return ""
}

func isComment(line string) bool {
	return hasAnyPrefix(strings.TrimSpace(line), "//", "/*", "*", "{/*", "<!--")
}

func findInvalidWaivers(p *pass) {
	for _, file := range slices.Sorted(maps.Keys(p.lines)) {
		for i, line := range p.lines[file] {
			w, found := parseWaiver(line)
			unknown := slices.IndexFunc(w.codes, func(code string) bool { return !slices.Contains(p.codes, code) })
			switch {
			case !found:
			case len(w.codes) == 0 || w.reason == "":
				p.reportLine(file, i+1, p.usersOfFile(file), "the waiver lacks a code, or a reason after a colon")
			case unknown >= 0:
				p.reportLine(file, i+1, p.usersOfFile(file), "no rule has the code %s", w.codes[unknown])
			}
		}
	}
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
