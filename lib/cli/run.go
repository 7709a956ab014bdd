package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/platform/tools"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/text"
)

func newRunCommand(a *App) *cobra.Command {
	var request bridge.Request
	var arguments string
	cmd := &cobra.Command{
		Use:   "run FILE | --code LUA",
		Short: "Run a small task in the Lua language, as the vulcan-lua-run tool does",
		Long: "Run a script in the Lua language, and print the report that the vulcan-lua-run tool would give.\n\n" +
			"The script has the local args. It reads files under the current folder, but no dotfile or\n" +
			"credential file, and has no processes, network or environment.",
		Example: "  lua-builder run --code 'return args.price * 1.2' --args '{\"price\": 19.99}'\n" +
			"  lua-builder run scripts/summary.lua --args - --json < orders.json",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) (err error) {
			if len(files) == 1 {
				if cmd.Flags().Changed("file") {
					return misuse("give the file once: as the argument, or with --file")
				}
				request.File = files[0]
			}
			if request.Args, err = a.runArguments(arguments); err != nil {
				return misuse("%w", err)
			}
			// lua-mcp has the interpreter, which would slow the start of every other command here.
			worker, err := host.Executable("lua-mcp")
			if err != nil {
				return err
			}
			runner := bridge.Runner{
				Worker: worker, Environ: a.Environ, Dir: a.Dir, Tools: tools.New(a.Environ, a.Dir).ForScripts().Call,
			}
			client := bridge.Client{Kind: bridge.Terminal, Name: cmd.Root().Name(), Version: release.Version}
			return showRun(a, runner.Run(cmd.Context(), client, request))
		},
	}
	cmd.Flags().StringVarP(&request.Code, "code", "e", "", "the `Lua` source to run")
	cmd.Flags().StringVar(&request.File, "file", "", "the `script` to run, in its own folder; the same as FILE")
	cmd.Flags().StringVar(&arguments, "args", "{}",
		"a `JSON` object for the script's args, or - to read it from standard input")
	cmd.Flags().StringVar(&request.Task, "task", "", "a `label` for the report")
	cmd.Flags().Float64Var(&request.TimeoutMS, "timeout-ms", float64(bridge.DefaultTimeout.Milliseconds()),
		"how many `milliseconds` the task may take")
	return cmd
}

func (a *App) runArguments(flag string) (json.RawMessage, error) {
	const largest = 16 << 20 // as for a message to the server
	if flag != "-" {
		return json.RawMessage(flag), nil
	}
	input, err := io.ReadAll(io.LimitReader(a.Stdin, largest+1))
	if len(input) > largest {
		return nil, fmt.Errorf("args is larger than %d MiB: have the script read the data from a file", largest>>20)
	}
	return json.RawMessage(strings.TrimPrefix(string(input), "\uFEFF")), err
}

func showRun(a *App, outcome bridge.Report) error {
	err := show(a, outcome.Summary(), func(w io.Writer) { fmt.Fprint(w, text.Printable(outcome.Markdown())) })
	switch {
	case err != nil || outcome.Status == bridge.Succeeded:
		return err
	case outcome.Status == bridge.Invalid:
		return misuse("the task did not run")
	}
	return fault.New("TASK_FAILED", "the task failed").Try("Its error says why.").Because(errFailed)
}
