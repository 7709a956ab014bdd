// Package review says what a release changes, for the person who must agree to
// it. It compares the outlines of two builds, and words the result for a
// terminal, a pull request or the gate's dialog.
package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
)

// A Review is the difference between what is live and what would be.
type Review struct {
	// Commits go live, and Undone stop being live. Both are newest first.
	Commits     []Commit     `json:"commits"`
	Undone      []Commit     `json:"undone"`
	Files       []string     `json:"files"`
	Differences []Difference `json:"differences"`
	// Persona is a unified diff, or empty.
	Persona string `json:"persona"`
	// Writes are the tools of the released skills that may change something outside the chat.
	Writes []Write `json:"writes"`
	// Unknown says what could not be compared.
	Unknown []string `json:"unknown"`
}

// New returns a review that has nothing to say yet.
func New() Review {
	return Review{[]Commit{}, []Commit{}, []string{}, []Difference{}, "", []Write{}, []string{}}
}

// A Commit is one of Git's.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// A Difference is one change to a primitive or a tool.
type Difference struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name"`
	// What is added, removed, description, instructions, schedule, input, code or, for any other field, settings.
	What string `json:"what"`
	// Field names an input.
	Field string `json:"field,omitempty"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// A Write is a tool whose effect is likely or unknown.
type Write struct {
	Tool     string           `json:"tool"`
	Effect   discovery.Effect `json:"effect"`
	Evidence string           `json:"evidence"`
}

// Compare adds the differences between two builds of a primitive. One that is not live has no parts.
func (r *Review) Compare(kind project.Kind, from, to Outline) {
	type key struct {
		kind project.Kind
		name string
	}
	keyOf := func(i int, part Part) key {
		if i > 0 {
			return key{project.Tool, part.Name}
		}
		return key{kind, part.Name}
	}
	before := map[key]Part{}
	for i, part := range from.Parts {
		before[keyOf(i, part)] = part
	}
	for i, part := range to.Parts {
		k := keyOf(i, part)
		if old, existed := before[k]; existed {
			r.compareParts(k.kind, old, part)
		} else {
			r.Differences = append(r.Differences,
				Difference{Kind: k.kind, Name: k.name, What: "added", To: part.Description})
			r.compareParts(k.kind, Part{Description: part.Description, Hash: part.Hash}, part)
		}
		delete(before, k)
	}
	for i, part := range from.Parts {
		if k := keyOf(i, part); before[k].Name != "" {
			r.Differences = append(r.Differences,
				Difference{Kind: k.kind, Name: k.name, What: "removed", From: part.Description})
		}
	}
}

func (r *Review) compareParts(kind project.Kind, from, to Part) {
	add := func(what, field, before, after string) {
		if before != after {
			r.Differences = append(r.Differences, Difference{kind, to.Name, what, field, before, after})
		}
	}
	add("description", "", from.Description, to.Description)
	add("instructions", "", from.Instructions, to.Instructions)
	add("schedule", "", from.Schedule, to.Schedule)
	fields := slices.AppendSeq(slices.Collect(maps.Keys(from.Inputs)), maps.Keys(to.Inputs))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		add("input", field, from.Inputs[field], to.Inputs[field])
	}
	add("code", "", from.Hash, to.Hash)
}

// AddWrites lists the tools of a build that may write.
func (r *Review) AddWrites(build Outline) {
	for _, part := range build.Parts {
		write := Write{part.Name, part.Effect, part.Evidence}
		if part.Effect != "" && part.Effect != discovery.EffectNone && !slices.Contains(r.Writes, write) {
			r.Writes = append(r.Writes, write)
		}
	}
}

// ComparePersonas sets the persona's diff.
func (r *Review) ComparePersonas(live, next string) {
	lines := func(persona string) []byte {
		if persona == "" {
			return nil
		}
		return []byte(persona + "\n")
	}
	if _, hunks, differ := strings.Cut(string(diff.Diff("live", lines(live), "next", lines(next))), "\n@@"); differ {
		r.Persona = "@@" + hunks
	}
}
