package discovery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
)

// A primitive is an entry of the manifest. Each kind fills its own fields.
type primitive struct {
	Kind, Name, Description, SourcePath string
	// Path is the bundle, below the compiler's folder.
	Path         string
	HasCondition bool
	Schemas      struct{ Input json.RawMessage }

	Persona, Context json.RawMessage // a string, or one for each channel
	Model            string
	Tools            []string

	Form          string
	Graph         json.RawMessage
	Schedule      json.RawMessage
	WorkflowRefs  []string
	ScriptSurface struct{ HasExternalSideEffects bool }
}

// Read builds the model of the compiled project in dir. The model's memory is
// unknown, since only the platform can tell.
func Read(dir string) (*Model, error) {
	primitives, err := readPrimitives(dir)
	if err != nil {
		return nil, err
	}
	code := sources{dir, map[string][]string{}}
	model := &Model{Memory: Memory{State: store.MemoryUnknown}}
	var prompts []prompt
	for _, p := range primitives {
		declares := regexp.MustCompile(`\bname\b[^'"]{0,20}['"\x60]` + regexp.QuoteMeta(p.Name) + `['"\x60]`)
		source, _ := code.find(code.nameOf(p.SourcePath), 1, declares.MatchString)
		part := Part{Kind: p.Kind, Name: p.Name, Description: p.Description, Source: source}
		switch p.Kind {
		case "agent":
			model.Agent = Agent{Name: p.Name, Model: p.Model, Persona: promptText(p.Persona), Source: part.Source}
			prompts = append(prompts, prompt{model.Agent.Persona, part.Source})
		case "skill":
			skill := Skill{Part: part, Context: promptText(p.Context), Conditional: p.HasCondition, Tools: p.Tools}
			model.Skills = append(model.Skills, skill)
			prompts = append(prompts, prompt{skill.Context, part.Source})
		case "tool":
			seen := code.inspect(p, source)
			model.Tools = append(model.Tools, Tool{
				Part: part, Input: p.Schemas.Input, Conditional: p.HasCondition,
				Effect: seen.effect, Evidence: seen.evidence, IdentityFields: identityFields(p.Schemas.Input),
			})
			model.LinkHosts = append(model.LinkHosts, seen.hosts...)
		case "workflow":
			model.Workflows = append(model.Workflows, newWorkflow(part, p, code.inspect(p, source).effect))
		case "preprocessor":
			model.Preprocessors = append(model.Preprocessors, part)
		case "postprocessor":
			model.Postprocessors = append(model.Postprocessors, part)
		default:
			model.Others = append(model.Others, part)
		}
	}
	if model.Agent.Name == "" {
		return nil, errors.New("the compiled project has no agent: export a LuaAgent from src/index.ts")
	}
	model.readPrompts(prompts, code)
	model.linkWorkflows(primitives, prompts)
	return model, nil
}

func readPrimitives(dir string) ([]primitive, error) {
	manifest, err := project.LoadManifest(dir)
	if err != nil {
		return nil, err
	}
	primitives := make([]primitive, len(manifest.Primitives))
	for i, entry := range manifest.Primitives {
		if err := json.Unmarshal(entry.Raw, &primitives[i]); err != nil {
			return nil, fmt.Errorf("cannot read the compiled %s %q: %w", entry.Kind, entry.Name, err)
		}
	}
	// The compiler works in parallel, so its order changes from run to run.
	slices.SortFunc(primitives, func(a, b primitive) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return primitives, nil
}

// promptText returns what a text chat gets of a persona or a context.
func promptText(raw json.RawMessage) string {
	value := gjson.ParseBytes(raw)
	if !value.IsObject() {
		return value.String()
	}
	return strings.TrimSpace(value.Get("base").String() + "\n\n" + value.Get("text").String())
}

// linkWorkflows settles what depends on other primitives: who can start a
// workflow, and the effects of the tools and workflows that it runs.
func (m *Model) linkWorkflows(primitives []primitive, prompts []prompt) {
	indirect := map[string]bool{}
	for _, p := range primitives {
		if p.Kind == "workflow" && p.Schedule != nil {
			indirect[p.Name] = true
		}
		for _, child := range p.WorkflowRefs {
			indirect[child] = true
		}
	}
	for i := range m.Workflows {
		w := &m.Workflows[i]
		w.ChatStartable = !indirect[w.Name] ||
			slices.ContainsFunc(prompts, func(p prompt) bool { return strings.Contains(p.text, w.Name) }) ||
			slices.ContainsFunc(m.Tools, func(t Tool) bool { return strings.Contains(t.Description, w.Name) })
		w.Effect = m.workflowEffect(*w, map[string]bool{})
	}
}

func (m *Model) workflowEffect(w Workflow, visited map[string]bool) Effect {
	if visited[w.Name] {
		return EffectNone
	}
	visited[w.Name] = true
	effect := w.Effect
	for _, step := range w.AllSteps() {
		of := EffectUnknown // an agent, or what lies outside the project
		switch step.Kind {
		case "tool":
			if tool, ok := m.Tool(step.Detail); ok {
				of = tool.Effect
			}
		case "workflow":
			if child, ok := m.Workflow(step.Detail); ok {
				of = m.workflowEffect(child, visited)
			}
		case "agent":
		default:
			of = EffectNone
		}
		if step.External {
			of = EffectLikely
		}
		effect = worse(effect, of)
	}
	return effect
}
