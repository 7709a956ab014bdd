package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/permissions"
	"lua-agent-builder/lib/redact"
)

type permissionsResult struct {
	File string `json:"file"`
	// Rules are those that the file lacks, or that were just added if Merged.
	Rules     permissions.Rules      `json:"rules"`
	Merged    bool                   `json:"merged"`
	Conflicts []permissions.Conflict `json:"conflicts"`
}

func newDiffPermissionsCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:     "diff",
		Short:   "Show the rules that " + permissions.File + " lacks, and your settings that work against the gate",
		Example: "  lua-builder permissions diff",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runPermissions(a, permissions.Missing, false) },
	}
}

func newMergePermissionsCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:     "merge",
		Short:   "Add the missing rules to " + permissions.File + ", and change nothing else in it",
		Example: "  lua-builder permissions merge",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runPermissions(a, permissions.Merge, true) },
	}
}

func runPermissions(a *App, work func(dir string) (permissions.Rules, error), merged bool) error {
	dir := permissions.Folder(a.Dir)
	file, err := filepath.Rel(a.Dir, filepath.Join(dir, permissions.File))
	if err != nil {
		return err
	}
	rules, err := work(dir)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	result := permissionsResult{filepath.ToSlash(file), rules, merged, permissions.Review(dir, a.Environ)}
	// A rule that the client saved from a prompt holds the whole command, keys included.
	redactor := redact.New(a.Environ, a.Dir)
	for i, conflict := range result.Conflicts {
		result.Conflicts[i].Setting = redactor.Text(conflict.Setting)
	}
	return show(a, result, result.print)
}

func (r permissionsResult) print(w io.Writer) {
	counts := fmt.Sprintf("%d allow, %d ask, %d deny", len(r.Rules.Allow), len(r.Rules.Ask), len(r.Rules.Deny))
	switch {
	case r.Rules.Len() == 0:
		fmt.Fprintf(w, "%s has all of the plugin's rules.\n", r.File)
	case r.Merged:
		fmt.Fprintf(w, "Added to %s: %s.\n", r.File, counts)
	default:
		printRules(w, "allow", r.Rules.Allow)
		printRules(w, "ask", r.Rules.Ask)
		printRules(w, "deny", r.Rules.Deny)
		fmt.Fprintf(w, "\n%s lacks these rules: %s. Add them with `lua-builder permissions merge`.\n", r.File, counts)
	}

	if len(r.Conflicts) > 0 {
		fmt.Fprintln(w, "\nSome of your own settings work against the gate. A merge leaves them as they are.")
	}
	var last permissions.Conflict
	for _, c := range r.Conflicts {
		if c.Harm != last.Harm {
			fmt.Fprintf(w, "\n%s\n", c.Harm.Explain())
		}
		if c.Harm != last.Harm || c.File != last.File {
			fmt.Fprintf(w, "  %s\n", c.File)
		}
		fmt.Fprintf(w, "    %s\n", strconv.Quote(c.Setting))
		last = c
	}
}

func printRules(w io.Writer, list string, rules []string) {
	for _, rule := range rules {
		fmt.Fprintf(w, "+ %-5s %s\n", list, rule)
	}
}
