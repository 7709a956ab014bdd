package cli

import (
	"github.com/spf13/cobra"

	"lua-agent-builder/lib/deploy/livecheck"
	"lua-agent-builder/lib/release"
)

// Root returns the command tree.
func (a *App) Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "lua-builder",
		Short:         "Build, check and ship agents on the Lua platform",
		Version:       release.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVarP(&a.project, "project", "C", "", "work as if started in `DIR`")
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return a.enterProject() }
	root.AddCommand(
		newChatCommand(a),
		newCheckCommand(a),
		group("deploy", "Prepare, review, verify and roll back a release, without making anything live",
			newPrepareCommand(a),
			newDiffCommand(a),
			newVerifyCommand(a),
			newRollbackCommand(a),
			newHistoryCommand(a),
		),
		newDoctorCommand(a),
		newExplainCommand(a),
		hidden(group("hook", "Answer a client's hook (used by hooks/hooks.json)",
			a.noteHook("session-start", sessionStart),
			a.noteHook("prompt-context", promptContext),
			a.handoff("compile-summary", compileSummary),
			a.handoff("preview", livecheck.Preview),
			a.handoff("smoke", smoke),
			a.hook("config-change", configChange),
			newBackstopHook(a),
			newYAMLHook(a),
			a.hook("qa-restore", restoreMemory),
			newClientHook(a),
		)),
		newLogCommand(a),
		group("permissions", "Compare or merge the plugin's permission rules",
			newDiffPermissionsCommand(a),
			newMergePermissionsCommand(a),
		),
		group("qa", "Test an agent with played users, tool tests and saved suites",
			newQAInitCommand(a),
			newQAStatusCommand(a),
			newQADiscoverCommand(a),
			group("gate", "Pass a run's gates in order: discovery, questions, environment, plan",
				newQAGateDiscoveryCommand(a),
				newQAGateQuestionsCommand(a),
				newQAGateEnvironmentCommand(a),
				newQAGatePlanCommand(a),
			),
			newQAPlanCommand(a),
			group("memory", "Turn the agent's memory off for a run, and on again",
				newQAMemoryOffCommand(a),
				newQAMemoryRestoreCommand(a),
				newQAMemoryKeepCommand(a),
				hidden(newQAMemoryWatchCommand(a)),
			),
			newQAStartRunCommand(a),
			newQARecordCommand(a),
			newQAFinishRunCommand(a),
			newQAGradeCommand(a),
			newQATestCommand(a),
			newQAToolTestCommand(a),
			newQAFlowTestCommand(a),
			newQAStressCommand(a),
			newQALogScanCommand(a),
			newQALedgerCommand(a),
			newQAAnalysisCommand(a),
			newQAReportCommand(a),
			newQACleanupCommand(a),
			newQASaveSuiteCommand(a),
			newQARunCommand(a),
			newQACompareCommand(a),
		),
		group("rules", "Check the rules in lua-builder.json", newCheckRulesCommand(a)),
		newRunCommand(a),
		newSetupCommand(a),
	)
	addCompletion(root)
	gatherExamples(root)
	return root
}

// group returns a command that only holds others. Unlike cobra's default, it
// treats an unknown subcommand as a misuse.
func group(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}

func hidden(cmd *cobra.Command) *cobra.Command {
	cmd.Hidden = true
	return cmd
}
