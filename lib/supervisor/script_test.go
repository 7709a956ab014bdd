//go:build unix

package supervisor

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestScripts(t *testing.T) {
	const (
		start   = "source s.sh 2>/dev/null || true && "
		prelude = preludeStart + " . p.sh\n"
		setup   = "export A=1 && eval \"$(direnv export bash)\" && eval 'b=2' && c\n: && { 'eval' 'x'; } && "
		tail    = " && pwd -P >| /tmp/claude-1-cwd"
	)
	for word, command := range map[string]string{
		`ls`:                                    "ls",
		`'echo '"'"'a b'"'"' "$X"' < /dev/null`: `echo 'a b' "$X"`,
		`"echo \"\$X\" \n"`:                     `echo "$X" \n`,
		`echo\ a'\'`:                            `echo a\`,
		"'a && eval b" + tail + "'":             "a && eval b" + tail,
		"'cat <<E\n" + prelude + "E'":           "cat <<E\n" + prelude + "E",
	} {
		got, ok := parseScript(start + prelude + prelude + setup + "eval " + word + tail)
		want := script{start + setup, "eval " + word + tail, command}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(script{})); diff != "" || !ok {
			t.Errorf("%s (-want +got):\n%s", word, diff)
		}
	}

	other, ok := parseScript(start + prelude + `run "$1"`)
	const options = `export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }"'-r "it'"'"'s"' && `
	if got := other.with(`-r "it's"`); !ok || other.command != "" || got != start+options+`run "$1"` {
		t.Errorf("a script of another form gave %q, and the command %q", got, other.command)
	}
	if _, ok := parseScript(start + strings.TrimSpace(prelude)); ok {
		t.Error("a script without a whole prelude was taken")
	}
}
