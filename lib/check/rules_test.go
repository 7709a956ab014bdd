package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/redact"
)

// compiledRules compare the source with a real compile, so check_test.go runs their examples.
var compiledRules = []string{compileFailed, "NOT_COMPILED", "SETTING_NOT_COMPILED", "WORKFLOW_NOT_PUSHABLE"}

// prelude gives the examples their names. It is one line, so that a file's second line is the example.
const prelude = `import { AI, Apps, Baskets, Data, Integrations, Jobs, Lua, LuaAgent, LuaJob, LuaMCPServer, ` +
	`LuaSkill, LuaTool, LuaWebhook, User, Workflows, defineTrigger, defineWebApp, env, route } from 'lua-cli'; ` +
	`import { z } from 'zod'; import { createHmac } from 'node:crypto';` + "\n"

func allRules() (rules []Rule) {
	for _, group := range Groups() {
		rules = append(rules, group.Rules...)
	}
	return rules
}

// exampleFiles puts each hit and near miss in a folder of its own, and returns the folder of one.
func exampleFiles() (sources files, folderOf func(rule Rule, side string) string) {
	folderOf = func(rule Rule, side string) string { return "cases/" + rule.Code + "-" + side + "/" }
	sources = files{}
	for _, rule := range allRules() {
		for side, code := range map[string]string{"hit": rule.Hit, "miss": rule.Miss} {
			folder := folderOf(rule, side)
			if strings.HasPrefix(rule.Code, "PAGE_") {
				sources[folder+"app.ts"] = prelude + "defineWebApp({})"
				sources[folder+"web/page.tsx"] = "export {};\n" + code
			} else if !slices.Contains(compiledRules, rule.Code) {
				sources[folder+"index.ts"] = prelude + code
			}
		}
	}
	return sources, folderOf
}

// checkFolder applies the rules to one folder of a program, as if it were a whole project that was not compiled.
func checkFolder(dir string, program *ts.Program, folder string) Report {
	outside := func(file *ts.File) bool { return !strings.HasPrefix(file.Path, folder) }
	p := newPass(dir, &ts.Program{
		Files: slices.DeleteFunc(slices.Clone(program.Files), outside),
		Diagnostics: slices.DeleteFunc(slices.Clone(program.Diagnostics), func(d ts.Diagnostic) bool {
			return outside(d.Statement.File)
		}),
	}, redact.Redactor{})
	p.catalogue, p.compile = []string{"openai/gpt-4o"}, Compile{Err: errors.New("it was not run")}
	return p.run()
}

// The compiler takes seconds to start, so it reads all the sources of these tests at once.
func TestRules(t *testing.T) {
	variations := archive(t, "variations.txtar")
	sources, folderOf := exampleFiles()
	maps.Copy(sources, variations)
	sources["windows/index.ts"] = "\uFEFF" + strings.ReplaceAll(variations["waivers/index.ts"], "\n", "\r\n")
	sources["tsconfig.json"] = "// A comment, and a trailing comma.\n" + strings.NewReplacer(
		`"lib": ["ES2020"], "types": []}`, `"esModuleInterop": true}, "exclude": ["node_modules", "src/apps/site"],`,
	).Replace(tsconfig)
	page, err := os.ReadFile("../../skills/lua-sdk/webapp.md")
	if err != nil {
		t.Fatal(err)
	}
	_, sample, _ := strings.Cut(string(page), "app.ts\n")
	sources["sample/app.ts"], _, _ = strings.Cut(sample, "```")
	dir, env := newProject(t, sources)
	examples := os.DirFS(filepath.Join(dir, "node_modules", "lua-cli", "template", "examples"))
	if err := os.CopyFS(filepath.Join(dir, "examples"), examples); err != nil {
		t.Fatal(err)
	}
	program, err := ts.Load(t.Context(), env, dir, sourceRequest())
	if err != nil {
		t.Fatal(err)
	}

	t.Run("each finds its hit and not its near miss", func(t *testing.T) {
		for _, rule := range allRules() {
			finds := func(side string) bool {
				findings := checkFolder(dir, program, folderOf(rule, side)).Findings
				return slices.ContainsFunc(findings, func(f Finding) bool { return f.Code == rule.Code && f.Line == 2 })
			}
			if hit, miss := finds("hit"), finds("miss"); !slices.Contains(compiledRules, rule.Code) && (!hit || miss) {
				t.Errorf("%s: %t for %s\nand %t for %s", rule.Code, hit, rule.Hit, miss, rule.Miss)
			}
		}
	})

	t.Run("variations", func(t *testing.T) {
		var findings []Finding
		variations["windows/index.ts"] = sources["windows/index.ts"]
		folders := map[string]bool{}
		for name := range variations {
			folders[name[:strings.Index(name, "/")+1]] = true
		}
		for folder := range folders {
			findings = append(findings, checkFolder(dir, program, folder).Findings...)
		}
		compareFindings(t, variations.wanted(), findings)
	})

	t.Run("a waived finding keeps its reason", func(t *testing.T) {
		var got []string
		for _, f := range checkFolder(dir, program, "windows/").Waived {
			got = append(got, fmt.Sprintf("%d %s", f.Line, f.Reason))
		}
		if want := []string{"5 a proxy of ours sets it", "6 as above"}; !slices.Equal(got, want) {
			t.Errorf("waived %q, want %q", got, want)
		}
	})

	t.Run("no secret is shown", func(t *testing.T) {
		report, err := json.Marshal([]Report{checkFolder(dir, program, "secrets/"), checkFolder(dir, program, "src/")})
		if err != nil {
			t.Fatal(err)
		}
		for part := range strings.FieldsSeq("Zq81 Hh55 9f8a Yt62 Mn34 Vx91 Bq73 Aa11 Gk20 Jr48 Fw29 Dd37 Ue40 Ci63") {
			if strings.Contains(string(report), part) {
				t.Errorf("the report shows %s:\n%s", part, report)
			}
		}
	})

	t.Run("the web app's sample, which 3.37.0 cannot type-check", func(t *testing.T) {
		want := slices.Repeat([]string{"sample/app.ts:1 IMPORT_NOT_EXPORTED"}, 3) // defineWebApp, json and route
		isUntyped := func(f Finding) bool { return strings.Contains(f.Message, "implicitly has an 'any' type") }
		compareFindings(t, want, slices.DeleteFunc(checkFolder(dir, program, "sample/").Findings, isUntyped))
	})

	t.Run("lua-cli's examples", func(t *testing.T) {
		want, err := os.ReadFile(filepath.Join("testdata", "examples.txt"))
		if err != nil {
			t.Fatal(err)
		}
		isComment := func(line string) bool { return line == "" || line[0] == '#' }
		// The project that `lua init` makes has these packages, and this one does not.
		isUninstalled := func(f Finding) bool {
			return strings.Contains(f.Message, "'axios'") || strings.Contains(f.Message, "'uuid'")
		}
		findings := slices.DeleteFunc(checkFolder(dir, program, "examples/").Findings, isUninstalled)
		compareFindings(t, slices.DeleteFunc(strings.Split(string(want), "\n"), isComment), findings)
	})
}
