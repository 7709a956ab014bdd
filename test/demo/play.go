package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

// A story is one session of Claude Code, on a machine of its own.
type story struct {
	title string
	setUp func(*rig.Rig) []scene
}

// A scene is one call of the model.
type scene struct {
	narration  string
	call       rig.Call
	showOutput bool
}

const quiet, aloud = false, true

// A beat is what came of a scene, in the client and on the platform.
type beat struct {
	rig.Outcome
	// releases are the scene's requests to change what is live.
	releases []string
	live     string
}

// play tells the story as it happens. All that it prints after a scene's
// narration was observed.
func (s story) play(r *rig.Rig, out io.Writer) (beats []beat) {
	fmt.Fprintf(out, "\n%s\n%s\n", s.title, strings.Repeat("=", len(s.title)))
	var calls []rig.Call
	seen := 0
	for _, sc := range s.setUp(r) {
		calls = append(calls, sc.call.Then(func(o rig.Outcome) {
			o.Command = strings.Replace(o.Command, shell.Quote(r.BuilderPath()), "lua-builder", 1)
			releases := r.Platform.Releases()
			b := beat{o, releases[seen:], r.Platform.Live(fakeplatform.Skills, rig.Skill)}
			beats, seen = append(beats, b), len(releases)
			fmt.Fprint(out, sc.tell(b))
		}))
	}
	r.Claude(rig.Session{Calls: calls, Allow: []string{"Bash"}})
	return beats
}

var (
	// hookContext is how the client passes on what a hook says after a call.
	hookContext = regexp.MustCompile(`(?s)hook additional context: (.*?)\s*(</system-reminder>|$)`)
	// framing is what the client puts around a tool's own words.
	framing = regexp.MustCompile(`(?s)^PreToolUse:\w+ hook error: \[.*?\]: |This hook comes from .*|<system-reminder>.*`)
)

func (sc scene) tell(b beat) string {
	text := "\n" + sc.narration + "\n" + field("command", b.Command)
	if b.Asked {
		text += field("dialog", b.Reason)
	} else {
		text += field("dialog", "none")
	}
	output := framing.ReplaceAllString(b.Result, "")
	if b.Failed {
		text += field("stopped", output)
	} else if sc.showOutput {
		text += field("output", output)
	}
	if said := hookContext.FindStringSubmatch(b.Output); said != nil {
		text += field("plugin", said[1])
	}
	received := "no request to go live"
	if len(b.releases) > 0 {
		received = strings.Join(b.releases, "\n")
	}
	return text + field("platform", received) + field("live", rig.Skill+" "+b.live)
}

func field(label, value string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(value)) {
		for _, part := range wrap(line) {
			text.WriteString(strings.TrimRight(fmt.Sprintf("  %-9s %s", label, part), " \n") + "\n")
			label = ""
		}
	}
	return text.String()
}

func wrap(line string) (parts []string) {
	const width = 100
	for len(line) > width {
		space := strings.LastIndexByte(line[:width], ' ')
		if space <= 0 {
			break
		}
		parts, line = append(parts, line[:space]), line[space+1:]
	}
	return append(parts, line)
}
