package luaexec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
)

var inSandbox = Thread{Environment: Sandbox, ID: "t"}

func TestParseReply(t *testing.T) {
	const head = "ℹ️  Thread: t\n\n\n──────────\n🌙 Response:\nThread: t\n──────────\n\n"
	for _, c := range []struct {
		out  Output
		want Reply
	}{
		{Output{Stdout: head + "Hi\n\n──────────\nthere\n\n"}, Reply{Text: "Hi\n\n──────────\nthere"}},
		{Output{Stdout: head + "\n\n"}, Reply{}},
		{Output{Stdout: head + "raw\n\n📝 [Post-processed response]:\npolished\n\n"}, Reply{Text: "polished"}},
		{Output{Stdout: head + "🚫 Message blocked: rude\n\n"}, Reply{Text: "rude", Blocked: true}},
		{Output{Stdout: head + "Hi", Stderr: "Pushing...⚠️  Skipping skill a - no skillId\n"}, Reply{Text: "Hi", Warnings: []string{"Skipping skill a - no skillId"}}},
		{Output{Stdout: head + "Hi", Stderr: "Error getting sandbox skill IDs: EIO\n"},
			Reply{Text: "Hi", Warnings: []string{"Error getting sandbox skill IDs: EIO"}}},
	} {
		got, err := parseReply(c.out)
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", c.out, err, diff)
		}
	}
	if _, err := parseReply(Output{Stdout: "a menu"}); err == nil {
		t.Error("output without a response was taken for one")
	}
}

func TestAReplyCannotDriveTheTerminal(t *testing.T) {
	r := standIn(t, response+`printf 'a\033[2Jb\033]0;title\007c\rd\te'`)
	if got, err := r.Chat(t.Context(), inSandbox, "hi"); err != nil || got.Text != "abcd\te" {
		t.Errorf("got %q, %v", got.Text, err)
	}
}

func TestCredentialFilesCannotBeAttached(t *testing.T) {
	r := standIn(t, response+"echo sent")
	home := r.Environ.Get("HOME")
	write(t, r.Dir+"/.env", "LUA_API_KEY="+testKey)
	write(t, r.Dir+"/notes.txt", "notes")
	write(t, home+"/.lua-cli/auth.json", "{}")
	if err := errors.Join(os.Symlink(".env", r.Dir+"/link.txt"), os.Link(home+"/.lua-cli/credentials", r.Dir+"/hard.md"), os.Symlink(home, r.Dir+"/out")); err != nil {
		t.Fatal(err)
	}
	for message, refused := range map[string]bool{
		"@.env":                                true,
		"see @link.txt, please":                true,
		"see\u00a0@hard.md!":                   true,
		"see\ufeff@out/../link.txt":            true,
		"@notes.txt @~/.lua-cli/auth.json":     true,
		"@" + home + "/.lua-cli/auth.json":     true,
		"@../../home/.lua-cli/sessions/a.json": true,
		"@.env.device":                         true,
		"@notes.txt":                           false,
		"mail me@link.txt or @someone or @":    false,
	} {
		for _, environment := range []Environment{Sandbox, Production} {
			reply, err := r.Chat(t.Context(), Thread{Environment: environment, ID: "t"}, message)
			if (fault.CodeOf(err) == SecretAttached) != refused || (reply.Text == "sent") == refused {
				t.Errorf("%q in %s: %q, %v", message, environment, reply.Text, err)
			}
		}
	}
}

func TestTheSandboxCopyHasTheSourcesAndNoEnvFile(t *testing.T) {
	r := standIn(t, response+`pwd; find . -type f | sort; cat node_modules/dep ../common/x.ts; echo "[$HTTPS_PROXY|$NO_PROXY|$LUA_API_KEY|$USER]"; wc -c <"$HOME/.lua-cli/credentials" | tr -d ' '`)
	r.Environ = append(r.Environ, "LUA_API_KEY=twelve-chars", "HTTPS_PROXY=http://me:pw@proxy", "NO_PROXY=local", "USER=me")
	for _, name := range []string{".env", ".env.device", ".git/HEAD", "dist-v2/old", "src/index.ts", "src/app.env.ts", "node_modules/dep", "../common/x.ts"} {
		write(t, filepath.Join(r.Dir, name), name+"\n")
	}
	reply, err := r.Chat(t.Context(), inSandbox, "hi")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(reply.Text, "\n")
	want := []string{"./lua.skill.yaml", "./src/app.env.ts", "./src/index.ts", "node_modules/dep", "../common/x.ts", "[|local||]", "12"}
	if diff := cmp.Diff(want, lines[1:]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, err := os.Stat(lines[0]); err == nil {
		t.Errorf("the copy %s was left behind", lines[0])
	}
}

func TestIDsFromASandboxChatAreKept(t *testing.T) {
	r := standIn(t, `echo '  - {name: fresh, version: 1.0.0, skillId: s2}' >>lua.skill.yaml; `+response)
	if _, err := r.Chat(t.Context(), inSandbox, "hi"); err != nil {
		t.Fatal(err)
	}
	p, err := project.Load(r.Dir)
	want := []project.Primitive{{Kind: project.Skill, Name: "greeter", Version: "1.0.0", ID: "s1"}, {Kind: project.Skill, Name: "fresh", Version: "1.0.0", ID: "s2"}}
	if diff := cmp.Diff(want, p.Primitives); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestASandboxChatCopiesOnlyTheSources(t *testing.T) {
	r := standIn(t, response+`find . | sort; cat data/7.json notes.txt`)
	write(t, r.Dir+"/src/index.ts", "")
	write(t, r.Dir+"/notes.txt", "notes")
	for i := range 100 {
		write(t, fmt.Sprintf("%s/data/%d.json", r.Dir, i), "data ")
	}
	write(t, r.Dir+"/dump.sql", strings.Repeat("x", maxLinkedFile+1))
	write(t, r.Dir+"/docs/guide.md", "")
	reply, err := r.Chat(t.Context(), inSandbox, "read @data/7.json, and not @docs")
	want := ".\n./data\n./data/7.json\n./lua.skill.yaml\n./notes.txt\n./src\n./src/index.ts\ndata notes"
	if diff := cmp.Diff(want, reply.Text); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAKeyThatAKilledChatLeftIsSwept(t *testing.T) {
	r := standIn(t, response+`find "$HOME/.lua-cli/credentials" -type f`)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	inUse, remove, err := newScratch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	write(t, inUse+"/tree/a", "")
	killed, ofTheFirstRelease := temp+"/"+scratchPrefix+"1", temp+"/"+scratchPrefix+"2"
	write(t, killed+"/lock", "")
	for _, leftover := range []string{killed, ofTheFirstRelease} {
		write(t, leftover+"/tree/a", "")
		write(t, leftover+"/home/.lua-cli/credentials", testKey)
	}
	if err := os.Chtimes(ofTheFirstRelease, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if reply, err := r.Chat(t.Context(), inSandbox, "hi"); err != nil || reply.Text != "" {
		t.Errorf("the stored key was copied to %q: %v", reply.Text, err)
	}
	if left, _ := filepath.Glob(temp + "/*"); !cmp.Equal(left, []string{inUse}) {
		t.Errorf("the temporary folder holds %q, want only %s", left, inUse)
	}
}
