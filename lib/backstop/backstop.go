// Package backstop stops, inside lua-cli's own process, what the gate could not see
// in a command's text. This package is what the parts of a call share:
//
//	the gate        names in its dialog what the last try of this command was stopped at
//	the supervisor  begins a Call, which loads the preload and holds the person's yes
//	the judge       applies the effect table to lua-cli's real arguments, and notes each run
//	the smoke check reads which runs were made, and its hook says which were not
//
// The supervisor exists only if the dialog was answered with Yes, and holds a lock
// for as long as the call's shell lives. So a No leaves no yes behind, and a copy of
// the environment confirms nothing later.
package backstop

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// ExitRefused is lua-cli's status when the backstop stopped it. lua-cli's own are lower.
const ExitRefused = 77

// The codes of its own refusals.
const (
	Stopped fault.Code = "BACKSTOP_STOPPED"
	Held    fault.Code = "LOCAL_RUN_HELD"
)

// A Call is one shell call that the backstop watches.
type Call struct {
	folder string
	// session and command are hashes. The command's is the same with and without the prefix.
	session, command string
	// id tells this call from others of the same command.
	id string
}

func callOf(folder string, call toolcall.Call) Call {
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(call.Command, toolcall.Prefix, "")),
		func(word string) bool { return word == "env" })
	return Call{folder: folder, session: toolcall.Hash(call.Session), command: toolcall.Hash(strings.Join(words, ""))}
}

// Begin starts to watch a call whose shell is about to run, and of which the gate kept
// record. It returns the option to add to that shell's NODE_OPTIONS, and a function to
// call when the shell has ended, which is never nil.
func Begin(env host.Env, call toolcall.Call, record toolcall.Record) (option string, end func(), err error) {
	end = func() {}
	judge, err := host.Executable("lua-builder")
	if err != nil {
		return "", end, err
	}
	c := callOf(env.StateDir(), call)
	c.id = strconv.FormatInt(time.Now().UnixNano(), 36) + strconv.Itoa(os.Getpid())
	option, err = preload.Backstop(c.folder, judge, c.ticket())
	if err != nil {
		if c.folder, err = makeScratch(env); err != nil {
			return "", end, err
		}
		if option, err = preload.Backstop(c.folder, judge, c.ticket()); err != nil {
			return "", end, err
		}
		// The gate could keep no record either, and has said so in the dialog that the prefix always raises.
		record.AnyVerb = record.AnyVerb || !inSandbox(env) && !env.Headless() && toolcall.LeadsWithPrefix(call.Command)
	}
	c.outdateNotes()
	if yes := yesTo(record); yes.AnyVerb || len(yes.Runs) > 0 {
		end = c.hold(yes)
	}
	return option, end, nil
}

func (c Call) ticket() string { return c.session + "-" + c.command + "-" + c.id }

// Resume returns the call that a ticket in NODE_OPTIONS stands for. A ticket that
// is lost or made up stands for one that has no yes.
func Resume(folder, ticket string) Call {
	parts := append(strings.Split(filepath.Base(ticket), "-"), "", "")
	return Call{folder: folder, session: cmp.Or(strings.Trim(parts[0], "."), "0"), command: parts[1], id: parts[2]}
}

func (c Call) path(name string) string { return filepath.Join(c.folder, "backstop", c.session, name) }

func (c Call) yesFile() host.Stored[Yes] {
	return host.Stored[Yes]{Path: c.path(c.id + ".yes"), Version: formatVersion}
}

// hold keeps a yes until end is called or this process dies. If it cannot, the call has none.
func (c Call) hold(yes Yes) (end func()) {
	file := c.yesFile()
	unlock, err := host.Lock(context.Background(), file.Path+".lock", 0)
	if err != nil {
		return func() {}
	}
	_ = file.Save(yes)
	return func() {
		os.Remove(file.Path)
		unlock()
		os.Remove(file.Path + ".lock")
	}
}

// Yes returns what a person has agreed to for this call, which is nothing once its shell has ended.
func (c Call) Yes() Yes {
	file := c.yesFile()
	yes, err := file.Load()
	if err != nil {
		return Yes{}
	}
	// A shared lock, so that two judges cannot take each other for the supervisor.
	lock := flock.New(file.Path+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return Yes{}
	}
	return yes
}
