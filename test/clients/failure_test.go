package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/test/need"
)

// This test needs no real client: it breaks the program behind hooks/client in each way.
func TestTheHookScriptAppliesTheRuleForFailure(t *testing.T) {
	need.Unix(t)
	t.Parallel()
	project := t.TempDir()
	write := func(path, content string) {
		if err := host.WriteFile(path, []byte(content), host.Shared); err != nil {
			t.Fatal(err)
		}
	}
	write(project+"/lua-builder.json", "{\"rules\": [{\r\n\"program\": \"terraform\", \"decision\": \"ask\"}]}")
	dir := filepath.Join(project, "src")
	forms := map[host.Client]struct{ input, decision string }{
		host.Copilot: {"toolArgs", "permissionDecision"},
		host.Gemini:  {"tool_input", "decision"},
		host.Codex:   {"tool_input", "hookSpecificOutput.permissionDecision"},
	}
	for _, c := range []struct {
		fault, launcher, seconds string
		client                   host.Client
	}{
		{"exits 1", "exit 1", "600", host.Gemini},
		{"is killed in mid-answer", `printf '{"a'; kill -KILL $$`, "600", host.Codex},
		{"is not built", "cat >/dev/null", "600", host.Copilot},
		{"hangs", "exec sleep 600", "1", host.Copilot},
	} {
		hooks := t.TempDir()
		for _, name := range []string{"client", "fallback.sh"} {
			if err := os.Symlink(need.Checkout(t)+"/hooks/"+name, filepath.Join(hooks, name)); err != nil {
				t.Fatal(err)
			}
		}
		write(filepath.Join(hooks, "launch"), c.launcher)
		answer := func(step string, input object) string {
			cmd := exec.Command("sh", filepath.Join(hooks, "client"), string(c.client), step, c.seconds)
			cmd.Stdin = strings.NewReader(encode(object{"cwd": dir, forms[c.client].input: input}))
			cmd.Env = []string{"HOME=" + hooks, "PATH=" + os.Getenv("PATH")}
			out, err := cmd.Output()
			if err != nil || !gjson.ValidBytes(out) {
				t.Errorf("when the program %s: %v, %q", c.fault, err, out)
			}
			return gjson.GetBytes(out, forms[c.client].decision).Str
		}
		for _, call := range []struct {
			input object
			want  string
		}{
			{object{"command": "ls -l", "description": "lua deploy"}, ""},
			{object{"command": "cd x\nlua deploy all"}, "deny"},
			{object{"command": "terraform apply"}, "deny"},
			{object{"path": "/home/x/.lua-cli/credentials"}, "deny"},
			{object{"path": "src/index.ts"}, ""},
		} {
			if got := answer("before", call.input); got != call.want {
				t.Errorf("when the program %s, %v gets %q", c.fault, call.input, got)
			}
		}
		if got := answer("after", object{"command": "lua deploy all"}); got != "" {
			t.Errorf("when the program %s, a result gets %q", c.fault, got)
		}
	}
}
