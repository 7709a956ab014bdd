package check

import (
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
)

// platformAPIs are the SDK's objects that call the platform. At run time they are globals, so they work unimported.
var platformAPIs = []string{
	"AI", "Agents", "Apps", "Baskets", "Browser", "CDN", "Channels", "Data", "Decisions", "Integrations", "Jobs",
	"Orders", "Products", "Secrets", "Team", "Templates", "User", "Voice", "Workflows",
}

// sdkGlobals are all the names that the platform supplies.
var sdkGlobals = append([]string{"Lua", "env"}, platformAPIs...)

func isSDKModule(module string) bool {
	return module == "lua-cli" || strings.HasPrefix(module, "lua-cli/") || strings.Contains(module, "api-exports")
}

// isGlobal reports whether the node is a name that the project neither declares nor imports.
func isGlobal(n *ts.Node, names ...string) bool {
	return n.Is(ts.Identifier) && n.Decl == nil && n.Module == "" && slices.Contains(names, n.Text)
}

// sdkName returns the SDK's name for what an expression stands for, such as "Lua.request.channel", or "".
func sdkName(n *ts.Node) string {
	switch root, members := n.Path(); {
	case !root.Is(ts.Identifier):
	case isSDKModule(root.Module) && root.Export == "*":
		return strings.Join(members, ".")
	case isSDKModule(root.Module):
		return strings.Join(append([]string{root.Export}, members...), ".")
	case isGlobal(root, sdkGlobals...):
		return strings.Join(append([]string{root.Text}, members...), ".")
	}
	return ""
}

// sdkCall returns the name of what a call or a `new` takes from the SDK, or "".
func sdkCall(n *ts.Node) string {
	if !n.Is(ts.Call, ts.New) {
		return ""
	}
	return sdkName(n.Callee())
}

// isPlatformCall reports whether a node calls one of platformAPIs.
func isPlatformCall(n *ts.Node) bool {
	api, _, _ := strings.Cut(sdkCall(n), ".")
	return slices.Contains(platformAPIs, api)
}

// envName returns the variable that an expression reads, by env() or from process.env, or "".
func envName(n *ts.Node) string {
	root, members := n.Path()
	if sdkCall(root) == "env" && len(members) == 0 {
		name, _ := root.Arg(0).Str()
		return name
	}
	if isGlobal(root, "process") && len(members) == 2 && members[0] == "env" {
		return members[1]
	}
	return ""
}

// result returns the expressions that hold what a call gave: the awaited call, and each use of its variable.
func result(call *ts.Node) []*ts.Node {
	if call.Parent.Is(ts.Await) {
		call = call.Parent
	}
	if call.Parent.Is(ts.Variable) {
		return call.Parent.Uses
	}
	return []*ts.Node{call}
}

// isTested reports whether an expression decides a branch by being true or false, or by being null.
func isTested(n *ts.Node) bool {
	switch parent := n.Parent; {
	case parent.IsComparison():
		return n.Other().Is("NullKeyword", "FalseKeyword", ts.True) || isGlobal(n.Other(), "undefined")
	case parent.Is(ts.If):
		return n.Field == "expression"
	case parent.Is(ts.Conditional):
		return n.Field == "condition"
	}
	return n.Parent.IsOperator("!")
}

// pieces returns the expressions whose values show in a value: the parts of a template, a sum, a choice, an object
// or an array, and what is passed through JSON.stringify.
func pieces(n *ts.Node) []*ts.Node {
	var found []*ts.Node
	seen := map[*ts.Node]bool{}
	for pending := []*ts.Node{n}; len(pending) > 0; pending = pending[1:] {
		switch value := pending[0].Value(); {
		case value == nil || seen[value]:
		case value.Is(ts.Template, ts.TemplateSpan, ts.Object, ts.Array), value.IsOperator("+", "||", "??"):
			seen[value], pending = true, append(pending, value.Children...)
		case value.Is(ts.Conditional):
			seen[value], pending = true, append(pending, value.Get("whenTrue"), value.Get("whenFalse"))
		case isStringify(value):
			seen[value], pending = true, append(pending, value.Arg(0))
		default:
			seen[value], found = true, append(found, value)
		}
	}
	return found
}

func isStringify(n *ts.Node) bool {
	return n.Method() == "stringify" && isGlobal(n.Callee().Callee(), "JSON")
}
