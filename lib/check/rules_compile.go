package check

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

const compileFailed = "COMPILE_FAILED"

var compileRules = []Rule{{
	Code: compileFailed, Severity: Error, find: findCompileErrors,
	Why:  "`lua compile` fails, so nothing can be tested or pushed. This cannot be waived.",
	Fix:  "Fix what lua-cli names. `lua compile --ci --verbose` says more.",
	Hit:  "defineTrigger({ name: 'ping', description: 'Pings' })",
	Miss: "defineTrigger({ name: 'ping', description: 'Pings', filter: () => true })",
}, {
	Code: "NOT_REGISTERED", Severity: Warning, find: findUnregistered,
	Why:  "Only what the `LuaAgent` lists is compiled. The folder `examples/` is exempt.",
	Fix:  "Add it to the agent's list for its kind, or a tool to a skill's `tools`. Or delete it.",
	Hit:  "const job = new LuaJob({ name: 'sweep' }); new LuaAgent({ jobs: [] })",
	Miss: "const job = new LuaJob({ name: 'sweep' }); new LuaAgent({ jobs: [job] })",
}, {
	Code: "NOT_COMPILED", Severity: Error, find: findDropped,
	Why: "The compile succeeds without an entry that it cannot follow, such as one that is written in place, " +
		"made by a function, or imported under another name.",
	Fix: "Declare it at the top level with a literal `name`, and list it by its declared name in a literal array. " +
		"List a tool's class as `new Name()`; the class needs `implements LuaTool`.",
	Hit:  "tools: [makeTool()],",
	Miss: "tools: [new FindOrder()],",
}, {
	Code: "SETTING_NOT_COMPILED", Severity: Error, find: findDroppedSettings,
	Why:  "The compile drops a setting that it cannot work out, such as the shorthand `{ persona }`.",
	Fix:  "Write `name: value` in the object itself, with a literal or a plain constant.",
	Hit:  "context,",
	Miss: "context: context,",
}, {
	Code: "CONSTRUCTOR_ARGUMENTS", Severity: Error, find: findConstructorArguments,
	Why:  "The platform builds a listed class with no arguments.",
	Fix:  "Make the value a field of the class, or of a subclass.",
	Hit:  "class Find implements LuaTool {}; new LuaSkill({ tools: [new Find('eu')] })",
	Miss: "class Find implements LuaTool {}; new LuaSkill({ tools: [new Find()] })",
}, {
	Code: "ADD_TOOL_THROWS", Severity: Error, find: findAddedTools,
	Why:  "A compiled skill has no `addTool`, so code that shares a file with the call throws as it loads.",
	Fix:  "List the tool in the skill's `tools`.",
	Hit:  "class Find implements LuaTool {}; const s = new LuaSkill({}); s.addTool(new Find())",
	Miss: "class Find implements LuaTool {}; const s = new LuaSkill({ tools: [new Find()] })",
}, {
	Code: "DUPLICATE_NAME", Severity: Error, find: findDuplicateNames,
	Why:  "Primitives of one kind and name overwrite each other's code, also tools in different skills.",
	Fix:  "Rename one.",
	Hit:  "new LuaAgent({ jobs: [new LuaJob({ name: 'sweep' }), new LuaJob({ name: 'sweep' })] })",
	Miss: "new LuaAgent({ jobs: [new LuaJob({ name: 'sweep' })], skills: [new LuaSkill({ name: 'sweep' })] })",
}, {
	Code: "MCP_HEADERS_DROPPED", Severity: Error, find: findFixedHeaders,
	Why:  "A push sends an MCP server's `headers` only if they are a function.",
	Fix:  "Write `headers: () => ({ … })`.",
	Hit:  "new LuaMCPServer({ headers: { Authorization: `Bearer ${env('KEY')}` } })",
	Miss: "new LuaMCPServer({ headers: () => ({ Authorization: `Bearer ${env('KEY')}` }) })",
}, {
	Code: "WORKFLOW_NOT_PUSHABLE", Severity: Error, find: findUnpushableWorkflows,
	Why:  "The compile only warns of a step that no workflow uses, or of several maps without ids. The push fails.",
	Fix:  "Place or delete the step, and give each `map` an `id`.",
	Hit:  ".map({ a: value(1) }).map({ b: value(2) }).commit()",
	Miss: ".map({ a: value(1) }, { id: 'a' }).map({ b: value(2) }, { id: 'b' }).commit()",
}}

// compiled returns the manifest's entries that may be a primitive. One whose name is computed is known by its file.
func (p *pass) compiled(it *primitive) []project.Compiled {
	return slices.DeleteFunc(p.compile.Manifest.OfKind(it.kind), func(c project.Compiled) bool {
		return c.Name != it.name && (it.name != "" || p.relative(c.SourcePath) != it.node.File.Path)
	})
}

// relative turns one of lua-cli's paths, which have no links, into the form of a finding's.
func (p *pass) relative(path string) string {
	if dir, err := host.Resolve(p.dir); err == nil && filepath.IsAbs(path) {
		if name, err := filepath.Rel(dir, path); err == nil {
			path = name
		}
	}
	return filepath.ToSlash(path)
}

func findCompileErrors(p *pass) {
	failure, failed := errors.AsType[*luaexec.ExitError](p.compile.Err)
	if !failed {
		if p.compile.Err != nil {
			p.skip("the compile, and what it leaves out", p.compile.Err)
		}
		return
	}
	p.skip("what the compile leaves out", errors.New("it failed"))
	_, listing, _ := strings.Cut(p.compile.Output, "Compilation failed:\n")
	listing, _, _ = strings.Cut(listing, "✖")
	start := regexp.MustCompile(`(?m)^ {3}(\S.*?)(?::(\d+))? - `)
	starts := start.FindAllStringSubmatch(listing, -1)
	for i, message := range start.Split(listing, -1)[1:] {
		line, _ := strconv.Atoi(starts[i][2])
		p.reportLine(p.relative(starts[i][1]), max(line, 1), p.primitives, "%s", message)
	}
	if len(starts) == 0 {
		p.reportLine(project.ConfigFile, 1, p.primitives, "%s", failure.Message)
	}
}

func findUnregistered(p *pass) {
	for _, it := range p.primitives {
		// Another primitive may use it: a skill that is itself unregistered, a workflow, or a subclass.
		isUsed := slices.ContainsFunc(p.users[it.node.Top()], func(user *primitive) bool {
			return user != it && !user.node.Contains(it.node) && (user.node.Top() != it.node.Top() || user.listed)
		})
		if !p.ships(it) && !isUsed && it.kind != project.Agent && !strings.HasPrefix(it.node.File.Path, "examples/") {
			p.report(it.node, "%s is written, but nothing registers it", it)
		}
	}
}

func findDropped(p *pass) {
	if p.compile.Err != nil || p.agent == nil {
		return
	}
	for _, m := range p.agent.members {
		entries := p.compiled(m.primitive)
		if len(entries) == 0 {
			p.reportLine(m.entry.File.Path, m.entry.Line, []*primitive{m.primitive},
				"the agent lists %s (%s), but the compile has none of that name", m, m.node.File.Path)
			continue
		}
		// A push sends a skill only the tools that its entry names exactly.
		isSent := func(tool project.Compiled) bool {
			return slices.ContainsFunc(entries, func(skill project.Compiled) bool {
				return slices.Contains(skill.Tools, tool.Name)
			})
		}
		for _, tool := range m.members {
			if !slices.ContainsFunc(p.compiled(tool.primitive), isSent) {
				p.reportLine(tool.entry.File.Path, tool.entry.Line, []*primitive{m.primitive},
					"%s lists %s (%s), but the compile gave it none of that name", m, tool, tool.node.File.Path)
			}
		}
	}
}

// compiledSettings are the fields of a manifest's entry that the source sets directly.
type compiledSettings struct {
	Persona, Context, Model, Timeout, Retry json.RawMessage
	Description                             string
	HasModelResolver                        bool
	Schemas                                 struct {
		Input struct{ Properties json.RawMessage }
	}
}

func (c compiledSettings) has(setting string) bool {
	isSet := func(value json.RawMessage) bool { return len(value) > 0 && string(value) != `""` }
	return map[string]bool{
		"persona": isSet(c.Persona), "context": isSet(c.Context), "timeout": isSet(c.Timeout), "retry": isSet(c.Retry),
		"model": isSet(c.Model) || c.HasModelResolver, "description": c.Description != "",
		"inputSchema": isSet(c.Schemas.Input.Properties),
	}[setting]
}

func findDroppedSettings(p *pass) {
	settings := map[project.Kind][]string{
		project.Agent: {"persona", "model"}, project.Skill: {"context", "description"},
		project.Tool: {"description", "inputSchema"}, project.Job: {"timeout", "retry"},
	}
	for _, it := range p.primitives {
		entries := p.compiled(it)
		var compiled compiledSettings
		if len(entries) != 1 || p.relative(entries[0].SourcePath) != it.node.File.Path ||
			json.Unmarshal(entries[0].Raw, &compiled) != nil {
			continue
		}
		for _, setting := range settings[it.kind] {
			prop := it.prop(setting)
			value, isText := prop.Str()
			isEmpty := prop == nil || isText && value == "" || isGlobal(prop.Value(), "undefined")
			if setting == "inputSchema" {
				isEmpty = !hasFields(prop.Value())
			}
			if !isEmpty && !compiled.has(setting) {
				p.report(prop, "the compile left out the `%s` of %s", setting, it)
			}
		}
	}
}

// hasFields reports whether a schema starts from z.object() with at least one field.
func hasFields(schema *ts.Node) bool {
	for range maxBases {
		if schema.Method() == "object" {
			return schema.Arg(0).Value().Is(ts.Object) && len(schema.Arg(0).Value().Children) > 0
		}
		if slices.Contains([]string{"", "or", "and", "optional", "nullable", "array"}, schema.Method()) {
			break
		}
		schema = schema.Callee().Callee().Value()
	}
	return false
}

func findConstructorArguments(p *pass) {
	for _, owner := range p.primitives {
		for _, m := range owner.members {
			if entry := m.entry.Value(); entry.Is(ts.New) && entry.Arg(0) != nil && m.node.Is(ts.Class) {
				p.report(m.entry, "the arguments of `new %s(…)` are lost", entry.Callee().Name())
			}
		}
	}
}

func findAddedTools(p *pass) {
	runs := func(it *primitive) bool { return it.prop("execute") != nil || it.kind == project.Tool }
	for _, call := range p.nodes {
		isAdded := (call.Method() == "addTool" || call.Method() == "addTools") && call.Function() == nil
		if !isAdded || kindDeclaredBy(sdkCall(call.Callee().Callee().Value())) != project.Skill {
			continue
		}
		users := p.usersOfFile(call.File.Path)
		if i := slices.IndexFunc(users, func(it *primitive) bool { return runs(it) && p.ships(it) }); i >= 0 {
			p.reportLine(call.File.Path, call.Line, users, "`%s` throws whenever %s runs", call.Method(), users[i])
		}
	}
}

func findDuplicateNames(p *pass) {
	first := map[string]*primitive{}
	for _, it := range p.primitives {
		if it.name == "" || !it.listed {
			continue
		}
		if other := first[it.String()]; other == nil {
			first[it.String()] = it
		} else {
			p.reportLine(it.node.File.Path, it.node.Line, slices.Concat(p.affected(it.node), p.affected(other.node)),
				"%s is also declared at %s:%d", it, other.node.File.Path, other.node.Line)
		}
	}
}

func findFixedHeaders(p *pass) {
	for _, server := range p.ofKind(project.MCP) {
		if headers := server.prop("headers"); headers.Value().Is(ts.Object) && len(headers.Value().Children) > 0 {
			p.report(headers, "the headers of %s are an object, so they are never sent", server)
		}
	}
}

func findUnpushableWorkflows(p *pass) {
	for line := range strings.Lines(p.compile.Output) {
		for _, workflow := range p.ofKind(project.Workflow) {
			_, warning, found := strings.Cut(line, "[workflow "+workflow.name+"] ")
			if found && strings.Contains(warning, "error at push") {
				cause, _, _ := strings.Cut(warning, " (")
				p.report(workflow.node, "%s: %s", workflow, cause)
			}
		}
	}
}
