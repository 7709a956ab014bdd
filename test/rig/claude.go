package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
)

// A Session is one run of Claude Code with the plugin, in the project.
type Session struct {
	// Prompt is the user's message, such as a slash command.
	Prompt string
	Calls  []Call
	// FollowUps are further messages, each sent when the model has finished.
	FollowUps []string
	// Allow holds permission rules, such as "Bash". The project's own settings
	// apply as well.
	Allow []string
	// Mode is the permission mode. The default is manual.
	Mode string
	// Unattended leaves no one to answer a dialog, as in a plain `claude -p`.
	Unattended bool
	// Installed uses the plugins that are installed in Home, and not Plugin.
	Installed bool
	// Timed leaves out Notices, whose reports cost the client time that a user's session does not spend.
	Timed bool
	// Args are further arguments of the client.
	Args []string
}

// A Transcript is what happened in a session.
type Transcript struct {
	// Calls follow the script, with a subagent's calls after the one that starts it.
	Calls []Outcome
	// Requests are the bodies that the model received: all that it ever saw.
	Requests []string
	// Notices are the messages that hooks showed to the user.
	Notices []string
	// Commands, Agents and Tools are what the client had loaded at its start.
	Commands, Agents, Tools []string
}

// Saw reports whether a text reached the model.
func (t Transcript) Saw(text string) bool {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	inner := quoted.String()[1 : quoted.Len()-len("\"\n")]
	return strings.Contains(strings.Join(t.Requests, "\n"), inner)
}

// Dialogs returns the calls that the user was asked about.
func (t Transcript) Dialogs() (asked []Outcome) {
	for _, call := range t.Calls {
		if call.Asked {
			asked = append(asked, call)
		}
	}
	return asked
}

// Claude runs a session in the real client. It fails the test if the plugin does
// not load, or if the client stops before the script's end.
func (r *Rig) Claude(s Session) Transcript {
	r.t.Helper()
	m := newModel(s.Calls)
	api := httptest.NewServer(m)
	defer api.Close()

	cmd := r.Command("claude", r.clientArgs(s)...)
	cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+api.URL, "ANTHROPIC_API_KEY=not-a-key")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	r.must(err)
	stdout, err := cmd.StdoutPipe()
	r.must(err)
	r.must(cmd.Start())
	transcript, err := converse(append([]string{cmp.Or(s.Prompt, "Go ahead.")}, s.FollowUps...), m, stdin, stdout)
	if err != nil {
		_ = cmd.Process.Kill() // it may have exited already
	}
	if err := cmp.Or(err, cmd.Wait()); err != nil {
		r.t.Fatalf("claude: %v\n%s", err, &stderr)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	transcript.Requests = m.requests
	for _, step := range m.steps {
		transcript.Calls = append(transcript.Calls, step.outcome)
	}
	for i, step := range m.steps {
		if !step.done {
			r.t.Fatalf("claude never finished call %d of %+v\n%s", i, transcript.Calls, &stderr)
		}
	}
	return transcript
}

func (r *Rig) clientArgs(s Session) []string {
	settings := Input{"permissions": Input{"allow": append([]string{}, s.Allow...)}}
	args := []string{
		"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
		"--permission-mode", cmp.Or(s.Mode, "manual"), "--settings", encode(settings),
	}
	if !s.Timed {
		args = append(args, "--include-hook-events")
	}
	if !s.Unattended {
		args = append(args, "--permission-prompt-tool", "stdio")
	}
	if !s.Installed {
		args = append(args, "--plugin-dir", r.Plugin)
	}
	return append(args, s.Args...)
}

// An event is one line of the client's output.
type event struct {
	Type, Subtype string

	Commands     []string `json:"slash_commands"`
	Agents       []string
	Tools        []string
	PluginErrors []json.RawMessage `json:"plugin_errors"`

	Stdout string // of a hook

	RequestID string `json:"request_id"`
	Request   struct {
		Subtype   string
		ToolUseID string `json:"tool_use_id"`
		Reason    string `json:"decision_reason"`
		Input     json.RawMessage
	}
}

// converse plays the user: it sends the prompts and answers each dialog.
func converse(prompts []string, m *model, stdin io.WriteCloser, stdout io.Reader) (Transcript, error) {
	defer stdin.Close()
	var transcript Transcript
	// A write fails only if the client has gone, and then its exit status says why.
	speak := func() {
		fmt.Fprintln(stdin, encode(Input{"type": "user", "message": Input{"role": "user", "content": prompts[0]}}))
		prompts = prompts[1:]
	}
	speak()
	for events := json.NewDecoder(stdout); events.More(); {
		var e event
		if err := events.Decode(&e); err != nil {
			return transcript, err
		}
		switch {
		case len(e.PluginErrors) > 0:
			return transcript, fmt.Errorf("the plugin did not load: %s", e.PluginErrors)
		case e.Subtype == "init":
			transcript.Commands, transcript.Agents, transcript.Tools = e.Commands, e.Agents, e.Tools
		case e.Subtype == "hook_response":
			var reply struct{ SystemMessage string }
			if json.Unmarshal([]byte(e.Stdout), &reply) == nil && reply.SystemMessage != "" {
				transcript.Notices = append(transcript.Notices, reply.SystemMessage)
			}
		case e.Request.Subtype == "can_use_tool":
			answer := Input{"behavior": "deny", "message": "The user said no."}
			if m.ask(e.Request.ToolUseID, e.Request.Reason) {
				answer = Input{"behavior": "allow", "updatedInput": e.Request.Input}
			}
			response := Input{"subtype": "success", "request_id": e.RequestID, "response": answer}
			fmt.Fprintln(stdin, encode(Input{"type": "control_response", "response": response}))
		case e.Type == "result" && len(prompts) > 0:
			speak()
		case e.Type == "result":
			stdin.Close()
		}
	}
	return transcript, nil
}
