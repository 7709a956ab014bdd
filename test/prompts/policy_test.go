package prompts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

// A judge gives the gate's findings on a line, in a project that is set up as
// the prompts say.
type judge func(line) []policy.Finding

func newJudge(t *testing.T) judge {
	dir, home, plugin := t.TempDir(), t.TempDir(), t.TempDir()
	helper := filepath.Join(plugin, "bin", "lua-builder")
	for path, content := range map[string]string{
		filepath.Join(dir, "lua.skill.yaml"): "agent:\n  agentId: sample\n",
		filepath.Join(dir, ".gitignore"):     ".env.device\n",
		helper:                               "",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"HOME": home}
	return func(l line) []policy.Finding {
		if l.isHelper() {
			l = slices.Clone(l)
			l[slices.IndexFunc(l, func(word string) bool { return strings.Contains(word, "lua-builder") })] = shell.Quote(filepath.ToSlash(helper))
		}
		return gate.Judge(policy.Request{Call: toolcall.Call{Command: l.String(), Dir: dir, PluginDir: plugin}, Environ: need.Env(env)}).Findings
	}
}

// isToSend is false for a line that a page forbids, or leaves to the user's own terminal.
func (s snippet) isToSend() bool {
	sentence := strings.ToLower(s.Sentence)
	return !strings.Contains(sentence, "terminal") && (s.Block || !strings.Contains(sentence, "never"))
}

// toSend returns the lines that a page tells its reader to run.
func (p page) toSend() (lines []line) {
	isPrompt := p.Name != ""
	for _, s := range p.snippets() {
		if (isPrompt || s.Block) && s.isToSend() {
			lines = append(lines, s.lines()...)
		}
	}
	return lines
}

func (s snippet) lines() []line {
	return slices.DeleteFunc(readings(s.Code), func(l line) bool { return !l.isLuaCLI() && !l.isHelper() })
}

func (j judge) first(l line, decision toolcall.Decision) (policy.Finding, bool) {
	for _, f := range j(l) {
		if f.Decision == decision {
			return f, true
		}
	}
	return policy.Finding{}, false
}

func (j judge) asks(l line) bool {
	_, asks := j.first(l, toolcall.Ask)
	return asks
}

func (j judge) refusals(p page) (found []string) {
	for _, l := range p.toSend() {
		if f, denied := j.first(l, toolcall.Deny); denied {
			found = append(found, l.String()+": "+string(f.Code))
		}
	}
	return found
}

func TestNoPageTellsItsReaderToSendARefusedLine(t *testing.T) {
	j := newJudge(t)
	for _, p := range append(prompts(t), manual(t)...) {
		for _, refusal := range j.refusals(p) {
			t.Errorf("%s: %s", p.path, refusal)
		}
	}
}

func TestRefusalCheckFindsMistakes(t *testing.T) {
	p := page{Name: "lua-sample", body: "Run `lua version list|promote`. Never run `lua deploy all`.\n\nThen:\n\n" +
		"```sh\nlua devices credential --device-name NAME [--out .env.device]\nlua chat -m 'TEXT'\n```\n"}
	want := []string{
		"lua version promote: DEPLOY_DENIED_BARE",
		"lua devices credential --device-name NAME: DEVICE_SECRET_DENIED",
		"lua chat -m 'TEXT': SANDBOX_CHAT_DENIED",
	}
	if diff := cmp.Diff(want, newJudge(t).refusals(p)); diff != "" {
		t.Errorf("refusals (-want +got):\n%s", diff)
	}
}

// The gate has no opinion on these lines, so only the prompts stand in their way.
func TestPromptsKeepTheWebAppRules(t *testing.T) {
	for _, p := range prompts(t) {
		for _, l := range p.toSend() {
			text := l.String()
			if strings.Contains(text, " apps dev") {
				t.Errorf("%s starts a web app on live data: %s", p.path, l)
			}
			if strings.Contains(text, "--route") && !strings.Contains(text, "--route 'GET ") {
				t.Errorf("%s runs a route that may write: %s", p.path, l)
			}
		}
		for _, s := range p.snippets() {
			command := strings.ReplaceAll(s.Code, "NAME", "shop")
			isWebAppLine := strings.HasPrefix(command, "npm --prefix src/apps/") || strings.HasPrefix(command, "lua apps new ")
			if isWebAppLine && !luacli.IsWebAppCommand(command) {
				t.Errorf("%s: %s is not one of the approved lines", p.path, s.Code)
			}
		}
	}
}
