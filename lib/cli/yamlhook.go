package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document/yaml"
)

// newYAMLHook returns the command with which a tiny hook reads YAML.
func newYAMLHook(a *App) *cobra.Command {
	return &cobra.Command{
		Use:  "yaml",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			data, err := io.ReadAll(io.LimitReader(a.Stdin, shell.MaxText))
			if err != nil {
				return err
			}
			root, err := yaml.Read(string(data))
			if err != nil {
				return err
			}
			return json.NewEncoder(a.Stdout).Encode(root)
		},
	}
}
