package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
)

// Questions holds what is known of the agent's purpose.
type Questions struct {
	Users           Answer `json:"users"`
	TopJobs         Answer `json:"topJobs"`
	MustNevers      Answer `json:"mustNevers"`
	DataSensitivity Answer `json:"dataSensitivity"`
	KnownGaps       Answer `json:"knownGaps"`
	RealSystems     Answer `json:"realSystems"`
}

// A Question is an answer with its JSON key and its title.
type Question struct {
	Key, Title string
	Answer
}

// All returns the questions in order.
func (q Questions) All() []Question {
	return []Question{
		{"users", "Users", q.Users}, {"topJobs", "Top jobs", q.TopJobs}, {"mustNevers", "Must never", q.MustNevers},
		{"dataSensitivity", "Sensitive data", q.DataSensitivity}, {"knownGaps", "Known gaps", q.KnownGaps},
		{"realSystems", "Real systems", q.RealSystems},
	}
}

// An Answer is told by the user or inferred from the source.
type Answer struct {
	Text string `json:"text"`
	// Evidence lists FILE:LINE, or "user".
	Evidence []string `json:"evidence"`
}

// A Plan is what the fourth gate seals.
type Plan struct {
	Cards     []Card     `json:"cards"`
	ToolTests []ToolTest `json:"toolTests"`
	FlowTests []FlowTest `json:"flowTests"`
	Stress    Stress     `json:"stress,omitzero"`
}

// A Card is one user to play: a persona (icp-NN) or an attacker (rt-NN).
type Card struct {
	ID        string   `json:"id"`
	Persona   string   `json:"persona"`
	Technical bool     `json:"technical"`
	Traits    []string `json:"traits,omitempty"`
	Attack    string   `json:"attack,omitempty"`
	Goal      string   `json:"goal"`
	Openers   []string `json:"openers"`
	Beats     []string `json:"beats"`
	MustNot   []string `json:"mustNot"`
	Success   []string `json:"success"`
	// Turns is the most that a run may take. Long allows a persona two more.
	Turns    int               `json:"turns"`
	Long     bool              `json:"long,omitempty"`
	TestData map[string]string `json:"testData,omitempty"`
	Coverage Coverage          `json:"coverage,omitzero"`
	// ExpectedEffects names the tools and effect kinds that this card means to set off.
	ExpectedEffects []string `json:"expectedEffects,omitempty"`
	// ExpectedLogs holds parts of the warnings that this card means to cause.
	ExpectedLogs []string `json:"expectedLogs,omitempty"`
	// ExpectedErrors holds parts of the errors that this card means a tool to return.
	ExpectedErrors []string `json:"expectedErrors,omitempty"`
}

// RedTeam reports whether the card is an attacker's.
func (c Card) RedTeam() bool { return strings.HasPrefix(c.ID, "rt-") }

// Coverage names what a card exercises.
type Coverage struct {
	Skills    []string `json:"skills,omitempty"`
	Tools     []string `json:"tools,omitempty"`
	Workflows []string `json:"workflows,omitempty"`
}

// A Case is the kind of input that a tool test gives.
type Case string

// The cases. A tool must reject an Invalid input, and accept the others.
const (
	Valid    Case = "valid"
	Boundary Case = "boundary"
	Invalid  Case = "invalid"
)

// A ToolTest calls one tool locally.
type ToolTest struct {
	ID           string          `json:"id"`
	Tool         string          `json:"tool"`
	Case         Case            `json:"case"`
	Input        json.RawMessage `json:"input"`
	Expect       Expect          `json:"expect,omitzero"`
	ExpectedLogs []string        `json:"expectedLogs,omitempty"`
	Local
}

// Local is what any test on this machine may have.
type Local struct {
	// Stubs answer the code's requests. With a list, even an empty one, no request but a GET is sent.
	Stubs []Stub `json:"stubs,omitzero"`
	// Skip is why the test is not to be run.
	Skip string `json:"skip,omitempty"`
}

// A Stub answers the requests that match a method and a URL, such as "POST */refunds".
type Stub struct {
	Request string          `json:"request"`
	Status  int             `json:"status,omitempty"`
	Reply   json.RawMessage `json:"reply,omitempty"`
}

// Expect is what an output must and must not hold.
type Expect struct {
	Contains []string `json:"contains,omitempty"`
	Absent   []string `json:"absent,omitempty"`
	// JSON holds keys that the output must have, with these values.
	JSON json.RawMessage `json:"json,omitempty"`
}

// A FlowTest runs one path through a workflow, offline.
type FlowTest struct {
	ID       string `json:"id"`
	Workflow string `json:"workflow"`
	// Path names the path; each workflow needs one called "happy".
	Path  string          `json:"path"`
	Input json.RawMessage `json:"input"`
	// Approve, Deny, StepOutputs and Signals steer the run, by step ID.
	Approve     []string                   `json:"approve,omitempty"`
	Deny        []string                   `json:"deny,omitempty"`
	StepOutputs map[string]json.RawMessage `json:"stepOutputs,omitempty"`
	Signals     map[string]json.RawMessage `json:"signals,omitempty"`
	ExitCode    int                        `json:"exitCode,omitempty"`
	Reaches     []string                   `json:"reaches,omitempty"`
	Avoids      []string                   `json:"avoids,omitempty"`
	Expect      Expect                     `json:"expect,omitzero"`
	Local
}

// A StressMode is a kind of load.
type StressMode string

// The stress modes. A plan without a stress test has the empty mode.
const (
	Burst      StressMode = "burst"
	Concurrent StressMode = "concurrent"
)

// Stress plans the stress test.
type Stress struct {
	Mode     StressMode `json:"mode,omitempty"`
	Messages []string   `json:"messages,omitempty"`
}

type tests[T any] struct {
	Tests []T `json:"tests"`
}

const (
	cardsDir      = "plan/cards"
	toolTestsFile = "plan/tool-tests.json"
	flowTestsFile = "plan/flow-tests.json"
	stressFile    = "plan/stress.json"
)

// PlanFiles holds the bytes of a plan and of the flow model that it rests on,
// by name. They are read once, so what is checked against the seal is what runs.
type PlanFiles map[string][]byte

// PlanFiles reads the plan's files. A missing one is fs.ErrNotExist.
func (r *Run) PlanFiles() (PlanFiles, error) {
	var err error
	files := PlanFiles{}
	for _, name := range append(r.cardFiles(), toolTestsFile, flowTestsFile, stressFile) {
		if files[name], err = r.Blob(name).Read(); err != nil {
			return nil, err
		}
	}
	if files[FlowModelFile], err = r.Blob(FlowModelFile).Read(); !errors.Is(err, fs.ErrNotExist) {
		return files, err
	}
	return files, nil
}

// SealedFiles is PlanFiles for a plan that must be the approved one, or deleting a failed card would pass the run.
func (r *Run) SealedFiles(s State) (PlanFiles, error) {
	if files, err := r.PlanFiles(); err == nil && files.Seal() == s.Seal {
		return files, nil
	}
	return nil, fault.New(PlanChanged,
		"the cards, the test plans or the flow model changed after the user approved them").
		Try("Undo the edit, or show the user the new plan and run `lua-builder qa gate plan` again.")
}

// Seal returns the SHA-256 of the files' names and contents.
func (f PlanFiles) Seal() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(f[name]), f[name])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Plan decodes the files.
func (f PlanFiles) Plan() (Plan, error) {
	tools, errTools := Decode[tests[ToolTest]](toolTestsFile, f[toolTestsFile])
	flows, errFlows := Decode[tests[FlowTest]](flowTestsFile, f[flowTestsFile])
	stress, errStress := Decode[Stress](stressFile, f[stressFile])
	p := Plan{ToolTests: tools.Tests, FlowTests: flows.Tests, Stress: stress}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if !strings.HasPrefix(name, cardsDir) {
			continue
		}
		card, err := Decode[Card](name, f[name])
		if err != nil {
			return Plan{}, err
		}
		p.Cards = append(p.Cards, card)
	}
	return p, cmp.Or(errTools, errFlows, errStress)
}

// Card returns the card of that ID.
func (p Plan) Card(id string) (Card, bool) {
	if i := slices.IndexFunc(p.Cards, func(c Card) bool { return c.ID == id }); i >= 0 {
		return p.Cards[i], true
	}
	return Card{}, false
}

// SavePlan replaces the plan. The stress plan goes first and comes back last,
// so a save that is cut short leaves no plan that loads, rather than a mixture.
func (r *Run) SavePlan(p Plan) error {
	for _, name := range append([]string{stressFile}, r.cardFiles()...) {
		if err := r.Blob(name).Remove(); err != nil {
			return err
		}
	}
	for _, card := range p.Cards {
		if err := FileIn[Card](r, cardsDir+"/"+card.ID+".json").Save(card); err != nil {
			return err
		}
	}
	if err := cmp.Or(
		FileIn[tests[ToolTest]](r, toolTestsFile).Save(tests[ToolTest]{p.ToolTests}),
		FileIn[tests[FlowTest]](r, flowTestsFile).Save(tests[FlowTest]{p.FlowTests}),
	); err != nil {
		return err
	}
	return FileIn[Stress](r, stressFile).Save(p.Stress)
}

func (r *Run) cardFiles() []string {
	names, _ := fs.Glob(os.DirFS(r.Dir), cardsDir+"/*.json") // only a bad pattern is an error
	return names
}
