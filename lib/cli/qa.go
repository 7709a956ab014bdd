package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa"
	"lua-agent-builder/lib/text"
)

const (
	// qaSeconds lets a command answer within the two minutes that the client's shell tool allows.
	qaSeconds                  = 110
	fewestSeconds, mostSeconds = 5, 590
	// maxFinding bounds a line of an agent's text in the terminal, in characters.
	maxFinding = 300
)

func (a *App) qa() qa.Caller {
	return qa.Caller{Env: a.Environ, Dir: a.Dir, Stdin: a.Stdin, Progress: a.progress}
}

// qaCommand returns a subcommand whose examples are given without `lua-builder qa`.
func qaCommand(use, short string, examples ...string) *cobra.Command {
	const start = "  lua-builder qa "
	example := start + strings.Join(examples, "\n"+start)
	return &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.NoArgs}
}

// onRun completes a subcommand that works on one run: it adds --run-dir, and opens the run for do.
func (a *App) onRun(cmd *cobra.Command, do func(context.Context, *qa.Run) error) *cobra.Command {
	name := cmd.Flags().String("run-dir", "", "the run's `folder` or ID (default: the newest run)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		run, err := a.qa().Open(*name)
		if err != nil {
			return err
		}
		return do(cmd.Context(), run)
	}
	return cmd
}

// onAgent is onRun for a subcommand that acts on the agent, and so takes the consent token.
func (a *App) onAgent(cmd *cobra.Command, do func(context.Context, *qa.Run) error) *cobra.Command {
	token := cmd.Flags().String(qa.TokenFlag, "",
		"the `token` from the environment gate, if the run acts on production")
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		run.Token = *token
		return do(ctx, run)
	})
}

// timed gives a completed subcommand --timeout, as the deadline of its context.
func timed(cmd *cobra.Command) *cobra.Command {
	seconds, run := cmd.Flags().Int("timeout", qaSeconds, "stop after this many `seconds`"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *seconds < fewestSeconds || *seconds > mostSeconds {
			return fault.New(fault.Usage, "--timeout must be %d to %d seconds", fewestSeconds, mostSeconds)
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Duration(*seconds)*time.Second)
		defer cancel()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
	return cmd
}

// inputFlags adds a flag for a text, and one for a file that holds it.
func inputFlags(cmd *cobra.Command, what, textFlag, fileFlag string) *qa.Input {
	in := &qa.Input{What: what, Flag: textFlag}
	cmd.Flags().StringVar(&in.Text, textFlag, "", what+", as `text`")
	cmd.Flags().StringVar(&in.File, fileFlag, "", what+", in a `file` of the project (- for standard input)")
	cmd.MarkFlagsMutuallyExclusive(textFlag, fileFlag)
	return in
}

// showQA prints a result with "ok" in it, as a failure has, and ends with status 1 unless ok.
// If the step was refused, it only passes that on.
func showQA[T any](a *App, result T, refusal error, ok bool, forPeople func(io.Writer)) error {
	if refusal != nil {
		return qa.Refusal(refusal)
	}
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	marked, err := sjson.SetBytes(object.Bytes(), "ok", ok)
	if err != nil {
		return err
	}
	if err := show(a, json.RawMessage(marked), forPeople); err != nil || ok {
		return err
	}
	return errFailed
}

// printFindings prints a titled list, unless it is empty.
func printFindings(w io.Writer, title string, findings []string) {
	if len(findings) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, finding := range findings {
		fmt.Fprintf(w, "  - %s\n", text.Brief(finding, maxFinding))
	}
}
