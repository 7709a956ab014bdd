package check

import (
	"fmt"
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

// kinds says how the source declares each kind of primitive, and which list of the agent registers it. lua-cli
// compiles defineTool and its like, though the SDK does not export them.
var kinds = [...]struct {
	kind     project.Kind
	list     string
	declared []string
}{
	{project.Agent, "", []string{"LuaAgent"}},
	{project.Tool, "", []string{"LuaTool", "defineTool"}},
	{project.Skill, "skills", []string{"LuaSkill", "defineSkill"}},
	{project.Webhook, "webhooks", []string{"LuaWebhook", "defineWebhook"}},
	{project.Trigger, "triggers", []string{"LuaTrigger", "defineTrigger"}},
	{project.Job, "jobs", []string{"LuaJob", "defineJob"}},
	{project.Preprocessor, "preProcessors", []string{"PreProcessor", "LuaPreprocessor", "definePreProcessor"}},
	{project.Postprocessor, "postProcessors", []string{"PostProcessor", "LuaPostprocessor", "definePostProcessor"}},
	{project.MCP, "mcpServers", []string{"LuaMCPServer", "defineMCPServer"}},
	{project.Device, "devices", []string{"LuaDevice", "defineDevice"}},
	{project.DeviceTrigger, "deviceTriggers", []string{"LuaDeviceTrigger", "defineDeviceTrigger"}},
	{project.Voice, "voices", []string{"LuaVoice", "defineVoice"}},
	{project.Workflow, "workflows", []string{"createWorkflow", "defineWorkflow"}},
	{project.WebApp, "webApps", []string{"defineWebApp"}},
	{project.Decision, "decisions", []string{"LuaDecision"}},
	{project.Browser, "browsers", []string{"defineBrowser"}},
}

// A primitive is a tool, a skill, the agent or the like, as the source declares it.
type primitive struct {
	kind project.Kind
	// name is empty if it is computed.
	name string
	// node is the declaration, and config the object or class that holds its settings.
	node, config *ts.Node
	// members is what the agent or a skill lists.
	members []member
	// listed says that the agent lists it, or one of the agent's skills does.
	listed bool
}

// A member is a primitive with the entry that lists it.
type member struct {
	*primitive
	entry *ts.Node
}

func (p *primitive) String() string {
	if p.name == "" {
		return "a " + string(p.kind)
	}
	return fmt.Sprintf("%s %q", p.kind, p.name)
}

// prop returns the declaration of one of its settings, and function the function that a setting holds.
func (p *primitive) prop(name string) *ts.Node     { return p.config.Prop(name) }
func (p *primitive) function(name string) *ts.Node { return p.prop(name).Value() }

func (p *pass) ofKind(wanted ...project.Kind) []*primitive {
	return slices.DeleteFunc(slices.Clone(p.primitives), func(it *primitive) bool {
		return !slices.Contains(wanted, it.kind)
	})
}

func kindDeclaredBy(name string) project.Kind {
	for _, row := range kinds {
		if slices.Contains(row.declared, name) {
			return row.kind
		}
	}
	return ""
}

// declaration returns the kind of primitive that a node declares, if any, and where its settings are.
func declaration(n *ts.Node) (project.Kind, *ts.Node) {
	switch {
	case n.Is(ts.Call, ts.New):
		return kindDeclaredBy(sdkCall(n)), n.Arg(0).Value()
	case n.Is(ts.Variable) && n.Name() == "meta" && isScript(n.File):
		return project.Workflow, n.Value()
	case n.Is(ts.Class) && n.Text == "abstract", n.Is(ts.Object) && isSDKArgument(n), !n.Is(ts.Class, ts.Object):
		return "", nil
	}
	if kind := inheritedKind(n, maxBases); kind != "" {
		return kind, n
	}
	if n.Prop("name") != nil && n.Prop("execute") != nil && n.Prop("inputSchema") != nil {
		return project.Tool, n
	}
	return "", nil
}

// isScript reports whether a file is a script workflow, which lua-cli registers by its name.
func isScript(file *ts.File) bool { return strings.HasSuffix(file.Path, ".workflow.script.js") }

func isSDKArgument(object *ts.Node) bool {
	return object.Field == "arguments" && sdkCall(object.Parent) != ""
}

// maxBases is as far as lua-cli follows base classes.
const maxBases = 10

func inheritedKind(class *ts.Node, depth int) project.Kind {
	for _, base := range class.Bases() {
		kind := kindDeclaredBy(sdkName(base))
		if kind == "" && depth > 0 && base.Value().Is(ts.Class) {
			kind = inheritedKind(base.Value(), depth-1)
		}
		if kind != "" {
			return kind
		}
	}
	return ""
}

func (p *pass) findPrimitives() {
	byNode := map[*ts.Node]*primitive{}
	for _, n := range p.nodes {
		if kind, config := declaration(n); kind != "" {
			name, _ := config.Prop("name").Str()
			byNode[n] = &primitive{kind: kind, name: name, node: n, config: config, listed: isScript(n.File)}
			p.primitives = append(p.primitives, byNode[n])
		}
	}
	for _, skill := range p.ofKind(project.Skill) {
		skill.members = listedIn(skill.prop("tools"), project.Tool, byNode)
	}
	for _, call := range p.nodes {
		if method := call.Method(); method != "addTool" && method != "addTools" {
			continue
		}
		owner := call.Callee().Callee().Value()
		if owner.Is(ts.This) {
			owner = call.Enclosing(func(n *ts.Node) bool { return n.Is(ts.Class) })
		}
		if skill := byNode[owner]; skill != nil {
			skill.members = append(skill.members, listedIn(call.Arg(0), project.Tool, byNode)...)
		}
	}
	if p.agent = p.findAgent(); p.agent == nil {
		return
	}
	p.agent.listed = true
	for _, row := range kinds {
		if row.list != "" {
			p.agent.members = append(p.agent.members, listedIn(p.agent.prop(row.list), row.kind, byNode)...)
		}
	}
	for _, m := range p.agent.members {
		m.listed = true
		for _, tool := range m.members {
			tool.listed = true
		}
	}
}

// findAgent picks the agent that lua-cli would.
func (p *pass) findAgent() *primitive {
	agents := p.ofKind(project.Agent)
	for _, entry := range entryFiles {
		if i := slices.IndexFunc(agents, func(a *primitive) bool { return a.node.File.Path == entry }); i >= 0 {
			return agents[i]
		}
	}
	if len(agents) > 0 {
		return agents[0]
	}
	return nil
}

// listedIn returns the primitives that a list means to hold, also by routes that lua-cli cannot follow.
func listedIn(list *ts.Node, kind project.Kind, byNode map[*ts.Node]*primitive) (members []member) {
	entries := []*ts.Node{list}
	if list.Value().Is(ts.Array) {
		entries = list.Value().Children
	}
	seen := map[*ts.Node]bool{}
	for _, entry := range entries {
		for pending := []*ts.Node{entry}; len(pending) > 0; pending = pending[1:] {
			n := pending[0].Value()
			if n == nil || seen[n] {
				continue
			}
			seen[n] = true
			switch found := byNode[n]; {
			case found == nil && n.Decl.Is(ts.SourceFile, ts.Variable):
				pending = append(pending, n.Decl)
			case found == nil:
				pending = append(pending, n.Children...)
			case found.kind == kind:
				members = append(members, member{found, entry})
			}
		}
	}
	return members
}
