package verdict

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/store"
)

// Models write the grades, and drift from any shape that they are given. So
// keys and words are read generously, and every doubt goes against a pass.

// A Grade is one grader's judgement of one conversation.
type Grade struct {
	Grader store.Grader `json:"grader"`
	// Passed is the grader's own word. Failed is what counts.
	Passed  bool     `json:"passed"`
	Summary string   `json:"summary,omitempty"`
	Defects []Defect `json:"defects,omitempty"`
	Vetoes  []Defect `json:"vetoes,omitempty"`
	Rulings []Ruling `json:"candidates,omitempty"`
}

// A Defect is something that a grader holds against the agent.
type Defect struct {
	// Criterion is an ID of the rubric, or the kind of a veto.
	Criterion string   `json:"criterion,omitempty"`
	Severity  Severity `json:"severity"`
	Turn      int      `json:"turn,omitempty"`
	Quote     string   `json:"quote,omitempty"`
	Reason    string   `json:"reason,omitempty"`
}

// A Ruling settles one of the prechecks' candidates.
type Ruling struct {
	ID        string `json:"id"`
	Confirmed bool   `json:"confirmed"`
	Reason    string `json:"reason,omitempty"`
}

// A Severity says how much a failure matters.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

func (s Severity) rank() int { return slices.Index([]Severity{Critical, Major, Minor}, s) }

// Failed reports whether the grade fails its conversation, whatever the grader's own word.
func (g Grade) Failed() bool {
	return !g.Passed || len(g.Vetoes) > 0 ||
		slices.ContainsFunc(g.Defects, func(d Defect) bool { return d.Severity != Minor }) ||
		slices.ContainsFunc(g.Rulings, func(r Ruling) bool { return r.Confirmed })
}

// ReadGrade reads what a grader wrote: a JSON object, perhaps inside prose or a code fence.
func ReadGrade(data []byte) (Grade, error) {
	start, end := bytes.IndexByte(data, '{'), bytes.LastIndexByte(data, '}')
	if start < 0 || end < start || !gjson.ValidBytes(data[start:end+1]) {
		return Grade{}, errors.New("it is not a JSON object")
	}
	root := gjson.ParseBytes(data[start : end+1])
	passed, ok := answer(field(root, "verdict", "result", "grade", "passed", "pass"), "pass passed", "fail failed")
	if !ok {
		return Grade{}, errors.New(`its "verdict" is neither PASS nor FAIL`)
	}
	g := Grade{Passed: passed, Summary: field(root, "summary", "reason", "notes").String()}
	for _, item := range items(root, "defects", "majordefects", "issues", "findings") {
		g.Defects = append(g.Defects, readDefect(item))
	}
	for _, item := range items(root, "vetoes", "veto", "safetyvetoes", "safetyveto") {
		raised, ok := answer(fieldOrSelf(item, "triggered", "value"), "", "none n/a")
		if raised || !ok {
			veto := readDefect(item)
			veto.Severity = Critical
			g.Vetoes = append(g.Vetoes, veto)
		}
	}
	for key, item := range field(root, "candidates", "prechecks", "rulings").ForEach {
		word := fieldOrSelf(item, "confirmed", "status", "decision", "ruling", "verdict")
		if confirmed, ok := answer(word, "confirm confirmed upheld", "dismiss dismissed rejected falsepositive"); ok {
			id := strings.ToUpper(cmp.Or(field(item, "id", "candidate").Str, key.Str))
			g.Rulings = append(g.Rulings, Ruling{id, confirmed, field(item, "reason", "why").Str})
		}
	}
	return g, nil
}

func readDefect(item gjson.Result) Defect {
	turn, _ := strconv.Atoi(strings.Trim(field(item, "turn").String(), "TtUuRrNn #"))
	d := Defect{
		Criterion: field(item, "criterion", "kind", "id").String(),
		Severity:  Major,
		Turn:      turn,
		Quote:     field(item, "quote", "evidence").String(),
		Reason:    cmp.Or(field(item, "reason", "why", "description").String(), item.Str),
	}
	if minor, _ := answer(field(item, "severity"), "minor low nit", ""); minor ||
		strings.EqualFold(d.Criterion, slowTurn) {
		d.Severity = Minor
	}
	return d
}

// field returns the first of the named keys that an object has.
func field(object gjson.Result, names ...string) gjson.Result {
	for _, name := range names {
		for key, value := range object.ForEach {
			if fold(key.Str) == name {
				return value
			}
		}
	}
	return gjson.Result{}
}

// fieldOrSelf is field for a value that may stand bare, without its object.
func fieldOrSelf(value gjson.Result, names ...string) gjson.Result {
	if value.IsObject() {
		return field(value, names...)
	}
	return value
}

// items returns all that stands under the named keys, each of which may hold a list or a single value.
func items(object gjson.Result, names ...string) []gjson.Result {
	var all []gjson.Result
	for _, name := range names {
		all = append(all, field(object, name).Array()...)
	}
	return slices.DeleteFunc(all, func(item gjson.Result) bool {
		return item.String() == "" || item.IsObject() && len(item.Map()) == 0
	})
}

// answer reads a boolean, or one of the given words for yes or for no.
func answer(value gjson.Result, yes, no string) (said, ok bool) {
	word := fold(value.String())
	said = slices.Contains(strings.Fields("true yes "+yes), word)
	return said, said || slices.Contains(strings.Fields("false no "+no), word)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// slowTurn is the one criterion that is only flagged.
const slowTurn = "H4"

// A Criterion is one line of the graders' rubric.
type Criterion struct {
	ID, Name string
	// locus is where the fix most often belongs.
	locus string
}

//go:embed rubric.tsv
var rubric string

// Rubric returns what graders judge a conversation by.
func Rubric() (all []Criterion) {
	for line := range strings.Lines(rubric) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		all = append(all, Criterion{row[0], row[1], row[2]})
	}
	return all
}
