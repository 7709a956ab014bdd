package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// addCompletion adds cobra's completion command, in the manner of our own.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it was just added
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	examples := map[string]string{
		"bash":       "  source <(lua-builder completion bash)",
		"fish":       "  lua-builder completion fish | source",
		"powershell": "  lua-builder completion powershell | Out-String | Invoke-Expression",
		"zsh":        "  source <(lua-builder completion zsh)",
	}
	for _, shell := range completion.Commands() {
		shell.Example = examples[shell.Name()]
	}
}

// gatherExamples gives a group with no examples the first of each of its commands.
func gatherExamples(cmd *cobra.Command) {
	var firsts []string
	for _, child := range cmd.Commands() {
		gatherExamples(child)
		if !child.Hidden && child.Example != "" {
			firsts = append(firsts, firstExample(child.Example))
		}
	}
	if cmd.Example == "" {
		cmd.Example = strings.Join(firsts, "\n")
	}
}

// firstExample returns the first command of a text, with its comments and
// continuation lines.
func firstExample(examples string) string {
	end := 0
	for line := range strings.Lines(examples) {
		end += len(line)
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasSuffix(line, `\`) {
			break
		}
	}
	return strings.TrimSuffix(examples[:end], "\n")
}
