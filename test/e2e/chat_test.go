package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// uploaded returns those of the texts that are in the body of any request.
func uploaded(r *rig.Rig, texts ...string) (found []string) {
	var bodies strings.Builder
	for _, request := range r.Platform.Requests() {
		bodies.WriteString(request.Body)
	}
	for _, text := range texts {
		if strings.Contains(bodies.String(), text) {
			found = append(found, text)
		}
	}
	return found
}

func TestChatUploadsNoEnvironmentDotenvOrKey(t *testing.T) {
	t.Parallel()
	const inShell, inDotenv = "canary-from-the-shell", "canary-from-dotenv"
	const dotenv = "STRIPE_KEY=" + inDotenv + "\n"
	plant := func(t *testing.T) *rig.Rig {
		t.Parallel()
		r := rig.New(t)
		r.Setenv("CLOUD_TOKEN", inShell)
		r.Write(".env", dotenv)
		// lua-cli cannot compile a copy that has links in the place of such folders.
		r.Write("docs/guide.md", "")
		r.Write("src/prompts/tone.md", "")
		return r
	}
	canaries := []string{inShell, inDotenv, fakeplatform.APIKey}

	t.Run("lua chat itself uploads all three", func(t *testing.T) {
		r := plant(t)
		r.Setenv("LUA_API_KEY", fakeplatform.APIKey)
		r.Lua("chat", "-e", "sandbox", "-m", "hello", "--ci").OK()
		if diff := cmp.Diff(canaries, uploaded(r, canaries...)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
	for name, signIn := range map[string]func(*rig.Rig){
		"a stored key":          func(*rig.Rig) {},
		"a session":             func(r *rig.Rig) { r.SignInWithSession() },
		"a key in the variable": func(r *rig.Rig) { r.SignOut(); r.Setenv("LUA_API_KEY", fakeplatform.APIKey) },
		"a key in .env":         func(r *rig.Rig) { r.SignOut(); r.Write(".env", dotenv+"LUA_API_KEY="+fakeplatform.APIKey+"\n") },
	} {
		t.Run(name, func(t *testing.T) {
			r := plant(t)
			signIn(r)
			if reply := r.Builder("chat", "-m", "hello", "-t", "one").OK().Stdout; reply != "You said: hello\n" {
				t.Errorf("it printed %q", reply)
			}
			if diff := cmp.Diff([]fakeplatform.Turn{{AgentID: fakeplatform.AgentID, Text: "hello", Thread: "one", Sandbox: true}}, r.Platform.Turns()); diff != "" {
				t.Errorf("turns (-want +got):\n%s", diff)
			}
			if pushes := r.Platform.Matching("/version/sandbox"); len(pushes) != 1 {
				t.Errorf("the skill reached the sandbox %d times", len(pushes))
			}
			if leaked := uploaded(r, canaries...); leaked != nil {
				t.Errorf("it uploaded %q", leaked)
			}
		})
	}
}

func TestChatInProductionAttachesFilesButNoCredential(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	session := r.SignInWithSession()
	refused := r.Builder("chat", "-e", "production", "-m", "read @"+session)
	if refused.Exit != 1 || !strings.Contains(refused.Stderr, "sign-in session") || len(r.Platform.Requests()) > 0 {
		t.Errorf("attaching the session: %+v, with requests %v", refused, r.Platform.Requests())
	}
	r.Write("notes.txt", "abc")
	if reply := r.Builder("chat", "-e", "production", "-m", "-h @notes.txt").OK().Stdout; reply != "You said: -h\n" || uploaded(r, `"YWJj"`) == nil {
		t.Errorf("attaching a note printed %q, with requests %v", reply, r.Platform.Requests())
	}
}
