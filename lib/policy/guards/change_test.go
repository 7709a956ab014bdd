package guards_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/guards"
	"lua-agent-builder/lib/toolcall"
)

// A test in the real client shows that its transcripts have this form.
func TestAChangeIsTheModelsOnlyWhileItsCallCouldWrite(t *testing.T) {
	dir := t.TempDir()
	saved := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	line := func(seconds time.Duration, block string) string {
		at := saved.Add(seconds * time.Second).Format(time.RFC3339Nano)
		return fmt.Sprintf(`{"cwd":%q,"timestamp":%q,"message":{"content":[%s]}}`+"\n", dir, at, block)
	}
	use := func(seconds time.Duration, command string) string {
		return line(seconds, fmt.Sprintf(`{"type":"tool_use","id":"t1","name":"Bash","input":{"command":%q}}`, command))
	}
	result := func(seconds time.Duration) string { return line(seconds, `{"type":"tool_result","tool_use_id":"t1"}`) }
	const off, own, subagents = `{"disableAllHooks": true}`, "s.jsonl", "s/subagents/a.jsonl"
	for name, c := range map[string]struct {
		settings, file, transcript string
		want                       toolcall.Decision
	}{
		"while a program runs":  {off, own, use(-1, "node x.js"), toolcall.Deny},
		"that has ended since":  {off, own, use(-1, "node x.js") + result(1), toolcall.Deny},
		"in a subagent":         {off, subagents, use(-1, "make"), toolcall.Deny},
		"by a redirection":      {off, own, use(-1, `echo "$X" > "$Y"`), toolcall.Deny},
		"the plugin's switch":   {`{"enabledPlugins": {"lua-agent-builder@m": false}}`, own, use(-1, "make"), toolcall.Deny},
		"another setting":       {`{"model": "a"}`, own, use(-1, "node x.js"), toolcall.NoOpinion},
		"after the call":        {off, own, use(-2, "node x.js") + result(-1), toolcall.NoOpinion},
		"before the call":       {off, own, use(1, "node x.js"), toolcall.NoOpinion},
		"while the model waits": {off, own, use(-1, "sleep 5; ls > list.txt"), toolcall.NoOpinion},
	} {
		session := t.TempDir()
		settings := filepath.Join(dir, ".claude", "settings.json")
		if err := errors.Join(
			host.WriteFile(settings, []byte(c.settings), host.Shared), os.Chtimes(settings, saved, saved),
			host.WriteFile(filepath.Join(session, c.file), []byte(c.transcript), host.Shared),
		); err != nil {
			t.Fatal(err)
		}
		payload, env := hook.Payload{Dir: dir, Transcript: filepath.Join(session, own)}, host.Env{"HOME=" + session}
		running := func(at time.Time) []toolcall.Call { return payload.Running(env, at) }
		if got := guards.Reloading(policy.Request{Call: payload.Call(env), Environ: env}, running); got.Decision != c.want {
			t.Errorf("%s: got %v", name, got.Decision)
		}
	}
}
