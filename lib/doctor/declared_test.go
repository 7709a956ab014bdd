package doctor

import (
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/need"
)

func TestAWorkflowThatDeploysOnAPushGetsARuleOffered(t *testing.T) {
	need.Unix(t)
	const file, rules = ".github/workflows/a.yml", "lua-builder.json"
	job := func(on, body string) string { return "name: A\non: " + on + "\njobs:\n  j:\n    " + body + "\n" }
	run := func(on, script string) string { return job(on, "steps:\n      - run: "+script) }
	deploys := run("push", "npx lua-cli deploy all --force")
	type files = map[string]string
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{file: deploys}, "warn " + file + " deploys on a push, by `lua deploy all`"},
		{files{file: "\uFEFF" + strings.ReplaceAll(deploys, "\n", "\r\n")}, "warn " + file + " deploys"},
		{files{file: run("[pull_request, push]", "lua push all --auto-deploy --name ${{ vars.N }}")}, "warn"},
		{files{file: run("{push: {branches: [main]}}", "make ship"), "Makefile": "ship:\n\tterraform apply\n"},
			"by `terraform apply`"},
		{files{
			file:               job("push", "steps:\n      - {run: npm run ship, working-directory: bot}"),
			"bot/package.json": `{"scripts": {"ship": "lua version promote 2"}}`,
		}, "by `lua version promote`"},
		{files{file: job("push", "uses: ./.github/workflows/b.yml"),
			".github/workflows/b.yml": run("workflow_call", "npm publish")}, "a.yml"},
		{files{
			file:                       run("push", "npm test"),
			".github/workflows/b.yaml": run("{workflow_run: {workflows: [A]}}", "fly deploy"),
		}, "b.yaml deploys"},
		{files{file: job("push", "steps:\n      - uses: actions/deploy-pages@v4")}, "by `actions/deploy-pages`"},
		{files{file: deploys,
			rules: `{"rules": [{"program": "git", "args": ["push", "main"], "decision": "ask"}]}`}, "warn"},
		{files{file: "on: [push"}, "warn " + file + " could not be read"},
		{files{file: job("push", "uses: ./"+file)}, "ok"},
		{files{file: run("workflow_dispatch", "lua deploy all")}, "ok"},
		{files{file: run("push", "lua push skill --force && npm publish --dry-run && echo lua deploy")}, "ok"},
		{files{file: job("push", "if: github.event_name == 'release'\n    steps:\n      - run: lua deploy all")}, "ok"},
		{files{file: deploys, rules: `{"rules": [` + pushRule + `]}`}, "ok 1 rule, right on 2 examples"},
		{files{rules: `{"rules": [` + strings.Replace(pushRule, "git pull", "git push x", 1) + `]}`},
			`fires on its miss "git push x"`},
		{files{rules: "{\n\"rules\": [}"}, "lua-builder.json:2: this is not valid JSON"},
	} {
		root := t.TempDir()
		c.files[".git/HEAD"], c.files["agent/.keep"] = "", ""
		for name, content := range c.files {
			if err := host.WriteFile(filepath.Join(root, name), []byte(content), host.Shared); err != nil {
				t.Fatal(err)
			}
		}
		check := Machine{Dir: filepath.Join(root, "agent")}.ownRules(t.Context())
		got := string(check.Status) + " " + check.Detail
		if !strings.Contains(got, c.want) || (check.Status == OK) != strings.HasPrefix(c.want, "ok") ||
			(check.Status == Warn) != strings.Contains(check.Fix, pushRule) {
			t.Errorf("%q: got %+v, want %q", c.files, check, c.want)
		}
	}
}
