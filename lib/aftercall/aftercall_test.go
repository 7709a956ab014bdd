package aftercall

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact/output"
)

// No lua-builder lies beside the test's executable, so a handover shows as a check that was skipped.
func TestOnlyAVerbThatGoesLiveIsHandedOver(t *testing.T) {
	for command, handedOver := range map[string]bool{
		"LUA_DEPLOY_CONFIRMED=1 lua version promote 2":                    true,
		`LUA_DEPLOY_CONFIRMED=1 bash -c "npx lua-cli deploy all --force"`: true,
		"LUA_DEPLOY_CONFIRMED=1 lua workflows activate refund":            true,
		"lua push agent --ci --force":                                     true,
		"lua push skill --ci --force":                                     false,
		"lua deploy --help":                                               false,
		`git commit -m "lua deploy all"`:                                  false,
		"ls":                                                              false,
	} {
		input, err := json.Marshal(hook.Payload{
			Event: hook.PostToolUse, Dir: t.TempDir(), Tool: "Bash", Input: hook.ToolInput{Command: command},
		})
		if err != nil {
			t.Fatal(err)
		}
		env := host.Env{"HOME=" + t.TempDir()}
		gate.Process{
			Client: hook.Claude{}, Stdin: bytes.NewReader(input), Stdout: io.Discard, Stderr: io.Discard, Environ: env,
		}.Guard()
		var out strings.Builder
		status := output.Run(env, bytes.NewReader(input), &out, &out, output.Check{Say: Smoke})
		if status != 0 || (out.Len() > 0) != handedOver ||
			handedOver && !strings.Contains(out.String(), "deploy verify") {
			t.Errorf("%s: status %d, printed %q", command, status, out.String())
		}
	}
}
