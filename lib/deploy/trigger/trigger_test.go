package trigger

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
)

func homeAt(dir string) host.Env { return host.Env{"HOME=" + dir} }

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
		input, err := json.Marshal(hook.Payload{Event: hook.PostToolUse, Dir: t.TempDir(), Tool: "Bash", Input: hook.ToolInput{Command: command}})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		status := Smoke(gate.Process{Stdin: bytes.NewReader(input), Stdout: &out, Stderr: &out, Environ: homeAt(t.TempDir())})
		if status != 0 || (out.Len() > 0) != handedOver || handedOver && !strings.Contains(out.String(), "deploy verify") {
			t.Errorf("%s: status %d, printed %q", command, status, out.String())
		}
	}
}

func TestDamagedInputIsNoBlock(t *testing.T) {
	var out strings.Builder
	if status := Smoke(gate.Process{Stdin: strings.NewReader(`{"tool_input":`), Stdout: &out, Stderr: &out}); status != 0 || out.Len() > 0 {
		t.Errorf("status %d, printed %q", status, out.String())
	}
}

func TestAStartIsTakenOnceAndOldOnesAreDropped(t *testing.T) {
	env := homeAt(t.TempDir())
	note := func(id string) {
		if err := NoteStart(hook.Payload{ToolUseID: id, Dir: "start"}, env); err != nil {
			t.Fatal(err)
		}
	}
	take := func(id string) string { return takeStart(hook.Payload{ToolUseID: id, Dir: "end"}, env) }
	note("declined")
	if err := os.Chtimes(startPath(hook.Payload{ToolUseID: "declined"}, env), time.Time{}, time.Now().Add(-2*keepStarts)); err != nil {
		t.Fatal(err)
	}
	note("../run")
	if got, want := [...]string{take("../run"), take("../run"), take("declined")}, [...]string{"start", "end", "end"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
