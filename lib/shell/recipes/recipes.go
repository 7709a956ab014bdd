// Package recipes works out which shell commands make, just or task would run.
// A target is out of date unless the host knows better. A goal that is not found may
// be in a part that was not understood, so every recipe is then followed as a guess.
package recipes

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell/document"
)

// Unknown stands for a stretch of text that is only known at run time.
const Unknown = "\x00"

// A Host gives the files and the environment, and is told of each command.
type Host interface {
	// Read returns a file's text, and its name as a message shows it.
	Read(path string) (name, text string, ok bool)
	// YAML is Read for a file of YAML.
	YAML(path string) (name string, root *document.Node, ok bool)
	// Search looks for commands in a file that was not understood.
	Search(path string)
	// Glob returns the paths that are there and match a pattern.
	Glob(pattern string) []string
	Exists(path string) bool
	// IsUpToDate reports whether a file is known to need no making from its sources.
	IsUpToDate(path string, sources []string) bool
	// Names returns the names in a folder.
	Names(dir string) []string
	// Getenv returns a variable, if it is known to be set.
	Getenv(name string) (string, bool)
	// MayGuess reports whether to guess at every recipe of a file in which a goal was not found.
	MayGuess(file string) bool
	// Cares reports whether text may matter.
	Cares(text string) bool
	// Spend counts work and text against the caller's limits.
	Spend(bytes int)
	Run(Step)
	// Output runs a step, and returns what it prints, without the last line end.
	Output(Step) string
}

// A Step is text that is run.
type Step struct {
	Code string
	// Program, if any, runs the code as its last argument. Without one, a shell does.
	Program []string
	// Script is set when the code is run as a file, through its #! line.
	Script bool
	// Args are its $1, $2 and so on.
	Args []string
	// Env may hold the name "*", for variables that are not known.
	Env map[string]string
	// Dir is its folder, or "" for the current one.
	Dir string
	// Route names the goal, and then the file and line.
	Route []string
	// Guessed is set when the goal was not known.
	Guessed bool
}

// maxNesting bounds includes, prerequisites and references within references.
const maxNesting = 64

// maxQuestions is how many undecidable conditions are tried in every
// combination. Further ones share their answers. Where there are further ones
// and no file names what matters, it is fewQuestions.
const (
	maxQuestions = 4
	fewQuestions = 2
)

// A reading is one way in which the undecidable conditions of a file may go.
// It is a Host that leaves out the steps that an earlier reading has run.
type reading struct {
	Host
	// answers holds, bit by bit, how the conditions go, and questions holds those met so far.
	answers   uint
	questions []string
	// bits is how many answers there are, and matters is set once a file names what does.
	bits    int
	matters bool
	// ran holds the answers of the reading that first ran each step.
	ran     map[string]uint
	outputs map[string]string
	// lost holds the texts that a function which is not understood has made unknown.
	lost []string
}

// eachReading calls follow for every combination of the answers that it asks for.
func eachReading(host Host, follow func(*reading)) {
	r := reading{Host: host, bits: maxQuestions, ran: map[string]uint{}, outputs: map[string]string{}}
	for count := uint(1); r.answers < count; r.answers++ {
		r.questions, r.lost = nil, nil
		follow(&r)
		if r.answers == 0 && len(r.questions) > maxQuestions && !r.matters {
			r.bits = fewQuestions
		}
		count = max(count, 1<<min(len(r.questions), r.bits))
	}
}

// decide answers a condition that depends on what is not known. In the first
// reading each answer is no, which stands for an environment that sets nothing.
func (r *reading) decide(question string) bool {
	at := slices.Index(r.questions, question)
	if at < 0 {
		at, r.questions = len(r.questions), append(r.questions, question)
	}
	return r.answers>>(at%r.bits)&1 == 1
}

// equal compares two texts, either of which may be partly unknown.
func (r *reading) equal(a, b, question string) bool {
	if strings.Contains(a, Unknown) || strings.Contains(b, Unknown) {
		return (strings.ReplaceAll(a, Unknown, "") == strings.ReplaceAll(b, Unknown, "")) != r.decide(question)
	}
	return a == b
}

func (r *reading) Read(path string) (name, text string, ok bool) {
	name, text, ok = r.Host.Read(path)
	r.matters = r.matters || r.Cares(text)
	return name, text, ok
}

func (r *reading) YAML(path string) (name string, root *document.Node, ok bool) {
	r.Read(path)
	return r.Host.YAML(path)
}

func (r *reading) Run(step Step) {
	key := step.key()
	if first, ran := r.ran[key]; !ran || first == r.answers {
		r.ran[key] = r.answers
		r.Host.Run(step)
	}
}

func (r *reading) Output(step Step) string {
	key := step.key()
	if _, ran := r.outputs[key]; !ran {
		r.outputs[key] = r.Host.Output(step)
	}
	return r.outputs[key]
}

// runMadeFrom runs a step. If its program is not known, each text that it may be made from is a guess at it.
func (r *reading) runMadeFrom(step Step) {
	r.Run(step)
	if strings.HasPrefix(strings.TrimSpace(step.Code), Unknown) {
		for _, input := range r.lost {
			guess := step
			guess.Code, guess.Guessed = strings.Replace(step.Code, Unknown, input, 1), true
			r.Run(guess)
		}
	}
}

func (s Step) key() string {
	parts := slices.Concat([]string{s.Code, s.Dir}, s.Program, s.Args)
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		parts = append(parts, name, s.Env[name])
	}
	if s.Guessed {
		parts = append(parts, "guessed")
	}
	return strings.Join(parts, "\x01")
}

// under returns a path as seen from a folder.
func under(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, Unknown) {
		return path
	}
	return filepath.Join(dir, path)
}

// mayBe reports whether a goal that is partly unknown may be a name.
func mayBe(goal, name string) bool {
	prefix, _, open := strings.Cut(goal, Unknown)
	return open && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, goal[strings.LastIndex(goal, Unknown)+1:])
}
