package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"
)

const (
	longestText = 2000
	maxBundle   = 64 << 20
)

// An Outline is what a review needs of one build of a primitive. It is kept in
// the deploy record, so it has only fields that hold no secret.
type Outline struct {
	// Parts are the primitive, then a skill's tools.
	Parts []Part `json:"parts"`
	// Variables are those that the code reads by name.
	Variables []string `json:"variables,omitempty"`
	// MoreVariables says that it may read others, whose names could not be found.
	MoreVariables bool `json:"moreVariables,omitempty"`
}

// A Part is a primitive or a tool.
type Part struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Instructions are a skill's context.
	Instructions string `json:"instructions,omitempty"`
	Schedule     string `json:"schedule,omitempty"`
	// Inputs holds the type of each field.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Hash identifies the bundled code.
	Hash   string           `json:"hash"`
	Effect discovery.Effect `json:"effect,omitempty"`
	// Evidence is a call that Effect rests on.
	Evidence string `json:"evidence,omitempty"`
}

// An Outliner reads a compiled project.
type Outliner struct {
	dir    string
	redact func(string) string
	model  *discovery.Model
	// source is all of the project's own code.
	source string
}

// NewOutliner reads the project that was compiled in dir. All its text will pass through redact.
func NewOutliner(dir string, sources []string, redact func(string) string) Outliner {
	model, err := discovery.Read(dir)
	if err != nil {
		model = &discovery.Model{} // each tool's effect is then unknown
	}
	var source strings.Builder
	for _, name := range sources {
		if project.IsCode(name) {
			content, _ := host.ReadFile(filepath.Join(dir, name), maxBundle) // it has just compiled
			source.Write(content)
		}
	}
	return Outliner{dir, redact, model, source.String()}
}

// Outline describes a compiled primitive, which a skill's tools follow.
func (o Outliner) Outline(compiled []project.Compiled) *Outline {
	outline := &Outline{}
	for _, c := range compiled {
		outline.Parts = append(outline.Parts, o.part(c))
		o.addVariables(outline, c)
	}
	slices.Sort(outline.Variables)
	outline.Variables = slices.Compact(outline.Variables)
	return outline
}

func (o Outliner) part(c project.Compiled) Part {
	field := func(path string) gjson.Result { return gjson.GetBytes(c.Raw, path) }
	part := Part{
		Name: c.Name, Hash: c.Hash, Description: o.shown(field("description")),
		Instructions: o.shown(field("context")), Schedule: o.shown(field("schedule")), Inputs: map[string]string{},
	}
	input := field("schemas.input")
	for name, schema := range input.Get("properties").Map() {
		if len(schema.Map()) == 1 && schema.Get("type").Exists() {
			schema = schema.Get("type")
		}
		part.Inputs[name] = o.shown(schema)
		if !slices.ContainsFunc(input.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name }) {
			part.Inputs[name] += ", optional"
		}
	}
	if c.Kind == project.Tool {
		tool, _ := o.model.Tool(c.Name)
		part.Effect = cmp.Or(tool.Effect, discovery.EffectUnknown)
		for _, seen := range tool.Evidence[:min(len(tool.Evidence), 1)] {
			part.Evidence = o.redact(seen.Text + " at " + seen.String())
		}
	}
	return part
}

func (o Outliner) shown(value gjson.Result) string {
	s := value.Str
	if value.Type != gjson.String {
		s = string(pretty.Ugly([]byte(value.Raw)))
	}
	if s = o.redact(s); len(s) <= longestText {
		return s
	}
	// The digest shows a change to the part that is cut off.
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%s… (cut short; the whole has the digest %x)", text.Cut(s, longestText), sum[:4])
}

// variableRead matches env("NAME") and process.env.NAME. Where the name is computed, it captures none.
var variableRead = text.Pattern(
	`(?:^|[^\w$.])env\(\s*(?:["'` + "`" + `](\w+)["'` + "`" + `]\s*\))?|\bprocess\.env(?:\??\.(\w+)|\[["'](\w+)["']\])`)

// wholeEnvironment matches any other use of process.env: by a computed name, taken apart, or passed on.
var wholeEnvironment = text.Pattern(
	`\bprocess\.env(?:\s*[^\w\s.?\[]|\s*$|\s+\w|(?:\?\.)?\[\s*[^"'\s]|\?\.\[)`)

// addVariables reads the bundle, which has no comments and no unused code. A name
// counts only if the project's own code has it too, since packages read many.
func (o Outliner) addVariables(outline *Outline, c project.Compiled) {
	for _, key := range gjson.GetBytes(c.Raw, "envKeys").Array() {
		outline.Variables = append(outline.Variables, key.String())
	}
	bundle, err := host.ReadFile(filepath.Join(o.dir, project.OutputDir, c.Path), maxBundle)
	readsAny := wholeEnvironment().Match(bundle) && wholeEnvironment().MatchString(o.source)
	outline.MoreVariables = outline.MoreVariables || err != nil || readsAny
	for _, match := range variableRead().FindAllSubmatch(bundle, -1) {
		switch name := string(slices.Concat(match[1:]...)); {
		case name == "":
			outline.MoreVariables = true
		case strings.Contains(o.source, name):
			outline.Variables = append(outline.Variables, name)
		}
	}
}
