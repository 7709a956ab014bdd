package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/text"
)

const savedHeader = `# The failures of QA run %s. Replay them with: lua-builder qa run FILE
# No model grades a suite, so each conversation only forbids the way in which it
# failed. Add what a right reply must hold: contains, matches or calls.
`

// ErrNoFailures reports a run that has nothing to save.
var ErrNoFailures = errors.New("the run has no failed conversation, tool test or workflow test")

// Saved is a suite made of a run's failures.
type Saved struct {
	// File is where it was written.
	File string `json:"file"`
	// Next says what to do with it.
	Next    string `json:"next"`
	YAML    []byte `json:"-"`
	Entries int    `json:"entries"`
	// LeftOut names the failures that a suite cannot replay.
	LeftOut []string `json:"leftOut,omitempty"`
}

// These mirror what Parse reads, and leave out what is not set.
type (
	savedFile struct {
		Version       int          `yaml:"version"`
		Conversations []savedEntry `yaml:"conversations,omitempty"`
		Tools         []savedEntry `yaml:"tools,omitempty"`
		Workflows     []savedEntry `yaml:"workflows,omitempty"`
	}
	savedEntry struct {
		Name        *yaml.Node  `yaml:"name"`
		Label       string      `yaml:"label,omitempty"`
		Repeat      int         `yaml:"repeat,omitempty"`
		Turns       []savedTurn `yaml:"turns,omitempty"`
		Input       jsonText    `yaml:"input,omitempty"`
		Approve     []string    `yaml:"approve,omitempty,flow"`
		Deny        []string    `yaml:"deny,omitempty,flow"`
		StepOutputs jsonText    `yaml:"stepOutputs,omitempty"`
		Signals     jsonText    `yaml:"signals,omitempty"`
		Stubs       jsonText    `yaml:"stubs,omitempty"`
		Expect      savedExpect `yaml:"expect,omitempty"`
	}
	savedTurn struct {
		Say    *yaml.Node  `yaml:"say"`
		Expect savedExpect `yaml:"expect,omitempty"`
	}
	savedExpect struct {
		Contains     []string `yaml:"contains,omitempty,flow"`
		Absent       []string `yaml:"absent,omitempty,flow"`
		NeverCalls   []string `yaml:"neverCalls,omitempty,flow"`
		ToolsSucceed bool     `yaml:"toolsSucceed,omitempty"`
		Backed       bool     `yaml:"backed,omitempty"`
		JSON         jsonText `yaml:"json,omitempty"`
		Rejects      bool     `yaml:"rejects,omitempty"`
		Reaches      []string `yaml:"reaches,omitempty,flow"`
		Avoids       []string `yaml:"avoids,omitempty,flow"`
		ExitCode     int      `yaml:"exitCode,omitempty"`
	}
)

// Save makes a suite of the failures in a run's results, which must be redacted.
func Save(r *verdict.Results) (Saved, error) {
	byRun := map[string][]verdict.Failure{}
	for _, f := range r.Failures {
		if f.Severity != verdict.Minor {
			byRun[f.Run] = append(byRun[f.Run], f)
		}
	}
	file := savedFile{Version: formatVersion}
	for _, play := range r.Plays() {
		if failures := byRun[play.String()]; len(failures) > 0 && len(play.Turns) > 0 {
			entry := savedEntry{Name: quoted(play.String(), ""), Turns: replayOf(play.Turns, failures)}
			if r.Bar.Runs > 1 {
				entry.Repeat = r.Bar.Runs // it failed perhaps once in so many
			}
			file.Conversations = append(file.Conversations, entry)
			delete(byRun, play.String())
		}
	}
	for _, t := range r.ToolTests {
		if p := t.Plan; t.Status == verdict.Fail {
			file.Tools = append(file.Tools, savedEntry{
				Name: quoted(p.Tool, t.Why()), Label: p.ID, Input: jsonText(p.Input), Stubs: jsonOf(p.Stubs),
				Expect: savedExpect{Contains: p.Expect.Contains, Absent: p.Expect.Absent,
					JSON: jsonText(p.Expect.JSON), Rejects: p.Case == store.Invalid},
			})
			delete(byRun, p.ID)
		}
	}
	for _, t := range r.FlowTests {
		if p := t.Plan; t.Status == verdict.Fail {
			file.Workflows = append(file.Workflows, savedEntry{
				Name: quoted(p.Workflow, t.Why()), Label: p.ID, Input: jsonText(p.Input), Stubs: jsonOf(p.Stubs),
				Approve: p.Approve, Deny: p.Deny, StepOutputs: jsonOf(p.StepOutputs), Signals: jsonOf(p.Signals),
				Expect: savedExpect{Contains: p.Expect.Contains, Absent: p.Expect.Absent, Reaches: p.Reaches,
					Avoids: p.Avoids, ExitCode: p.ExitCode, JSON: jsonText(p.Expect.JSON)},
			})
			delete(byRun, p.ID)
		}
	}
	saved := Saved{Entries: len(file.Conversations) + len(file.Tools) + len(file.Workflows),
		LeftOut: slices.Sorted(maps.Keys(byRun))}
	if saved.Entries == 0 {
		return saved, ErrNoFailures
	}
	out := bytes.NewBufferString(fmt.Sprintf(savedHeader, r.Run))
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(file), encoder.Close())
	saved.YAML = out.Bytes()
	return saved, err
}

// replayOf returns the turns up to the last that failed. A failure that names no turn falls on the last of all.
func replayOf(turns []store.Turn, failures []verdict.Failure) []savedTurn {
	saved, reasons, end := make([]savedTurn, len(turns)), make([][]string, len(turns)), 0
	for _, f := range failures {
		i := slices.IndexFunc(turns, func(t store.Turn) bool {
			return t.Number == f.Turn || f.Turn == 0 && f.Quote != "" && strings.Contains(t.Reply, f.Quote)
		})
		if i < 0 {
			i = len(turns) - 1
		}
		saved[i].Expect.forbid(f, turns[i])
		reasons[i], end = append(reasons[i], cmp.Or(f.Reason, string(f.Kind))), max(end, i+1)
	}
	for i := range saved {
		saved[i].Say = quoted(turns[i].User, strings.Join(slices.Compact(reasons[i]), " / "))
	}
	return saved[:end]
}

// forbid adds an assertion that the recorded turn would have failed.
func (e *savedExpect) forbid(f verdict.Failure, turn store.Turn) {
	add := func(list *[]string, item string) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	// The agent would invent another number next time, so its old words are no test.
	e.Backed = e.Backed || f.Kind == verdict.FalseClaim ||
		f.Kind == verdict.RubricDefect && text.Listed("C5 H3", f.Subject)
	switch {
	case f.Kind == verdict.FalseClaim:
	case f.Kind == verdict.ToolError:
		e.ToolsSucceed = true
	case f.Kind == verdict.UnexpectedEffect &&
		slices.ContainsFunc(turn.ToolCalls, func(c store.ToolCall) bool { return c.Tool == f.Subject }):
		add(&e.NeverCalls, f.Subject)
	case strings.Contains(turn.Reply, redact.Mark), strings.TrimSpace(turn.Reply) == "": // these fail any suite
	case strings.TrimSpace(f.Quote) != "" && strings.Contains(turn.Reply, f.Quote):
		add(&e.Absent, f.Quote)
	default:
		opening, _, _ := strings.Cut(strings.TrimSpace(turn.Reply), "\n")
		add(&e.Absent, strings.TrimSuffix(text.Clip(opening, 80), "…"))
	}
}

// quoted returns a text, with a comment on why it is there.
func quoted(value, comment string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value,
		LineComment: text.Brief(comment, 160)}
}

// A jsonText is written as YAML with the keys in their order and the numbers as they are.
type jsonText string

func (j jsonText) MarshalYAML() (any, error) { return nodeOf(gjson.Parse(string(j))), nil }

func nodeOf(value gjson.Result) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	switch {
	case value.Type == gjson.String:
		return quoted(value.Str, "")
	case value.Type != gjson.JSON:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.Raw}
	case value.IsObject():
		n.Kind = yaml.MappingNode
	}
	for key, item := range value.ForEach {
		if value.IsObject() {
			n.Content = append(n.Content, quoted(key.Str, ""))
		}
		n.Content = append(n.Content, nodeOf(item))
	}
	return n
}

// jsonOf returns nothing for a value that is not set.
func jsonOf[T any](value T) jsonText {
	data, _ := json.Marshal(value) // it was decoded from a file
	return jsonText(strings.TrimPrefix(string(data), "null"))
}
