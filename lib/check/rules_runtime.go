package check

import (
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
)

var runtimeRules = []Rule{{
	Code: "NOT_AWAITED", Severity: Warning, find: findUnawaitedCalls,
	Why:  "The run may end before the call does, and its failure is lost.",
	Fix:  "Add `await`.",
	Hit:  "async function save() { Data.create('notes', {}) }",
	Miss: "async function save() { await Data.create('notes', {}) }",
}, {
	Code: "MODULE_STATE", Severity: Warning, Stated: true, find: findModuleState,
	Why:  "Each call loads the module anew, so nothing that it counts or collects survives.",
	Fix:  "Keep it in `Data`, or on the user.",
	Hit:  "let runs = 0; new LuaJob({ execute: async () => ++runs })",
	Miss: "new LuaJob({ execute: async () => { let runs = 0; return ++runs } })",
}, {
	Code: "MODULE_BLOCKED", Severity: Warning, find: findBlockedModules,
	Why:  "The sandbox has processes, threads, `vm` and `undici` on its list of modules to refuse.",
	Fix:  "Use `fetch`. Run commands in a workflow step of the job tier.",
	Hit:  "import { execSync } from 'node:child_process'; new LuaJob({ execute: async () => execSync('ls') })",
	Miss: "import { randomUUID } from 'node:crypto'; new LuaJob({ execute: async () => randomUUID() })",
}}

func findUnawaitedCalls(p *pass) {
	for _, call := range p.nodes {
		if !call.Parent.Is(ts.Statement) || call.Method() == "" || call.Function() == nil {
			continue
		}
		if method := call.Callee(); isPlatformCall(call) {
			p.report(call, "`%s` is not awaited", sdkCall(call))
		} else if slices.Contains(openClasses, method.Owner) && !method.Undeclared {
			p.report(call, "`%s` is not awaited", method.Name())
		}
	}
}

func findModuleState(p *pass) {
	for _, it := range p.primitives {
		for _, n := range it.function("execute").Running() {
			// A cache that is lost costs only time.
			isCache := strings.Contains(strings.ToLower(n.Text), "cache")
			if n.Is(ts.Identifier) && n.Decl.Is(ts.Variable) && n.Decl.Function() == nil && accumulates(n) && !isCache {
				p.report(n.Decl, "`%s` is changed by a call, and is as new in the next", n.Text)
			}
		}
	}
}

// accumulates reports whether a use of a variable adds to it. A plain assignment may only set up a client.
func accumulates(use *ts.Node) bool {
	if use.Parent.IsOperator("++", "--", "+=", "-=") {
		return use.IsAssigned()
	}
	value := use.Value()
	isCollection := value.Is(ts.Array, ts.Object) || value.Is(ts.New) && isGlobal(value.Callee(), "Map", "Set")
	if !isCollection || use.Field != "expression" || !use.Parent.Is(ts.Member, ts.Element) {
		return false
	}
	return use.Parent.IsAssigned() || slices.Contains([]string{"push", "add", "set"}, use.Parent.Parent.Method()) &&
		use.Parent.Field == "expression"
}

// blockedModules is the part of lua-cli 3.37.0's list that has no global twin.
var blockedModules = []string{"child_process", "cluster", "dgram", "inspector", "undici", "v8", "vm", "worker_threads"}

func findBlockedModules(p *pass) {
	for _, n := range p.nodes {
		if slices.Contains(blockedModules, strings.TrimPrefix(n.Module, "node:")) && p.runsOnPlatform(n) {
			p.report(n, "`%s` comes from %s", n.Text, n.Module)
		}
	}
}
