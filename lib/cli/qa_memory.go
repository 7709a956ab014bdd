package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/memory"
	"lua-agent-builder/lib/qa/store"
)

func init() {
	qaCommands = append(qaCommands, newQAMemoryCommand)
}

func newQAMemoryCommand(a *App) *cobra.Command {
	command := func(use, short string, do func(memory.Switch, context.Context) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Example: "  lua-builder qa memory " + use}
		return a.onRun(cmd, func(cmd *cobra.Command, run *store.Run, _ []string) error {
			if err := do(memory.Switch{Run: run, Environ: a.Environ}, cmd.Context()); err != nil {
				return err
			}
			return a.showMemory(run)
		})
	}
	var sentence string
	off := command("off", "Turn the agent's memory across chats off for this run, for its real users too", func(s memory.Switch, ctx context.Context) error {
		return s.Off(ctx, sentence, a.qaCaller(""), func() error { return a.startWatcher(s.Run) })
	})
	off.Flags().StringVar(&sentence, consent.Memory.Flag, "", "the exact `sentence` of consent")
	off.Example += " --" + consent.Memory.Flag + " '" + consent.Memory.Sentence + "'"
	watch := command("watch", "Wait, and restore memory when the run falls silent", memory.Switch.Watch)
	watch.Hidden = true
	return group("memory", "Turn the agent's memory off for a run, and on again", off, watch,
		command("restore", "Turn on again what this run turned off", memory.Switch.Restore),
		command("keep", "Go on with memory on, which earns the report a caveat", memory.Switch.Keep))
}

func (a *App) startWatcher(run *store.Run) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	watcher := exec.Command(self, "qa", "memory", "watch", "--run-dir", run.ID)
	watcher.Dir, watcher.Env = run.Project, a.Environ
	return memory.Detach(watcher)
}

func (a *App) showMemory(run *store.Run) error {
	s, err := run.State()
	if err != nil {
		return err
	}
	return showQA(a, true, s.Memory, func(w io.Writer) {
		if len(s.Memory.Restore) == 0 {
			fmt.Fprintln(w, "The agent's memory is as it was before the run.")
			return
		}
		fmt.Fprintf(w, "Off for every user until the run ends: %s\n", strings.Join(s.Memory.Restore, ", "))
	})
}

// endRun restores memory for a command whose own work must go on whatever happens.
func (a *App) endRun(ctx context.Context, run *store.Run) {
	if err := (memory.Switch{Run: run, Environ: a.Environ}).Restore(ctx); err != nil {
		a.progress(err.Error())
	}
}

// restoreMemory ends the project's runs with the session. At the start of one,
// which may be a second session or a compaction, it leaves a live run alone.
func restoreMemory(ctx context.Context, a *App, payload hook.Payload) hook.Reply {
	var by time.Time
	if payload.Event == hook.SessionStart {
		by = time.Now()
	}
	runs, _ := store.All(projectRoot(payload.Dir), a.Environ.StateDir()) // a folder that cannot be read holds no run
	restored, err := memory.RestoreDue(ctx, runs, a.Environ, by)
	switch {
	case payload.Event != hook.SessionStart: // nobody is left to tell, and the watcher tries again
	case err != nil:
		return hook.Reply{Message: err.Error(), Context: err.Error()}
	case restored > 0:
		return hook.Reply{Message: "An unfinished QA run had left the agent's memory off. It is on again."}
	}
	return hook.Reply{}
}
