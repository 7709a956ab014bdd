package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/shell/document/yaml"
	"lua-agent-builder/lib/toolcall"
)

func newExplainCommand(a *App) *cobra.Command {
	var powerShell bool
	cmd := &cobra.Command{
		Use:   "explain COMMAND",
		Short: "Show the gate's verdict on a command, and how it got there",
		Long: "Judge a shell command exactly as the gate would in this folder. Nothing is run or logged.\n" +
			"The exit status is 0 whatever the verdict.",
		Example: "  lua-builder explain 'npm run ship'\n  lua-builder explain --json 'lua push all --force'",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			call := hook.Payload{Dir: a.Dir, Input: hook.ToolInput{Command: args[0]}}.Call(a.Environ)
			call.PowerShell = powerShell
			request := gate.Request(call, a.Environ)
			request.Trace, request.YAML = true, yaml.Read
			verdict := gate.Judge(request).Cleaned(redact.New(a.Environ, a.Dir).Text)
			return show(a, explanation{verdict, verdict.Reason()}, func(w io.Writer) { printVerdict(w, verdict) })
		},
	}
	cmd.Flags().BoolVar(&powerShell, "powershell", false, "read the command as PowerShell")
	return cmd
}

type explanation struct {
	policy.Verdict
	Reason string `json:"reason"`
}

func printVerdict(w io.Writer, v policy.Verdict) {
	fmt.Fprintln(w, "Verdict:", [...]string{
		toolcall.NoOpinion: "no opinion (Claude Code's own rules decide)",
		toolcall.Allow:     "allow (runs without a prompt)",
		toolcall.Ask:       "ask (Claude Code shows this reason, and waits for Yes or No)",
		toolcall.Deny:      "deny (the command does not run)",
	}[v.Decision])
	if reason := v.Reason(); reason != "" {
		fmt.Fprintf(w, "\n%s\n", reason)
	}
	if len(v.Trace) > 0 {
		fmt.Fprintln(w, "\nTrace:")
	}
	for _, step := range v.Trace {
		fmt.Fprintf(w, "  %s\n      %s\n", policy.Route(step.Route, step.Command), step.Reading)
	}
}
