// Package clients is the body of the one hook that Copilot CLI, Gemini CLI and
// Codex run. It gives them what Claude Code gets from several hooks: the gate and
// the file guard before a call, and the redaction and the smoke check after it.
//
// Every step prints one JSON object. hooks/client takes no output for a failure.
package clients

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"

	"lua-agent-builder/lib/aftercall"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/notes"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/redact/output"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

// A Hook is one run of the hook.
type Hook struct {
	Client  host.Client
	Environ host.Env
	// Plugin is the plugin's own folder.
	Plugin string
}

// Run answers the payload of a step.
func (h Hook) Run(step hook.Step, stdin io.Reader, stdout, stderr io.Writer) error {
	if step == hook.Before {
		client := &guard{Hook: h}
		process := gate.Process{Client: client, Stdin: stdin, Stdout: stdout, Stderr: stderr, Environ: h.Environ}
		if status := process.Guard(); status != 0 {
			return fmt.Errorf("the gate's answer was not sent (status %d)", status)
		}
		return nil
	}
	message, err := h.read(stdin)
	if err != nil {
		return err
	}
	reply := []byte(hook.Silence)
	switch step {
	case hook.Start:
		if note := h.greeting(message.Dir); note != "" {
			reply = h.adapter().Greet(note)
		}
	case hook.Dialog:
		err = h.noteDialog(message.Command)
	case hook.After:
		reply = h.adapter().Amend(h.review(message))
	}
	if err == nil {
		_, err = stdout.Write(reply)
	}
	return err
}

func (h Hook) adapter() hook.Adapter { return hook.AdapterFor(h.Client) }

func (h Hook) read(input io.Reader) (hook.Message, error) {
	message, err := hook.ReadMessage(h.adapter(), input)
	message.PluginDir = h.Plugin
	return message, err
}

// greeting stands in for the slash commands, which these clients lack.
// Outside a Lua project it speaks only of damaged rules.
func (h Hook) greeting(dir string) string {
	if _, err := project.Find(dir); errors.Is(err, project.ErrNotFound) {
		return notes.DamagedRules(dir, h.Environ)
	}
	helper := shell.Quote(filepath.Join(h.Plugin, "bin", "lua-builder"))
	return notes.Session{Dir: dir, Environ: h.Environ, Headless: true}.Start() +
		"\n[lua] Call the helper `lua-builder` as " + helper + "; --help lists its commands. To release, run its " +
		"`deploy prepare`, then send the line that it prints: the gate asks the user."
}

// review redacts a call's result, and runs the smoke check if the call made something live.
func (h Hook) review(message hook.Message) (a hook.Amendment) {
	call := message.Call
	if confirmed, ok := h.parseConfirmation(call.Command); ok {
		call.Command = confirmed.command
		confirmed.end()
	}
	record, _ := toolcall.Find(h.Environ, call)
	if clean, changed := output.Redactor(h.Environ, call, record).JSON(message.Output); changed {
		a.Output, a.Replace, a.Note = hook.OutputText(clean), true, output.RedactedNote
	}
	if call.Command != "" {
		call.Duration = toolcall.Age(h.Environ, call) // no client but Claude Code says how long a call took
		a.Report = aftercall.Smoke(h.Environ, call, record)
	}
	return a
}

// A guard is a client as the gate sees it.
type guard struct {
	Hook
	// confirmable is the call, if Codex can show a dialog for it. The gate reads and answers on two goroutines.
	confirmable atomic.Pointer[toolcall.Call]
}

// Read decodes a call, and says whether a person can be asked about it.
func (g *guard) Read(input io.Reader, _ host.Env) (toolcall.Call, error) {
	message, err := g.read(input)
	why := ""
	switch {
	case err != nil:
	case g.Client == host.Gemini && geminiIsUnattended(g.Environ):
		why = "this session is not interactive"
	case g.Client == host.Codex:
		if why = g.whyNoDialog(message); why == "" {
			g.confirmable.Store(&message.Call)
		}
	}
	if why != "" {
		message.NoDialog = g.adviceWithoutDialog(message.Call, why)
	}
	return message.Call, err
}

// Answer sends the gate's answer.
func (g *guard) Answer(answer toolcall.Answer, stdout, _ io.Writer) int {
	reply := g.adapter().Answer(answer)
	if call := g.confirmable.Load(); call != nil && answer.Decision == toolcall.Ask {
		reply = hook.Codex{}.Rewrite(g.newConfirmation(answer.Reason, call.Command).String())
	}
	if _, err := stdout.Write(reply); err != nil {
		return 1
	}
	return 0
}

// adviceWithoutDialog gives the line for the user's own terminal.
func (h Hook) adviceWithoutDialog(call toolcall.Call, why string) string {
	const longestLine = 2000
	advice := h.Client.Title() + " cannot ask the user here, because " + why + ". "
	switch {
	case call.Command == "" || call.Files != nil:
		return advice + "Show the user the change, to make it themselves."
	case len(call.Command) > longestLine:
		return advice + "Give the user the command, to run it in their own terminal."
	}
	line := redact.New(h.Environ, call.Dir).Text("cd " + shell.Quote(call.Dir) + " && " + call.Command)
	return advice + "Give the user this line, to run it in their own terminal:\n" + line
}
