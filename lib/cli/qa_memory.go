package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/qa"
)

const memoryIsOff = "Off for every user until the run ends:"

func newQAMemoryOffCommand(a *App) *cobra.Command {
	cmd := qaCommand("off", "Turn the agent's memory across chats off for this run, for its real users too",
		"memory off "+qa.MemoryConsent.Option())
	sentence := cmd.Flags().String(qa.MemoryConsent.Flag, "", "the exact `sentence` of consent")
	return a.onMemory(cmd, func(run *qa.Run, ctx context.Context) error { return run.TurnMemoryOff(ctx, *sentence) })
}

func newQAMemoryRestoreCommand(a *App) *cobra.Command {
	cmd := qaCommand("restore", "Turn on again what this run turned off", "memory restore")
	return a.onMemory(cmd, (*qa.Run).RestoreMemory)
}

func newQAMemoryKeepCommand(a *App) *cobra.Command {
	cmd := qaCommand("keep", "Go on with memory on, which earns the report a caveat", "memory keep")
	return a.onMemory(cmd, (*qa.Run).KeepMemory)
}

func newQAMemoryWatchCommand(a *App) *cobra.Command {
	cmd := qaCommand("watch", "Wait, and restore memory when the run falls silent", "memory watch")
	return a.onMemory(cmd, (*qa.Run).WatchMemory)
}

func (a *App) onMemory(cmd *cobra.Command, do func(*qa.Run, context.Context) error) *cobra.Command {
	return a.onRun(cmd, func(ctx context.Context, run *qa.Run) error {
		if err := do(run, ctx); err != nil {
			return err
		}
		s, err := run.State()
		return showQA(a, s.Memory, err, true, func(w io.Writer) {
			if len(s.Memory.Restore) == 0 {
				fmt.Fprintln(w, "The agent's memory is as it was before the run.")
				return
			}
			fmt.Fprintln(w, memoryIsOff, strings.Join(s.Memory.Restore, ", "))
		})
	})
}

// restoreMemory ends the project's runs with the session. At the start of one,
// which may be a second session or a compaction, it leaves a live run alone.
func restoreMemory(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
	starting := payload.Event == hook.SessionStart
	switch restored, err := (qa.Caller{Env: a.Environ, Dir: payload.Dir}).RestoreAllMemory(ctx, starting); {
	case !starting: // nobody is left to tell, and the watcher tries again
	case err != nil:
		return hook.Reply{Message: err.Error(), Context: err.Error()}
	case restored > 0:
		return hook.Reply{Message: "An unfinished QA run had left the agent's memory off. It is on again."}
	}
	return hook.Reply{}
}
