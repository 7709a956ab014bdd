package deploy

import (
	"fmt"
	"strings"
	"testing"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
)

// history returns each release without its time and commit.
func (w *world) history() (lines []string) {
	h, err := w.agent().History(w.Context(), 20)
	w.must(err)
	for _, r := range h.Releases {
		line := fmt.Sprintf("%s, %s, %s", r.Source, join(r.Changes, ", "), r.Check)
		for word, holds := range map[string]bool{" rollback": r.Rollback, " undone": r.RolledBack} {
			if holds {
				line += word
			}
		}
		if strings.HasPrefix(r.Message, short(r.Commit)+" Make") != (r.Commit != "" && r.Message != "") {
			w.Errorf("the commit %q does not go with the message %q", r.Commit, r.Message)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestHistoryHereAndOnATeammatesMachine(t *testing.T) {
	w := newWorld(t).versioned()
	w.release("greeter", "bad")
	w.reply = func() (luaexec.Reply, error) { return luaexec.Reply{}, nil }
	w.verify(project.Skill)
	w.rollback(Target{})
	w.sh(w.rollback(Target{}).Command)
	w.release("greeter", "fixed")
	w.release("payments", "new")
	w.rollback(Target{}) // not taken

	const (
		first = "agent version: not live → v1, skill greeter: unknown → 1.0.0, webhook payments: " +
			"unknown → 1.0.0, unknown"
		bad      = "agent version: v1 → v2, skill greeter: 1.0.0 → 1.0.1, "
		back     = "agent version: v2 → v1, skill greeter: 1.0.1 → 1.0.0, unknown rollback"
		fixed    = "agent version: v1 → v3, skill greeter: 1.0.0 → 1.0.2, unknown"
		payments = "webhook payments: 1.0.0 → 1.0.1, unknown"
	)
	equal(t, []string{
		"record, " + payments, "record, " + fixed, "record, " + back, "record, " + bad +
			"failed undone", "platform, " + first,
	}, w.history())
	equal(t, []string{
		"platform, agent version: v3 → v4, " + payments, "platform, " + fixed, "platform, " + back,
		"platform, " + bad + "unknown undone", "platform, " + first,
	}, w.clone().history())
}

func TestHistoryWithoutAgentVersionsNamesWhatIsLive(t *testing.T) {
	w := newWorld(t)
	w.release("greeter", "new")
	equal(t, []string{
		"platform, skill greeter: unknown → 1.0.1, unknown", "platform, webhook payments: unknown → 1.0.0, unknown",
	}, w.clone().history())
}
