package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

func TestFind(t *testing.T) {
	need.Unix(t)
	root := t.TempDir()
	for name, text := range map[string]string{
		"lib/lua-cli/dist/index.js":         "#!/usr/bin/env node\n",
		"lib/lua-cli/package.json":          "\uFEFF{\r\n\"name\": \"lua-cli\", \"version\": \"3.40.1\"}",
		"npm/.keep":                         "",
		"node_modules/.bin/lua":             "#!/bin/sh\n",
		"node_modules/lua-cli/package.json": `{"name": "lua-cli", "version": "3.2.0"}`,
		"shims/lua":                         "#!/bin/sh\n",
		"interpreter/lua":                   "\x7fELF LUA_INIT",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../lib/lua-cli/dist/index.js", root+"/npm/lua"); err != nil {
		t.Fatal(err)
	}
	for folders, want := range map[string]CLI{
		"lib":               {},
		"npm:interpreter":   {Path: root + "/npm/lua", Version: "3.40.1"},
		"interpreter:npm":   {Path: root + "/npm/lua", Version: "3.40.1", Shadow: root + "/interpreter/lua"},
		"interpreter":       {Shadow: root + "/interpreter/lua"},
		"node_modules/.bin": {Path: root + "/node_modules/.bin/lua", Version: "3.2.0"},
		"shims":             {Path: root + "/shims/lua"},
	} {
		if diff := cmp.Diff(want, Find(root+"/"+strings.ReplaceAll(folders, ":", ":"+root+"/"))); diff != "" {
			t.Errorf("PATH %s (-want +got):\n%s", folders, diff)
		}
	}
}

func TestLacks(t *testing.T) {
	for version, want := range map[string][]string{
		"3.65.0":  {"shared-data (3.68)"},
		"3.100.0": nil,
		"":        nil,
	} {
		if diff := cmp.Diff(want, Lacks(version)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", version, diff)
		}
	}
}
