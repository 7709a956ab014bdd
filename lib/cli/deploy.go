package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/deploy"
)

const deployKinds = "KIND is skill, webhook, trigger, job, preprocessor, postprocessor, workflow, mcp, voice,\n" +
	"webapp, decision, persona, agent-version or all. NAME can be left out if the project has only\n" +
	"one of that kind. For persona and agent-version it is a version's number."

func newPrepareCommand(a *App) *cobra.Command {
	var message string
	cmd := &cobra.Command{
		Use:   "prepare [KIND [NAME]]",
		Short: "Stage a release, and print the line that makes it live",
		Long: "Check Git, drift and the release suites, and stage a release. Then show a review of it, the\n" +
			"line that makes it live and the line that undoes it. With no arguments, list what is\n" +
			"ahead of production.\n\n" + deployKinds,
		Example: "  lua-builder deploy prepare\n  lua-builder deploy prepare skill orders -m 'Handle refunds'\n" +
			"  lua-builder deploy prepare agent-version 7",
		Args: cobra.MaximumNArgs(2),
	}
	cmd.Flags().StringVarP(&message, "message", "m", "",
		"describe the agent version, if one is made (default: the commit)")
	markdown := markdownFlag(cmd)
	return withAgent(a, cmd, "release this version, which the platform already has, and stage nothing",
		func(ctx context.Context, agent *deploy.Agent, target deploy.Target) error {
			if target.Kind == "" {
				overview, err := agent.Ahead(ctx)
				return showText(a, overview, err)
			}
			plan, err := agent.Prepare(ctx, target, message)
			return showReview(a, plan, *markdown, err)
		})
}

func newDiffCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [KIND [NAME]]",
		Short: "Review how the project differs from production",
		Long: "Compile, and show the commits, files, tools and persona that differ from what is live. It\n" +
			"stages nothing, and counts uncommitted changes.\n\n" + deployKinds,
		Example: "  lua-builder deploy diff\n  lua-builder deploy diff skill orders --markdown",
		Args:    cobra.MaximumNArgs(2),
	}
	markdown := markdownFlag(cmd)
	return withAgent(a, cmd, "review this version, which the platform has, in place of the project's files",
		func(ctx context.Context, agent *deploy.Agent, target deploy.Target) error {
			comparison, err := agent.Diff(ctx, target)
			return showReview(a, comparison, *markdown, err)
		})
}

func newHistoryCommand(a *App) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:     "history",
		Short:   "List the releases and rollbacks, newest first",
		Example: "  lua-builder deploy history --limit 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit < 1 {
				return misuse("--limit must be at least 1")
			}
			agent, err := deploy.Open(cmd.Context(), a.Environ, a.Dir)
			if err != nil {
				return err
			}
			history, err := agent.History(cmd.Context(), limit)
			return showText(a, history, err)
		},
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "the most releases to list")
	return cmd
}

func newVerifyCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify KIND [NAME]",
		Short: "Check that a release is live and well",
		Long: "Check that the intended version is live, ping production, and compare its errors with the\n" +
			"time before. Exits 1 on a failure, and prints the rollback line.\n\n" + deployKinds,
		Example: "  lua-builder deploy verify skill orders\n  lua-builder deploy verify agent-version 7",
		Args:    cobra.RangeArgs(1, 2),
	}
	return withAgent(a, cmd, "the version that should be live (default: the one last prepared or deployed)",
		func(ctx context.Context, agent *deploy.Agent, target deploy.Target) error {
			report, err := agent.Verify(ctx, target)
			if err := showText(a, report, err); err != nil || report.OK {
				return err
			}
			return errFailed
		})
}

func newRollbackCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback [KIND [NAME]]",
		Short: "Print the line back to the version that was live before",
		Long: "Print the line back to the version that was live before, and stage nothing. With no\n" +
			"arguments, undo the last release.\n\n" + deployKinds,
		Example: "  lua-builder deploy rollback\n  lua-builder deploy rollback webhook payments",
		Args:    cobra.MaximumNArgs(2),
	}
	return withAgent(a, cmd, "go back to this version instead",
		func(ctx context.Context, agent *deploy.Agent, target deploy.Target) error {
			plan, err := agent.Rollback(ctx, target)
			return showText(a, plan, err)
		})
}

type deployWork func(context.Context, *deploy.Agent, deploy.Target) error

// withAgent makes cmd read KIND, NAME and --version, sign in, and then do its work.
func withAgent(a *App, cmd *cobra.Command, versionHelp string, work deployWork) *cobra.Command {
	version := cmd.Flags().String("version", "", versionHelp)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		target, err := deployTarget(args, *version)
		if err != nil {
			return misuse("%w", err)
		}
		agent, err := deploy.Open(cmd.Context(), a.Environ, a.Dir)
		if err != nil {
			return err
		}
		agent.Progress = a.progress
		return work(cmd.Context(), agent, target)
	}
	return cmd
}

func deployTarget(args []string, version string) (deploy.Target, error) {
	switch {
	case len(args) > 0:
		return deploy.ParseTarget(args[0], append(args, "")[1], version)
	case version != "":
		return deploy.Target{}, errors.New("--version needs a kind")
	}
	return deploy.Target{}, nil
}

func showText[T fmt.Stringer](a *App, result T, err error) error {
	if err != nil {
		return err
	}
	return show(a, result, func(w io.Writer) { fmt.Fprint(w, result) })
}

func markdownFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("markdown", false, "print the review for a pull request; with --json, add it as a field")
}

type reviewed interface {
	fmt.Stringer
	Markdown() string
}

func showReview(a *App, result reviewed, markdown bool, err error) error {
	if err != nil || !markdown {
		return showText(a, result, err)
	}
	if err := show(a, result, func(w io.Writer) { fmt.Fprint(w, result.Markdown()) }); err != nil || !a.json {
		return err
	}
	a.result, err = sjson.SetBytes(a.result, "markdown", result.Markdown())
	return err
}
