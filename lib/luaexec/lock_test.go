package luaexec

import (
	"context"
	"testing"
	"time"

	"lua-agent-builder/lib/fault"
)

func TestACallWaitsForTheLockThatItNeeds(t *testing.T) {
	r := standIn(t, response+"echo ran")
	production := Thread{Environment: Production, ID: "t"}
	calls := map[resource][]Call{
		build:   {Compile(), Stage("skill", "a"), Backup(), Snapshot("m", "", 0), Test("tool", "t", nil)},
		sandbox: {inSandbox.call("--message", "hi"), Burst(inSandbox, []string{"a", "b"}, 0)},
		0:       {Version(), ClearThread("qa-1"), production.call("--message", "hi")},
	}
	for _, taken := range []resource{build, sandbox} {
		holder, unlock, err := r.lock(t.Context(), taken)
		if err != nil {
			t.Fatal(err)
		}
		for needed, list := range calls {
			for _, call := range list {
				caller := r
				if needed == taken {
					ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
					if _, err := r.Run(ctx, call); fault.CodeOf(err) != Busy {
						t.Errorf("%v did not wait: %v", call.Args(), err)
					}
					cancel()
					caller = holder
				}
				if _, err := caller.Run(t.Context(), call); err != nil {
					t.Errorf("%v: %v", call.Args(), err)
				}
			}
		}
		unlock()
	}
}

func TestTwoCheckoutsShareTheSandboxAndNotTheBuild(t *testing.T) {
	r := standIn(t, "")
	other := Runner{Environ: r.Environ, Dir: t.TempDir()}
	write(t, other.Dir+"/lua.skill.yaml", linked)
	for wanted, busy := range map[resource]bool{sandbox: true, build: false} {
		_, unlock, err := r.lock(t.Context(), wanted)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, unlockOther, err := other.lock(ctx, wanted)
		if (fault.CodeOf(err) == Busy) != busy {
			t.Errorf("lock %d: %v", wanted, err)
		}
		if err == nil {
			unlockOther()
		}
		cancel()
		unlock()
	}
}
