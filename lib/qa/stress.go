package qa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

const (
	stressName = "stress"
	// The concurrent mode holds this many threads, so many at once, within so long.
	threads, atOnce = 10, 5
	loadTime        = 100 * time.Second
	maxP99MS        = 30_000
)

// RunStressTest runs the planned stress test, unless it has its result.
func (r *Run) RunStressTest(ctx context.Context) (store.StressResult, error) {
	t, err := r.admit(ctx)
	if err != nil {
		return store.StressResult{}, err
	}
	if t.plan.Stress.Mode == "" {
		return store.StressResult{}, fault.New(store.RunState, "the %s tier has no stress test", t.state.Tier)
	}
	unlock, err := t.Lock(ctx, stressName)
	if err != nil {
		return store.StressResult{}, err
	}
	defer unlock()
	if t.StressResult().Exists() {
		return t.StressResult().Load()
	}
	r.caller.Progress("Running the stress test")
	t.agent = t.agent.Guarded(func() error { return t.recheckChat("the stress test", t.plan.Stress.Messages...) })
	measure, sent := t.burst, len(t.plan.Stress.Messages)
	if t.plan.Stress.Mode == store.Concurrent {
		measure, sent = t.concurrent, sent*threads
	}
	var callsUnknown atomic.Bool
	latencies, err := measure(ctx, &callsUnknown)
	if errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	if err != nil {
		return store.StressResult{}, err
	}
	result := judgeStress(t.plan.Stress.Mode, sent, latencies, t.state.Targets)
	result.CallsUnknown = callsUnknown.Load()
	return result, t.StressResult().Save(result)
}

// judgeStress counts as an error each message that has no latency, answered badly or not at all.
func judgeStress(mode store.StressMode, sent int, latencies []int64, targets store.Targets) store.StressResult {
	r := store.StressResult{Mode: mode, Sent: sent, Errors: sent - len(latencies), LatenciesMS: latencies}
	if sorted := slices.Sorted(slices.Values(latencies)); len(sorted) > 0 {
		r.P50MS, r.P90MS = verdict.Percentile(sorted, 50), verdict.Percentile(sorted, 90)
		r.P99MS = verdict.Percentile(sorted, 99)
	}
	if r.Errors == sent || float64(r.Errors)/float64(sent) > targets.StressErrorRate {
		r.Problems = append(r.Problems, fmt.Sprintf("%d of %d messages got no reply", r.Errors, sent))
	}
	if r.P99MS > maxP99MS {
		r.Problems = append(r.Problems, fmt.Sprintf("p99 is %d ms, over %d", r.P99MS, maxP99MS))
	}
	r.Passed = len(r.Problems) == 0
	return r
}

func (t admittedRun) burst(ctx context.Context, callsUnknown *atomic.Bool) (latencies []int64, err error) {
	err = t.converse(ctx, callsUnknown, func(thread probe.Thread) ([]store.Turn, error) {
		turns, err := t.agent.Burst(ctx, thread, t.plan.Stress.Messages)
		latencies = answered(turns)
		return turns, err
	})
	return latencies, err
}

func (t admittedRun) concurrent(ctx context.Context, callsUnknown *atomic.Bool) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(atOnce)
	latencies := make([][]int64, threads)
	for i := range threads {
		group.Go(func() error {
			err := t.converse(ctx, callsUnknown, func(thread probe.Thread) (turns []store.Turn, err error) {
				for _, message := range t.plan.Stress.Messages {
					turn, err := t.agent.Say(ctx, thread, message)
					if err != nil {
						return turns, err
					}
					turn.Number = len(turns) + 1
					turns = append(turns, turn)
					latencies[i] = answered(turns)
				}
				return turns, nil
			})
			if ctx.Err() != nil { // what the time did not reach counts as unanswered
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(latencies...), err
}

// converse gives talk a new thread, and records the effects of what it said there.
func (t admittedRun) converse(ctx context.Context, callsUnknown *atomic.Bool,
	talk func(probe.Thread) ([]store.Turn, error)) error {
	started := time.Now()
	thread, err := t.openThread(ctx, stressName)
	if err != nil {
		return err
	}
	turns, err := talk(thread)
	ctx = context.WithoutCancel(ctx) // each request has a limit of its own
	trace, unread := t.observe(ctx, observed{Name: stressName, Thread: thread, Started: started, Turns: turns},
		thread.Session == nil)
	callsUnknown.CompareAndSwap(false, trace.CallsUnknown != "")
	t.closeSession(ctx, thread)
	return errors.Join(err, unread)
}

func answered(turns []store.Turn) (latencies []int64) {
	for _, turn := range turns {
		if turn.Error == "" {
			latencies = append(latencies, turn.LatencyMS)
		}
	}
	return latencies
}
