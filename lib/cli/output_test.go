package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/host"
)

func TestEveryFailureUnderJSONIsOneObject(t *testing.T) {
	for line, wantStatus := range map[string]int{
		"--json nonsense":           2,
		"log --nonsense --json":     2,
		"log --limit -1 --json":     2,
		"explain --json":            2,
		"chat --json":               2,
		"chat -m hi --json":         1,
		"deploy prepare --json":     1,
		"deploy verify what --json": 2,
		"deploy rollback --json":    1,
		"doctor --json":             1,
		"qa status --json":          2,
	} {
		var stdout, stderr strings.Builder
		app := App{Stdout: &stdout, Stderr: &stderr, Dir: t.TempDir(), Environ: host.Env{"HOME=" + t.TempDir()}}
		status := app.Run(t.Context(), strings.Fields(line))
		var object struct {
			OK                  *bool
			Code, Message, Hint *string
		}
		if err := json.Unmarshal([]byte(stdout.String()), &object); err != nil || status != wantStatus ||
			object.OK == nil || *object.OK || object.Hint == nil ||
			object.Code == nil || *object.Code == "" || object.Message == nil || *object.Message == "" {
			t.Errorf("lua-builder %s: exit %d, want %d; %v in:\n%s", line, status, wantStatus, err, &stdout)
		}
	}
}

func TestAFailureJoinsTheResult(t *testing.T) {
	got := string(withFailure([]byte(`{"ok":true,"checks":[1]}`), errFailed))
	want := `{"ok":false,"checks":[1],"code":"CHECK_FAILED","message":"a check failed","hint":"The result's other fields say which."}`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
