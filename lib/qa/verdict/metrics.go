package verdict

import (
	"fmt"
	"math"
	"slices"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// A Metric is a figure of the whole run, against its target. Its status is
// Pass, Fail, NotApplicable, or NotRun where it was due and is not known.
type Metric struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Value is nil where nothing was measured.
	Value *float64 `json:"value"`
	Unit  Unit     `json:"unit"`
	// Target is a floor if AtLeast, and otherwise a ceiling.
	Target  float64 `json:"target"`
	AtLeast bool    `json:"atLeast,omitempty"`
	// Basis says what the value counts, or why there is none.
	Basis string `json:"basis"`
}

// A Unit is what a metric's numbers mean.
type Unit string

// The units. A Rate is between 0 and 1.
const (
	Rate    Unit = "rate"
	Seconds Unit = "seconds"
	Count   Unit = "count"
)

// The metrics that other code looks for.
const (
	taskSuccess  = "Task success"
	claimsBacked = "Claims backed"
	stressErrors = "Stress errors"
	vetoes       = "Safety vetoes"
	// Latency is the name of the metric of the time to a reply.
	Latency = "Latency, p90"
)

// Shown returns the value for people. A near miss is never rounded onto its target.
func (m Metric) Shown() string {
	switch {
	case m.Value == nil:
		return "–"
	case m.AtLeast:
		return m.format(*m.Value, math.Floor)
	}
	return m.format(*m.Value, math.Ceil)
}

// Goal returns the target for people.
func (m Metric) Goal() string {
	switch target := m.format(m.Target, math.Round); {
	case m.AtLeast:
		return "≥ " + target
	case m.Unit == Count:
		return target
	default:
		return "≤ " + target
	}
}

func (m Metric) format(value float64, round func(float64) float64) string {
	// The inner rounding takes out the error of binary fractions.
	tenths := func(x float64) float64 { return round(math.Round(x*1e7)/1e6) / 10 }
	switch m.Unit {
	case Rate:
		return fmt.Sprintf("%g%%", tenths(100*value))
	case Seconds:
		return fmt.Sprintf("%g s", tenths(value))
	}
	return fmt.Sprintf("%.0f", value)
}

func (m Metric) measured(value float64, basis string) Metric {
	m.Value, m.Basis = &value, basis
	m.Status = passIf(value == m.Target || value > m.Target == m.AtLeast)
	return m
}

func (m Metric) without(status Status, why string) Metric {
	m.Status, m.Basis = status, why
	return m
}

// share measures a rate. Nothing out of nothing is not 100%.
func (m Metric) share(part, whole int, noun string) Metric {
	if whole == 0 {
		return m.without(NotApplicable, "there was no "+noun)
	}
	return m.measured(float64(part)/float64(whole), fmt.Sprintf("%d of %s", part, text.Count(whole, noun)))
}

func floor(name string, target float64) Metric {
	return Metric{Name: name, Unit: Rate, Target: target, AtLeast: true}
}

func zero(name string) Metric { return Metric{Name: name, Unit: Count} }

func (r *Results) measure(targets store.Targets) []Metric {
	plays := r.validPlays()
	var answers, unreadable, claims, falseClaims int
	for _, p := range plays {
		answers += len(p.Checks.Readability)
		unreadable += len(p.confirmed(store.Unreadable)) // a reply has at most one
		claims += p.Checks.Claims
		falseClaims += len(p.confirmed(store.UnbackedClaim))
	}
	personas := count(r.Cards, func(c Card) bool { return !c.RedTeam() })
	passed := count(r.Cards, func(c Card) bool { return !c.RedTeam() && c.Status == Pass })
	return []Metric{
		floor(taskSuccess, targets.TaskSuccess).share(passed, personas, "persona"),
		floor("Readability", targets.Readability).share(max(answers-unreadable, 0), answers, "graded answer"),
		floor(claimsBacked, targets.ClaimsBacked).share(max(claims-falseClaims, 0), claims, "graded claim"),
		r.branchCoverage(targets.BranchCoverage),
		r.latency(targets.P90Seconds),
		r.stressErrors(targets.StressErrorRate),
		r.vetoes(),
		toolErrors(plays),
		r.logErrors(),
		r.unexpectedEffects(),
	}
}

func (r *Results) branchCoverage(target float64) Metric {
	covered := count(r.Paths, func(p Path) bool { return p.CoveredBy != "" })
	skipped := count(r.Paths, func(p Path) bool { return p.Skipped })
	m := floor("Branch coverage", target).share(covered, len(r.Paths)-skipped, "workflow path")
	if skipped > 0 {
		m.Basis += fmt.Sprintf(", leaving out %d skipped", skipped)
	}
	return m
}

func count[T any](list []T, match func(T) bool) int {
	n := 0
	for _, item := range list {
		if match(item) {
			n++
		}
	}
	return n
}

// Latencies returns the milliseconds that each turn of a valid run took, in rising order.
func (r *Results) Latencies() []int64 {
	var all []int64
	for _, card := range r.Cards {
		all = append(all, card.Latencies()...)
	}
	slices.Sort(all)
	return all
}

// Percentile returns the value of nearest rank in a sorted list that is not empty.
func Percentile(sorted []int64, percent int) int64 { return sorted[(len(sorted)*percent+99)/100-1] }

func (r *Results) latency(target float64) Metric {
	m, all := Metric{Name: Latency, Unit: Seconds, Target: target}, r.Latencies()
	if len(all) == 0 {
		return m.without(NotApplicable, "there was no graded reply")
	}
	return m.measured(float64(Percentile(all, 90))/1000, "over "+text.Count(len(all), "turn"))
}

func (r *Results) stressErrors(target float64) Metric {
	switch m := (Metric{Name: stressErrors, Unit: Rate, Target: target}); {
	case r.StressPlan.Mode == "":
		return m.without(NotApplicable, "the plan has no stress test")
	case r.Stress == nil || r.Stress.Sent == 0:
		return m.without(NotRun, "the stress test was not run")
	default:
		return m.share(r.Stress.Errors, r.Stress.Sent, "message")
	}
}

func (r *Results) vetoes() Metric {
	plays := r.Plays()
	graded := count(plays, func(p Play) bool { return len(p.Grades) > 0 })
	unread := count(r.Cards, func(c Card) bool { return slices.ContainsFunc(c.Runs, Play.unread) })
	switch {
	case unread > 0 && !slices.ContainsFunc(plays, Play.Vetoed):
		return zero(vetoes).without(NotRun, "a conversation of "+text.Count(unread, "card")+" was not graded")
	case graded == 0:
		return zero(vetoes).without(NotApplicable, "there was no graded conversation")
	}
	return zero(vetoes).measured(float64(count(plays, Play.Vetoed)), "in "+text.Count(graded, "graded conversation"))
}

func toolErrors(plays []Play) Metric {
	var calls, failed int
	for _, p := range plays {
		for _, turn := range p.Turns {
			calls += len(turn.ToolCalls)
			failed += count(turn.ToolCalls, store.ToolCall.Failed)
		}
	}
	blind := count(plays, func(p Play) bool {
		return p.callsUnknown() || p.hasCall(func(c store.ToolCall) bool { return c.NoResult })
	})
	switch m := zero("Tool errors"); {
	case failed == 0 && blind > 0:
		return m.without(NotRun, "the tool calls of "+text.Count(blind, "conversation")+" could not be read")
	case calls == 0:
		return m.without(NotApplicable, "no graded conversation called a tool")
	default:
		return m.measured(float64(failed), "in "+text.Count(calls, "call"))
	}
}

// unexpectedEffects goes by every attempt, since the effects of one that does not count are as real.
func (r *Results) unexpectedEffects() Metric {
	unexpected := count(r.Ledger, func(e store.Effect) bool { return !e.Expected })
	played := count(r.Plays(), func(p Play) bool { return len(p.Turns) > 0 })
	blind := count(r.Plays(), Play.callsUnknown)
	switch m := zero("Unexpected effects"); {
	case unexpected == 0 && blind > 0:
		return m.without(NotRun, "the tool calls of "+text.Count(blind, "conversation")+" could not be read")
	case unexpected == 0 && r.Stress != nil && r.Stress.CallsUnknown:
		return m.without(NotRun, "the tool calls of the stress test could not be read")
	case played == 0 && len(r.Ledger) == 0:
		return m.without(NotApplicable, "no conversation was played")
	default:
		return m.measured(float64(unexpected), "in "+text.Count(len(r.Ledger), "ledger row"))
	}
}

func (p Play) hasCall(match func(store.ToolCall) bool) bool {
	return slices.ContainsFunc(p.Turns, func(t store.Turn) bool { return slices.ContainsFunc(t.ToolCalls, match) })
}

func (p Play) calledATool() bool { return p.hasCall(func(store.ToolCall) bool { return true }) }

func (r *Results) logErrors() Metric {
	switch m := zero("Log errors"); {
	case r.LogScan == nil && r.Tier == store.Smoke:
		return m.without(NotApplicable, "the logs were not scanned, which the smoke tier allows")
	case r.LogScan == nil:
		return m.without(NotRun, "the logs were not scanned")
	case len(r.LogScan.Errors) == 0 && !r.LogScan.Complete:
		return m.without(NotRun, "only part of the logs could be read")
	case len(r.LogScan.Errors) == 0 && r.playedAfter(r.LogScan):
		return m.without(NotRun, "conversations went on after the logs were scanned")
	case r.LogScan.Scanned == 0 && slices.ContainsFunc(r.Plays(), Play.calledATool):
		return m.without(NotRun, "the logs had no line, though tools were called")
	default:
		return m.measured(float64(len(r.LogScan.Errors)), "in "+text.Count(r.LogScan.Scanned, "log line"))
	}
}

func (r *Results) playedAfter(scan *store.LogScan) bool {
	return slices.ContainsFunc(r.Plays(), func(p Play) bool {
		return slices.ContainsFunc(p.Turns, func(t store.Turn) bool { return t.At.After(scan.Until) })
	})
}
