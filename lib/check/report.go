package check

import (
	"fmt"
	"slices"

	"lua-agent-builder/lib/project"
)

// A Severity says how bad a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it will break, or it gives away a secret
	Warning Severity = "warning" // it is probably a mistake
)

// A Finding is one fault.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// File is relative to the project, with slashes.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Ships says that the agent, as it is registered, uses this code.
	Ships bool `json:"ships"`
	// Reason is the waiver's, for a finding that is waived.
	Reason string `json:"reason,omitempty"`

	// affects holds the registered primitives whose code this is.
	affects []*primitive
}

// String returns the finding in one line, without its fix.
func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s %s: %s", f.File, f.Line, f.Severity, f.Code, f.Message)
}

// A Report is the result of a check.
type Report struct {
	// OK is false if a finding is an error.
	OK bool `json:"ok"`
	// Findings has those in code that ships first, and is otherwise in the order of the source.
	Findings []Finding `json:"findings"`
	Waived   []Finding `json:"waived"`
	// Unchecked says what could not be checked, and why.
	Unchecked []string `json:"unchecked"`
}

// Errors returns the errors in the code of the primitives that are selected. A skill's code includes its tools. A
// name that is computed is "".
func (r Report) Errors(selects func(kind project.Kind, name string) bool) []Finding {
	isSelected := func(p *primitive) bool { return selects(p.kind, p.name) }
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool {
		return f.Severity != Error || !slices.ContainsFunc(f.affects, isSelected)
	})
}
