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
	Why:  "The module or the name does not exist, as with `lua-cli/skill` in lua-cli's own docs.",
	Fix:  "Import the SDK from `lua-cli`. Otherwise correct the name or the path, or install the package.",
	Hit:  "import { LuaSkill as Skill } from 'lua-cli/skill'",
	Miss: "import { LuaSkill as Skill } from 'lua-cli'",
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
)

// importCodes are TypeScript's codes for a module or an export that is not there.
var importCodes = []int{1192, 2305, 2307, 2459, 2460, 2613, 2614, 2724, 2792}

// strictCodes are its codes for code that runs as written, whatever the compiler thinks of it.
var strictCodes = []int{
	2531, 2532, 2533, 2571, 2722, 18046, 18047, 18048, 18049, // may be null, or is unknown
	6133, 6138, 6192, 6196, 6198, 2578, // is unused
	2352, 2375, 2379, 2412, 2564, 4111, 4114, 4115, // breaks an optional rule of style
	2550, 2580, 2583, 2584, 2591, 2802, 2737, 1378, 1501, // is newer than tsconfig's target or types
	1205, 1259, 1484, 1485, 2834, 2835, 5097, 2732, // is a form of import that the bundler takes
	2589, // is too deep to check
}

func diagnose(d ts.Diagnostic) diagnosis {
	const implicitAny = 7 // the codes from 7000 to 7999
	cause := strings.TrimSpace(d.Message[strings.LastIndex(d.Message, "\n")+1:])
	mayBeMissing := strings.Contains(d.Message, "\n") &&
		hasAnyPrefix(cause, "Type 'undefined' is not assignable", "Type 'null' is not assignable")
	isTooWide := hasAnyPrefix(cause, "Type 'unknown' is not assignable", "Argument of type 'unknown' is not assignable",
		`Type 'string' is not assignable to type '"`)
	// A workflow takes env.template() for a string, though the SDK's types do not say so.
	isEnvTemplate := strings.HasPrefix(cause, "Type '{ __envRef: string; }' is not assignable to type 'string")
	switch {
	case slices.Contains(importCodes, d.Code):
		return badImport
	case slices.Contains(strictCodes, d.Code), d.Code/1000 == implicitAny, mayBeMissing, isTooWide, isEnvTemplate:
		return strictness
	}
	return breaking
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
		isRenamed := n.Module == "lua-cli" && n.Export != n.Text && n.Export != "default"
		// The compile does follow another name for a primitive's class.
		if !isRenamed || kindDeclaredBy(n.Export) != "" || !p.runsOnPlatform(n) || reported[n.File.Path+" "+n.Text] {
			continue
		}
		reported[n.File.Path+" "+n.Text] = true
		p.report(n, "`%s` is not defined at run time, as it is lua-cli's `%s` under another name", n.Text, n.Export)
	}
}
