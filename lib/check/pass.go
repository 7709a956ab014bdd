package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/text"
)

const maxMessage = 400

// A pass is one run of the rules over a project.
type pass struct {
	dir     string
	program *ts.Program
	// nodes is every node of every file, and sdkCalls the calls of the SDK by name, such as "Data.get".
	nodes      []*ts.Node
	sdkCalls   map[string][]*ts.Node
	primitives []*primitive
	agent      *primitive
	// users holds, for each top-level statement, the primitives whose code includes it.
	users map[*ts.Node][]*primitive

	compile      Compile
	catalogue    []string
	catalogueErr error
	redactor     redact.Redactor

	rule      Rule
	codes     []string
	findings  []Finding
	unchecked []string
	// secrets are the literals that no message may quote.
	secrets []string
	// lines holds the text of each file that a rule has read, for its waivers.
	lines map[string][]string
}

func newPass(dir string, program *ts.Program, redactor redact.Redactor) *pass {
	p := &pass{
		dir: dir, program: program, redactor: redactor,
		sdkCalls: map[string][]*ts.Node{}, lines: map[string][]string{}, unchecked: []string{},
	}
	for _, file := range program.Files {
		p.nodes = append(p.nodes, file.Root.Subtree()...)
		p.lines[file.Path] = file.Lines
	}
	for _, n := range p.nodes {
		if name := sdkCall(n); name != "" {
			p.sdkCalls[name] = append(p.sdkCalls[name], n)
		}
	}
	p.findPrimitives()
	p.findUsers()
	return p
}

func (p *pass) run() Report {
	var rules []Rule
	for _, group := range Groups() {
		for _, rule := range group.Rules {
			rules, p.codes = append(rules, rule), append(p.codes, rule.Code)
		}
	}
	for _, p.rule = range rules {
		p.rule.find(p)
	}
	slices.SortStableFunc(p.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	report := Report{OK: true, Findings: []Finding{}, Waived: []Finding{}, Unchecked: p.unchecked}
	seen := map[string]bool{}
	for _, f := range p.findings {
		f.File, f.Message = text.Printable(f.File), p.clean(f.Message)
		if seen[f.String()] {
			continue
		}
		seen[f.String()] = true
		if f.Reason = p.clean(f.Reason); f.Reason != "" {
			report.Waived = append(report.Waived, f)
			continue
		}
		report.Findings = append(report.Findings, f)
		report.OK = report.OK && f.Severity != Error
	}
	return report
}

func rank(f Finding) int {
	if f.Ships {
		return 0
	}
	return 1
}

// clean makes a message safe to show. TypeScript quotes literals, and may cut them short, so a secret is known here
// by its start.
func (p *pass) clean(message string) string {
	const shortest, start = 4, 8
	for _, secret := range p.secrets {
		if head := text.Cut(secret, start); len(head) >= shortest && strings.Contains(message, head) {
			quoted := regexp.MustCompile(regexp.QuoteMeta(head) + "[^\"'`]*")
			message = quoted.ReplaceAllLiteralString(message, redact.Mark)
		}
	}
	return text.Brief(p.redactor.Text(message), maxMessage)
}

// report records that the current rule is broken at a node.
func (p *pass) report(at *ts.Node, format string, args ...any) {
	p.reportLine(at.File.Path, at.Line, p.affected(at), format, args...)
}

func (p *pass) reportLine(file string, line int, affects []*primitive, format string, args ...any) {
	affects = slices.DeleteFunc(slices.Clone(affects), func(it *primitive) bool { return !p.ships(it) })
	p.findings = append(p.findings, Finding{
		Code: p.rule.Code, Severity: p.rule.Severity, File: file, Line: line,
		Message: fmt.Sprintf(format, args...), Fix: p.rule.Fix,
		Ships: len(affects) > 0 || p.rule.Code == compileFailed, Reason: p.waiverFor(file, line), affects: affects,
	})
}

// skip records that something could not be checked.
func (p *pass) skip(what string, why error) {
	p.unchecked = append(p.unchecked, p.clean(what+": "+why.Error()))
}
