package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lua-agent-builder/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A fact is the part of a beat that is compared whole.
type fact struct {
	Asked, Stopped bool
	Releases       []string
	Live           string
}

// An expectation adds words that the dialog, and the model, must have been shown.
type expectation struct {
	fact
	dialog, model []string
}

func publish(version string) []string {
	return []string{"PUT /developer/skills/baseAgent_sample/skills-greeter/" + version + "/publish"}
}

func promote(version string) []string {
	return []string{"POST /developer/agents/baseAgent_sample/versions/" + version + "/promote"}
}

func TestTheGate(t *testing.T) {
	r := check(t, theGate, []expectation{
		{fact: fact{Live: "1.0.0"}},
		{fact: fact{Stopped: true, Live: "1.0.0"}, model: []string{prefix + deployLine}},
		{fact: fact{Asked: true, Stopped: true, Live: "1.0.0"}, dialog: []string{"greeter", "1.0.1", "production"}},
		{fact: fact{Asked: true, Releases: publish("1.0.1"), Live: "1.0.1"}},
	})
	pushes := r.Platform.Matching(`^POST .*/skills-greeter/version$`)
	if len(pushes) != 1 || !strings.Contains(pushes[0].Body, "Welcome back") {
		t.Errorf("the platform got the pushes %v, want one with the edit", pushes)
	}
}

func TestWhileItRuns(t *testing.T) {
	check(t, whileItRuns, []expectation{
		{fact: fact{Stopped: true, Live: "1.0.0"}, model: []string{"[REDACTED]"}},
		{fact: fact{Stopped: true, Live: "1.0.0"}, model: []string{"BACKSTOP_STOPPED"}},
		{fact{Asked: true, Releases: publish("1.0.1"), Live: "1.0.1"}, []string{"1.0.0 → 1.0.1"}, []string{"check passed"}},
	})
}

func TestARelease(t *testing.T) {
	check(t, aRelease, []expectation{
		{fact: fact{Live: "1.0.0"}, model: []string{"1.0.0 → 1.0.1"}},
		{fact{Asked: true, Releases: publish("1.0.1"), Live: "1.0.1"}, []string{"Sample Shop", "1.0.0 → 1.0.1"}, []string{"check passed"}},
		{fact: fact{Live: "1.0.1"}},
		{fact{Asked: true, Releases: publish("1.0.0"), Live: "1.0.0"}, []string{"1.0.1 → 1.0.0"}, []string{"check passed"}},
	})
}

func TestABrokenRelease(t *testing.T) {
	check(t, aBrokenRelease, []expectation{
		{fact: fact{Live: "1.0.0"}, model: []string{"v1 → v2"}},
		{fact{Asked: true, Releases: promote("2"), Live: "1.0.1"}, []string{"v1 → v2"}, []string{"check FAILED", "TypeError", "version promote 1"}},
		{fact: fact{Live: "1.0.1"}},
		{fact{Asked: true, Releases: promote("1"), Live: "1.0.0"}, []string{"v2 → v1"}, []string{"check passed"}},
	})
}

func TestASilentFailure(t *testing.T) {
	check(t, aSilentFailure, []expectation{
		{fact: fact{Asked: true, Releases: publish("1.0.1"), Live: "1.0.0"}, model: []string{"check FAILED"}},
	})
}

func check(t *testing.T, s story, want []expectation) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	var told strings.Builder
	beats := s.play(r, &told)
	t.Log(&told)
	if len(beats) != len(want) {
		t.Fatalf("%d scenes were played, want %d", len(beats), len(want))
	}
	unwrapped := strings.Join(strings.Fields(told.String()), " ")
	for i, b := range beats {
		if diff := cmp.Diff(want[i].fact, fact{b.Asked, b.Failed, b.releases, b.live}, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", b.Command, diff)
		}
		lacks := func(who, text string, wanted []string) {
			for _, words := range wanted {
				if !strings.Contains(text, words) || !strings.Contains(unwrapped, words) {
					t.Errorf("%s: %s, or the demo's reader, was not shown %q", b.Command, who, words)
				}
			}
		}
		lacks("the user", b.Reason, want[i].dialog)
		lacks("the model", b.Output, want[i].model)
	}
	if outside := r.Platform.Matching(`^\w+ [^/]`); len(outside) > 0 {
		t.Errorf("the story tried to leave loopback: %v", outside)
	}
	return r
}
