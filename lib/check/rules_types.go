package check

import (
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
)

var typeRules = []Rule{{
	Code: "TYPE_ERROR", Severity: Error, find: func(p *pass) { p.reportDiagnostics(breaking) },
	Why:  "The compile checks no types, so a wrong name or shape fails only when it runs.",
	Fix:  "Take the name from the SDK's types, and not from lua-cli's examples or docs.",
	Hit:  "(await Jobs.getJob('j1')).jobId",
	Miss: "(await Jobs.getJob('j1')).id",
}, {
	Code: "TYPE_UNSAFE", Severity: Warning, find: func(p *pass) { p.reportDiagnostics(strictness) },
	Why:  "TypeScript objects, but the code may still run: a value may be null, or a type is not declared.",
	Fix:  "Handle the missing value, or declare the type.",
	Hit:  "const key: string = env('KEY')",
	Miss: "const key: string = env('KEY') ?? ''",
}, {
	Code: "IMPORT_NOT_EXPORTED", Severity: Error, find: func(p *pass) { p.reportDiagnostics(badImport) },
	Why:  "The code uses a module or a name that does not exist.",
	Fix:  "Import the SDK from `lua-cli`. Otherwise correct the name or the path, or install the package.",
	Hit:  "import { Payments } from 'lua-cli'; Payments.transfer()",
	Miss: "import { Orders } from 'lua-cli'; Orders.get()",
}, {
	Code: "IMPORT_UNTYPED", Severity: Warning, find: findUntypedImports,
	Why: "`tsc` fails on the import, or for the lack of one, but the code runs. The compile takes `lua-cli/skill` " +
		"and `defineTool`, and drops what only types use. The platform's APIs are globals.",
	Fix:  "Import from `lua-cli`, and use its classes, such as `LuaTool`. Otherwise correct or delete the import.",
	Hit:  "import { Orders } from 'lua-cli/skill'; Orders.get()",
	Miss: "import { Orders } from 'lua-cli'; Orders.get()",
}, {
	Code: "IMPORT_RENAMED", Severity: Error, find: findRenamedImports,
	Why:  "The compile removes imports from `lua-cli`, and the platform supplies each API under its own name only.",
	Fix:  "Import it by name, without `as`.",
	Hit:  "import { Data as Store } from 'lua-cli'; new LuaJob({ execute: () => Store.get('notes') })",
	Miss: "import { ChatMessage as Message } from 'lua-cli'; new LuaJob({ execute: (): Message[] => [] })",
}}

// A diagnosis is how much one of TypeScript's errors matters.
type diagnosis int

const (
	breaking diagnosis = iota
	strictness
	badImport
	untypedImport
)

// moduleCodes are TypeScript's codes for a module that is not there, and importCodes add those for an export.
var (
	moduleCodes = []int{2307, 2792}
	importCodes = []int{2307, 2792, 1192, 2305, 2459, 2460, 2613, 2614, 2724}
)

// compilerOnly are the names that lua-cli 3.37.0 compiles and runs, though its SDK does not export them.
var compilerOnly = []string{
	"defineTool", "defineSkill", "defineJob", "defineWebhook", "definePreProcessor", "definePostProcessor",
	"defineMCPServer",
}

// strictCodes are its codes for code that runs as written, whatever the compiler thinks of it.
var strictCodes = []int{
	2531, 2532, 2533, 2571, 2722, 18046, 18047, 18048, 18049, // may be null, or is unknown
	6133, 6138, 6192, 6196, 6198, 2578, // is unused
	2352, 2375, 2379, 2412, 2564, 4111, 4114, 4115, // breaks an optional rule of style
	2550, 2580, 2583, 2584, 2591, 2802, 2737, 1378, 1501, // is newer than tsconfig's target or types
	1205, 1259, 1484, 1485, 2834, 2835, 5097, 2732, // is a form of import that the bundler takes
	2341, 2445, 2540, 2783, 2790, 4113, 4116, // breaks a rule that only types have, such as private
	2362, 2363, // is arithmetic that converts its operand, as in date - date
	2582, 2593, // is a test's global
	2589, // is too deep to check
}

// runtimeGlobals are there when the code runs, whether or not tsconfig.json loads their types.
var runtimeGlobals = []string{
	"fetch", "Headers", "Request", "Response", "URL", "URLSearchParams", "AbortController", "AbortSignal",
	"TextEncoder", "TextDecoder", "setTimeout", "clearTimeout",
}

func diagnose(d ts.Diagnostic) diagnosis {
	if slices.Contains(importCodes, d.Code) {
		if breaksImport(d) {
			return badImport
		}
		return untypedImport
	}
	const implicitAny = 7 // the codes from 7000 to 7999
	cause := strings.TrimSpace(d.Message[strings.LastIndex(d.Message, "\n")+1:])
	mayBeMissing := strings.Contains(d.Message, "\n") &&
		hasAnyPrefix(cause, "Type 'undefined' is not assignable", "Type 'null' is not assignable")
	isTooWide := hasAnyPrefix(cause, "Type 'unknown' is not assignable", "Argument of type 'unknown' is not assignable",
		`Type 'string' is not assignable to type '"`,
		`Argument of type 'string' is not assignable to parameter of type '"`)
	isShapeless := hasAnySuffix(cause, "does not exist on type '{}'.", "does not exist on type 'object'.")
	isSupplied := slices.ContainsFunc(runtimeGlobals, func(name string) bool {
		return strings.HasPrefix(cause, "Cannot find name '"+name+"'")
	})
	// A workflow takes env.template() for a string, though the SDK's types do not say so.
	isEnvTemplate := strings.HasPrefix(cause, "Type '{ __envRef: string; }' is not assignable to type 'string")
	if slices.Contains(strictCodes, d.Code) || d.Code/1000 == implicitAny || d.InType || d.InPartOfUnion ||
		mayBeMissing || isTooWide || isShapeless || isSupplied || isEnvTemplate {
		return strictness
	}
	return breaking
}

// breaksImport reports whether running code needs the module or the name that TypeScript did not find.
func breaksImport(d ts.Diagnostic) bool {
	if !d.Statement.Is(ts.Import) {
		return !d.InType
	}
	module, isModuleMissing := importedModule(d.Statement), slices.Contains(moduleCodes, d.Code)
	if isModuleMissing && (strings.HasPrefix(module, "node:") || strings.Contains(module, "api-exports")) {
		return false // Node.js supplies the one, and the compile removes the other
	}
	// A suggestion names an export that does exist.
	message, _, _ := strings.Cut(d.Message, "Did you mean")
	return d.Statement.Get("importClause") == nil || d.Statement.File.Root.Has(func(n *ts.Node) bool {
		if n.Module != module || n.IsErased() || isSDKModule(module) && slices.Contains(compilerOnly, n.Export) {
			return false
		}
		return isModuleMissing || strings.Contains(message, "'"+n.Export+"'") ||
			n.Export == "default" && strings.Contains(message, "no default export")
	})
}

func importedModule(statement *ts.Node) string {
	module, _ := statement.Get("moduleSpecifier").Str()
	return module
}

func findUntypedImports(p *pass) {
	p.reportDiagnostics(untypedImport)
	for _, n := range p.nodes {
		if n.Is(ts.Import) && importedModule(n) == "lua-cli/skill" {
			p.report(n, "lua-cli does not export `lua-cli/skill`")
		} else if isGlobal(n, sdkGlobals...) && n.Field == "expression" && p.runsOnPlatform(n) && !isScript(n.File) {
			p.report(n, "`%s` is not imported from lua-cli", n.Text)
		}
	}
}

func (p *pass) reportDiagnostics(wanted diagnosis) {
	for _, d := range p.program.Diagnostics {
		if diagnose(d) != wanted {
			continue
		}
		// The first line of a long chain quotes whole types, and the last one names the cause.
		lines := strings.Split(d.Message, "\n")
		message := lines[0]
		if len(lines) > 1 && len(message) > maxMessage/2 {
			message = lines[len(lines)-1]
		} else if len(lines) > 1 {
			message += lines[len(lines)-1]
		}
		p.reportLine(d.Statement.File.Path, d.Line, p.affected(d.Statement), "%s (TS%d)", message, d.Code)
	}
}

func findRenamedImports(p *pass) {
	reported := map[string]bool{}
	for _, n := range p.nodes {
		isRemoved := n.Module == "lua-cli" || n.Module == "lua-cli/skill"
		isRenamed := isRemoved && n.Export != n.Text && n.Export != "default" && !n.IsErased()
		// The compile does follow another name for a primitive's class.
		if !isRenamed || kindDeclaredBy(n.Export) != "" || !p.runsOnPlatform(n) || reported[n.File.Path+" "+n.Text] {
			continue
		}
		reported[n.File.Path+" "+n.Text] = true
		p.report(n, "`%s` is not defined at run time, as it is lua-cli's `%s` under another name", n.Text, n.Export)
	}
}
