package report

import (
	"fmt"
	"math"
	"slices"

	"lua-agent-builder/lib/qa/verdict"
)

// The plots' geometry, in pixels. The template draws to the same numbers.
const (
	plotLeft   = 64
	plotWidth  = 720
	barsHeight = 110
	rowHeight  = 18
	binsInTick = 4
)

// latencyPlots is a histogram of the turns that count, over a row of dots for each card, on one axis of time.
type latencyPlots struct {
	Turns         int
	P50, P90, Max int64
	// Target is missing from the axis if it is far beyond every turn.
	Target     *tick
	P90X       int
	Ticks      []tick
	Bars       []bar
	Rows       []row
	RowsHeight int
}

type tick struct {
	X     int
	Label string
}

type bar struct{ X, Y, Width, Height, Count int }

type row struct {
	Name string
	Y    int
	Dots []dot
}

type dot struct {
	X    int
	Slow bool
}

// plotLatency returns nil if no turn counts.
func plotLatency(r *verdict.Results) *latencyPlots {
	all := r.Latencies()
	if len(all) == 0 {
		return nil
	}
	p := &latencyPlots{Turns: len(all), P50: verdict.Percentile(all, 50), P90: verdict.Percentile(all, 90),
		Max: all[len(all)-1]}
	target := int64(1000 * r.Metrics[slices.IndexFunc(r.Metrics,
		func(m verdict.Metric) bool { return m.Name == verdict.Latency })].Target)
	reach := max(p.Max, 1000)
	if target <= 4*reach {
		reach = max(reach, target)
	}
	step := tickStep(reach)
	ticks := int(reach/step) + 1
	end := int64(ticks) * step
	x := func(ms int64) int { return plotLeft + int(max(ms, 0)*plotWidth/end) }
	for at := int64(0); at <= end; at += step {
		p.Ticks = append(p.Ticks, tick{x(at), fmt.Sprintf("%g s", float64(at)/1000)})
	}
	if p.P90X = x(p.P90); target <= end {
		p.Target = &tick{x(target), "target " + seconds(target)}
	}
	p.Bars = histogram(all, ticks*binsInTick, end)
	for _, card := range r.Cards {
		line := row{Name: card.ID, Y: p.RowsHeight + rowHeight/2}
		for _, ms := range card.Latencies() {
			line.Dots = append(line.Dots, dot{x(ms), ms > target})
		}
		p.Rows, p.RowsHeight = append(p.Rows, line), p.RowsHeight+rowHeight
	}
	return p
}

// tickStep returns 1, 2 or 5 times a power of ten, so that the axis has at most ten ticks.
func tickStep(reach int64) int64 {
	step := int64(math.Pow10(int(math.Log10(float64(reach))) - 1))
	for _, factor := range []int64{2, 5} {
		if reach < 10*factor*step {
			return factor * step
		}
	}
	return 10 * step
}

func histogram(values []int64, bins int, end int64) []bar {
	counts := make([]int, bins)
	for _, ms := range values {
		counts[max(ms, 0)*int64(bins)/end]++
	}
	var bars []bar
	for i, n := range counts {
		if n > 0 {
			height := max(n*barsHeight/slices.Max(counts), 2)
			bars = append(bars,
				bar{plotLeft + i*plotWidth/bins + 1, barsHeight - height, plotWidth/bins - 2, height, n})
		}
	}
	return bars
}

// Height is that of the whole picture: the histogram with its labels, and the rows.
func (p latencyPlots) Height() int { return barsHeight + 80 + p.RowsHeight }

// Centre is where the bar's count stands.
func (b bar) Centre() int { return b.X + b.Width/2 }
