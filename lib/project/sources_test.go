package project_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/project"
)

var (
	sources = map[string]string{
		"package.json":                 "{}",
		"tsconfig.json":                `{"extends": "../tsconfig.base", /* c */ "paths": {"@/*": ["./lib/*"],},}`,
		"../tsconfig.base.json":        "{}",
		"src/index.ts":                 "import a from '../../common/a.js'\nimport '@/b'\nimport z from 'zod'\n",
		"src/app.env.ts":               `const p = require("../prompts/p.md"), e = require("../.env")`,
		"src/apps/shop/web/index.html": "<p>",
		"../common/a.ts":               "export * from './deep'",
		"../common/deep/index.ts":      "import '../a'",
		"lib/b.ts":                     "",
		"prompts/p.md":                 "Be kind.\n",
	}
	others = []string{
		project.ConfigFile, ".env", "README.md", "junit.xml", "plan.json", "qa/suite.yaml", "data/x.ts", "lib/unused.ts",
		"dist-v2/manifest.json", "src/a.test.ts", "src/data/1.json", "src/apps/shop/web/node_modules/m/index.js",
	}
)

func writeSources(t *testing.T, lineEnd string) string {
	dir := filepath.Join(t.TempDir(), "agent")
	for name, content := range sources {
		write(t, dir, name, strings.ReplaceAll(content, "\n", lineEnd))
	}
	return dir
}

func TestSourcesAreWhatTheAgentImports(t *testing.T) {
	dir := writeSources(t, "\n")
	for _, name := range others {
		write(t, dir, name, "x")
	}
	got, err := project.Sources(dir)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(sources)), got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestTheFingerprintChangesWithEachSourceAndNothingElse(t *testing.T) {
	fingerprint := func(dir string) string {
		sum, err := project.Fingerprint(dir)
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	dir := writeSources(t, "\r\n")
	for _, name := range others {
		write(t, dir, name, "x")
	}
	last := fingerprint(dir)
	if fingerprint(writeSources(t, "\n")) != last {
		t.Error("another checkout of the same sources has another fingerprint")
	}
	for name, content := range sources {
		write(t, dir, name, content+" ")
		if next := fingerprint(dir); next == last {
			t.Errorf("a change of %s went unnoticed", name)
		} else {
			last = next
		}
	}
}
