package cli

import (
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/backstop/judge"
	"lua-agent-builder/lib/backstop/preload"
)

// newBackstopHook answers the preload, which passes a refusal on as lua-cli's own output.
func newBackstopHook(a *App) *cobra.Command {
	return &cobra.Command{
		Use:  "backstop",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var question judge.Question
			if err := json.NewDecoder(a.Stdin).Decode(&question); err != nil {
				return err
			}
			rules, err := question.Answer(cmd.Context(), a.Environ, a.Dir)
			if a.json = err == nil || slices.Contains(question.Args, "--json"); err != nil {
				return err
			}
			return show(a, append([]preload.Rule{}, rules...), nil)
		},
	}
}
