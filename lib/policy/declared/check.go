package declared

import (
	"fmt"
	"path/filepath"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// exampleTime only ends the analysis of an example that was written to be slow.
const exampleTime = 10 * time.Second

// A Report is the check of the files that apply in a folder.
type Report struct {
	OK bool `json:"ok"`
	// Files are nearest first, and the user's own last.
	Files    []string `json:"files"`
	Rules    int      `json:"rules"`
	Examples int      `json:"examples"`
	// Untested names the rules that have no hit example.
	Untested []string `json:"untested"`
	Faults   []Fault  `json:"faults"`
}

// A Fault is a problem in a file, or an example that its rule gets wrong.
type Fault struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (f Fault) String() string {
	return (&settings.File{Path: f.File}).Place(f.Line) + ": " + f.Message
}

// A Checker tries rules in a folder.
type Checker struct {
	Dir     string
	Environ host.Env
	// YAML reads a Taskfile or a compose file.
	YAML document.Reader
}

// Check loads the rules that apply, and judges each one's examples against that
// rule alone, from the folder of its file. Nothing is run.
func (c Checker) Check() Report {
	clean := redact.New(c.Environ, c.Dir).Text
	r := Report{Files: []string{}, Untested: []string{}, Faults: []Fault{}}
	for _, file := range settings.Find(c.Dir, c.Environ) {
		r.Files = append(r.Files, file.Path)
		for _, problem := range file.Problems {
			r.Faults = append(r.Faults, Fault{file.Path, problem.Line, text.Line(problem.Message)})
		}
		there := c
		if file.Path != settings.OwnPath(c.Environ) {
			there.Dir = filepath.Dir(file.Path)
		}
		for _, rule := range file.Rules {
			r.Rules, r.Examples = r.Rules+1, r.Examples+len(rule.Hit)+len(rule.Miss)
			name := text.Brief(clean(rule.Name), 40)
			if len(rule.Hit) == 0 {
				r.Untested = append(r.Untested, name)
			}
			try := func(examples []string, want bool, wrong string) {
				for _, example := range examples {
					if there.Stops(rule, example) != want {
						message := fmt.Sprintf("the rule %q %s %q", name, wrong, text.Brief(clean(example), 200))
						r.Faults = append(r.Faults, Fault{file.Path, rule.Line, message})
					}
				}
			}
			try(rule.Hit, true, "does not fire on its hit")
			try(rule.Miss, false, "fires on its miss")
		}
	}
	r.OK = len(r.Faults) == 0
	return r
}

// Stops reports whether one rule would stop a command.
func (c Checker) Stops(rule settings.Rule, command string) bool {
	call := toolcall.Call{Command: command, Dir: c.Dir}
	request := policy.Request{Call: call, Environ: c.Environ, Deadline: time.Now().Add(exampleTime), YAML: c.YAML}
	alone := &Set{fixed: true, always: []*settings.Source{settings.Of(rule)}}
	return policy.Judge(request, alone).Decision >= toolcall.Ask
}
