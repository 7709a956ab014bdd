package mechanics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lua-agent-builder/lib/qa/cleanup"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/gates"
	"lua-agent-builder/lib/qa/ledger"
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

// Stress runs the planned stress test, unless it has its result.
func Stress(ctx context.Context, t gates.Ticket, agent probe.Agent) (store.StressResult, error) {
	if t.Plan.Stress.Mode == "" {
		return store.StressResult{}, fault.New(fault.RunState, "the %s tier has no stress test", t.State.Tier)
	}
	unlock, err := t.Run.Lock(ctx, stressName)
	if err != nil {
		return store.StressResult{}, err
	}
	defer unlock()
	if t.Run.StressResult().Exists() {
		return t.Run.StressResult().Load()
	}
	l := load{t, agent.Guarded(func() error { return t.ClearChat("the stress test", t.Plan.Stress.Messages...) })}
	measure, sent := l.burst, len(t.Plan.Stress.Messages)
	if t.Plan.Stress.Mode == store.Concurrent {
		measure, sent = l.concurrent, sent*threads
	}
	latencies, err := measure(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	if err != nil {
		return store.StressResult{}, err
	}
	result := judgeStress(t.Plan.Stress.Mode, sent, latencies, t.State.Targets)
	return result, t.Run.StressResult().Save(result)
}

// judgeStress counts as an error each message that has no latency, answered badly or not at all.
func judgeStress(mode store.StressMode, sent int, latencies []int64, targets store.Targets) store.StressResult {
	r := store.StressResult{Mode: mode, Sent: sent, Errors: sent - len(latencies), LatenciesMS: latencies}
	if sorted := slices.Sorted(slices.Values(latencies)); len(sorted) > 0 {
		r.P50MS, r.P90MS, r.P99MS = verdict.Percentile(sorted, 50), verdict.Percentile(sorted, 90), verdict.Percentile(sorted, 99)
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

type load struct {
	gates.Ticket
	agent probe.Agent
}

func (l load) burst(ctx context.Context) (latencies []int64, err error) {
	err = l.converse(ctx, func(thread probe.Thread) ([]store.Turn, error) {
		turns, err := l.agent.Burst(ctx, thread, l.Plan.Stress.Messages)
		latencies = answered(turns)
		return turns, err
	})
	return latencies, err
}

func (l load) concurrent(ctx context.Context) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(atOnce)
	latencies := make([][]int64, threads)
	for i := range threads {
		group.Go(func() error {
			err := l.converse(ctx, func(thread probe.Thread) (turns []store.Turn, err error) {
				for _, message := range l.Plan.Stress.Messages {
					turn, err := l.agent.Say(ctx, thread, message)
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
func (l load) converse(ctx context.Context, talk func(probe.Thread) ([]store.Turn, error)) error {
	started := l.Now()
	thread, err := l.Open(ctx, l.agent, stressName)
	if err != nil {
		return err
	}
	turns, err := talk(thread)
	ctx = context.WithoutCancel(ctx) // each request has a limit of its own
	_, unread := ledger.Observe(ctx, l.Run, l.Model, l.agent, ledger.Conversation{Name: stressName, Thread: thread, Started: started, Turns: turns})
	cleanup.Release(ctx, l.Run, l.agent, thread)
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
