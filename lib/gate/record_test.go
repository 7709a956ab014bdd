package gate

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/toolcall"
)

func (f *fixture) recordOf(command string) (toolcall.Record, bool) {
	f.gate(f.bash(command))
	return toolcall.Find(f.environ(), toolcall.Call{Command: command})
}

func TestTheRecordHoldsWhatWasFoundAndAsked(t *testing.T) {
	f := newFixture(t)
	f.write("rel.sh", "lua logs\ncd bot\nenv -u LUA_API_URL lua deploy skill --name refunds --set-version \"$V\"\n")
	f.write("bot/lua.skill.yaml", "")
	got, _ := f.recordOf(toolcall.Prefix + " sh rel.sh")
	want := toolcall.Record{
		Scope: redact.Logs,
		Asked: []toolcall.Question{{Rule: "DEPLOY_CONFIRM", Subject: `lua deploy skill --name refunds --set-version "$V"`}},
		Runs: []toolcall.Run{{Known: true, Verb: "logs", Class: "read", Dir: f.dir, Certain: true}, {
			Known: true, Verb: "deploy skill", Class: "gated", Live: true, Rule: "DEPLOY_CONFIRM",
			Kind: "skill", Name: toolcall.Value{Text: "refunds"}, Version: toolcall.Value{Unknown: true},
			Dir: filepath.Join(f.dir, "bot"), Certain: true, SignIn: map[string]toolcall.Variable{"LUA_API_URL": {Unset: true}},
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyTheLatestVerdictOnATextHasARecord(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		script string
		want   bool
	}{
		{"ls", false}, {"lua push all --force", true}, {"ls", false}, {"lua logs", true}, {"lua deploy all", false},
	} {
		f.write("go.sh", c.script)
		if record, found := f.recordOf("sh go.sh"); found != c.want {
			t.Errorf("%s: found %v, %+v", c.script, found, record)
		}
	}
}

func TestARecordHoldsNoSecret(t *testing.T) {
	const key = "canary-0123456789abcdef"
	f := newFixture(t)
	f.write("prod.env", "LUA_API_KEY="+key+"\n")
	f.write("load.sh", "set -a; . ./prod.env; lua deploy skill --name \"$LUA_API_KEY\"")
	f.write("inline.sh", "LUA_API_KEY=x"+key+" lua deploy all")
	for command, want := range map[string]string{
		toolcall.Prefix + " LUA_API_KEY=" + key + " lua deploy all": key,
		toolcall.Prefix + " sh load.sh":                             key,
		toolcall.Prefix + " sh inline.sh":                           "",
		"LUA_API_URL=https://me:" + key + "@127.0.0.1:9 lua logs":   "",
		"lua env production -k TOKEN -v " + key:                     "",
	} {
		record, found := f.recordOf(command)
		if stored, _ := json.Marshal(record); !found || strings.Contains(string(stored), key) {
			t.Fatalf("%s: found %v, %s", command, found, stored)
		}
		if got, _ := record.Runs[0].SignIn["LUA_API_KEY"].Lookup("LUA_API_KEY", command); got != want {
			t.Errorf("%s: its key is found as %q", command, got)
		}
	}
}

func TestTheDialogSaysWhenNoRecordCanBeKept(t *testing.T) {
	f := newFixture(t)
	f.write("a file", "")
	f.env["XDG_STATE_HOME"] = filepath.Join(f.dir, "a file")
	if got := f.gate(f.bash("lua push all --force")); got.Decision != "ask" || !strings.Contains(got.Reason, "No smoke check follows") {
		t.Errorf("got %+v", got)
	}
}
