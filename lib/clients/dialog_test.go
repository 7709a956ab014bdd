package clients_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/clients"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/setup"
	"lua-agent-builder/test/need"
)

// test/clients shows that Codex sends these steps, and when.
func TestAConfirmedCommandRunsUnchangedOnlyBetweenItsDialogAndItsEnd(t *testing.T) {
	need.Unix(t)
	need.Program(t, "bash")
	home := filepath.Join(t.TempDir(), "O'Neil's home")
	h := clients.Hook{Client: host.Codex, Environ: host.Env{"HOME=" + home}, Plugin: need.Checkout(t)}
	if _, err := (setup.Machine{Environ: h.Environ, Plugin: h.Plugin}).Install(host.Codex); err != nil {
		t.Fatal(err)
	}
	const turn = `{"ordinal":1,"type":"turn_context","payload":{"approvals_reviewer":"user"}}` + "\n"
	for name, content := range map[string]string{
		"lua-builder.json": `{"rules": [{"program": "printf", "decision": "ask", "why": "it's $(false) \\"}]}`,
		"transcript":       strings.Replace(turn, "user", "auto_review", 1) + turn + strings.Repeat("{}\n", 1<<20),
	} {
		if err := host.WriteFile(filepath.Join(home, name), []byte(content), host.Private); err != nil {
			t.Fatal(err)
		}
	}
	send := func(step hook.Step, command string) (rewritten string) {
		quoted, _ := json.Marshal(command)
		payload := `{"cwd": "` + home + `", "transcript_path": "` + home + `/transcript", "tool_name": "Bash", ` +
			`"tool_response": "", "tool_input": {"command": ` + string(quoted) + `}}`
		var reply strings.Builder
		if err := h.Run(step, strings.NewReader(payload), &reply, &reply); err != nil {
			t.Fatal(err)
		}
		return gjson.Get(reply.String(), "hookSpecificOutput.updatedInput.command").Str
	}
	line := send(hook.Before, "A='\"' ; printf '%s|' \"$A'\" 'b\\' `echo c`\nexit 7")
	run := func() (string, int) {
		cmd := exec.Command("sh", "-c", line)
		out, _ := cmd.Output()
		return string(out), cmd.ProcessState.ExitCode()
	}

	if out, status := run(); out != "" || status != 1 {
		t.Errorf("before its dialog, %s gives %q and %d", line, out, status)
	}
	send(hook.Dialog, line)
	if out, status := run(); out != `"'|b\|c|` || status != 7 {
		t.Errorf("after its dialog, %s gives %q and %d", line, out, status)
	}
	// A No leaves the ticket, and an assignment would take the line past Codex's rule.
	if send(hook.Before, "B=1 "+line) == "" {
		t.Error("the line can be sent again with no dialog")
	}
	send(hook.After, line)
	if out, status := run(); out != "" || status != 1 {
		t.Errorf("after its end, %s gives %q and %d", line, out, status)
	}
}
