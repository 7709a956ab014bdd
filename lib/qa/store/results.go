package store

import (
	"slices"
	"time"
)

// Results holds the tool or flow tests run so far. A planned test that is absent was not run.
type Results struct {
	Results []Result `json:"results"`
}

// A ResultsFile holds the outcomes of one kind of test.
type ResultsFile = File[Results]

// A Result is the outcome of one tool or flow test. Its text is already redacted.
type Result struct {
	ID string `json:"id"`
	// Name is the tool's or the workflow's.
	Name     string   `json:"name"`
	Passed   bool     `json:"passed"`
	Problems []string `json:"problems,omitempty"`
	// NotRun is why the test has no outcome, and may be repeated. Held says that it needs a person's yes.
	NotRun string `json:"notRun,omitempty"`
	Held   bool   `json:"held,omitempty"`
	// Stubbed lists the requests that a stub answered, and Unused the stubs that answered none.
	Stubbed []string `json:"stubbed,omitempty"`
	Unused  []string `json:"unusedStubs,omitempty"`
	// Error is what the tool threw, or why the workflow failed, expected or not.
	Error  string `json:"error,omitempty"`
	Output string `json:"output,omitempty"`
	// Reached lists the steps of a workflow that ran.
	Reached    []string `json:"reached,omitempty"`
	DurationMS int64    `json:"durationMs"`
}

// StressResult is the outcome of the stress test. Percentiles are by nearest rank.
type StressResult struct {
	Mode        StressMode `json:"mode"`
	Passed      bool       `json:"passed"`
	Problems    []string   `json:"problems,omitempty"`
	Sent        int        `json:"sent"`
	Errors      int        `json:"errors"`
	LatenciesMS []int64    `json:"latenciesMs"`
	P50MS       int64      `json:"p50Ms"`
	P90MS       int64      `json:"p90Ms"`
	P99MS       int64      `json:"p99Ms"`
	// CallsUnknown says that the ledger may lack a call that the load caused.
	CallsUnknown bool `json:"callsUnknown,omitempty"`
}

// LogScan is what the agent logged while the run played.
type LogScan struct {
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Scanned int       `json:"scanned"`
	// Complete is false if the window held more than could be read.
	Complete bool       `json:"complete"`
	Errors   []LogEntry `json:"errors"`
	// Warnings leaves out the Excused ones, which the plan expected.
	Warnings []LogEntry `json:"warnings"`
	Excused  int        `json:"excused"`
}

// A LogEntry is one line of the agent's logs.
type LogEntry struct {
	At      time.Time `json:"at"`
	Source  string    `json:"source"`
	Name    string    `json:"name,omitempty"`
	Message string    `json:"message"`
}

// An Effect is a row of the ledger: something that the run did outside itself.
type Effect struct {
	ID string    `json:"id"` // L-0001 and so on
	At time.Time `json:"at"`
	// Source is test-session, tool-call, tool-test, flow-test or player.
	Source string `json:"source"`
	// Run is an Attempt's String, or a test's ID.
	Run    string `json:"run"`
	Turn   int    `json:"turn,omitempty"`
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	// Expected is true only if the sealed plan foresaw the effect.
	Expected bool   `json:"expected"`
	Cleanup  string `json:"cleanup"`
}

// Analysis is the analyst's grouping of the failures by root cause.
type Analysis struct {
	Clusters []Cluster `json:"clusters"`
}

// A Cluster is a set of failures with one cause.
type Cluster struct {
	Title string `json:"title"`
	// Severity is critical, major or minor.
	Severity string `json:"severity"`
	// Locus is the one place where the fix belongs, from Loci.
	Locus    string     `json:"locus"`
	Cause    string     `json:"cause"`
	Fix      string     `json:"fix"`
	Evidence []Evidence `json:"evidence"`
}

// Evidence is one failure of a cluster.
type Evidence struct {
	// Run is an Attempt's String, or a test's ID.
	Run   string `json:"run"`
	Turn  int    `json:"turn,omitempty"`
	Quote string `json:"quote"`
}

// Loci are the places where a fix can belong.
const Loci = "persona-prompt skill-prompt tool-description tool-schema preprocessor postprocessor workflow-step " +
	"approval-gate validation-schema code-guard platform-gap test-artifact"

// Cleanup lists what the run left behind.
type Cleanup struct {
	Applied bool       `json:"applied"`
	Items   []Leftover `json:"items"`
}

// OK reports whether all that was tried could be removed.
func (c Cleanup) OK() bool {
	return !slices.ContainsFunc(c.Items, func(item Leftover) bool { return item.Error != "" })
}

// A Leftover is one thing to clean up.
type Leftover struct {
	// Kind is thread, test-session, memory, or effect, which only a person can undo.
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Done  bool   `json:"done"`
	Error string `json:"error,omitempty"`
}
