// Package lua has the rules on imports that keep the interpreter apart.
package lua

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"lua-agent-builder/test/need"
)

func TestImports(t *testing.T) {
	rules := []struct{ why, files, imports, except string }{
		{"lib imports nothing from mcp", `^lib/`, `^lua-agent-builder/mcp|modelcontextprotocol`, `^$`},
		{"the interpreter knows nothing of the plugin", `^lib/lua/`, `^lua-agent-builder/`, `/lib/(lua/|text$)`},
		{"one file has every use of unsafe", `^lib/(lua|bridge)/`, `^(unsafe|reflect)$`, `^lib/lua/vm/private.go `},
		{
			"only a task's process links the machine", `^lib/`, `gopher-lua|/lib/lua/|/bridge/worker`,
			`^lib/(lua|bridge/worker)/|/lib/lua/syntax$`,
		},
	}
	checkout, seen := os.DirFS(need.Checkout(t)), 0
	err := fs.WalkDir(checkout, "lib", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(checkout, path)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			for _, rule := range rules {
				if matches(rule.files, path) && matches(rule.imports, imported) && !matches(rule.except, path+" "+imported) {
					t.Errorf("%s imports %s, but %s", path, imported, rule.why)
				}
			}
			seen++
		}
		return nil
	})
	if err != nil || seen == 0 {
		t.Fatalf("saw %d imports: %v", seen, err)
	}
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
