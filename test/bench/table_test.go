package bench

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A target bounds the ratio of a figure to its baseline.
type target struct {
	times float64
	// faster turns the ratio round: the baseline's time over the figure's.
	faster bool
}

// atMost is met if the figure takes at most so many times the baseline's time.
// Linear cost is atMost the ratio of the inputs' sizes, with some room.
func atMost(times float64) target { return target{times: times} }

// fasterBy is met if the baseline takes at least so many times the figure's time.
func fasterBy(times float64) target { return target{times, true} }

// noTarget is for a figure that is only published.
var noTarget = target{}

type row struct {
	group            string
	figure, baseline timing
	target           target
}

type table struct {
	rows    []row
	skipped []string
}

var results table

// report adds a row to the table.
func report(b *testing.B, figure, baseline timing, t target) {
	b.ReportMetric(0, "ns/op") // the group's own running time means nothing
	results.rows = append(results.rows, row{groupOf(b), figure, baseline, t})
}

func groupOf(tb testing.TB) string { return strings.TrimPrefix(tb.Name(), "Benchmark") }

func TestMain(m *testing.M) {
	m.Run()
	if len(results.rows)+len(results.skipped) > 0 {
		fmt.Printf("\nMedians of interleaved runs on %s/%s with %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
		results.write(os.Stdout)
	}
}

func (t table) write(w io.Writer) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "GROUP\tMEASURED\tTIME\tBASELINE\tTIME\tRATIO\tTARGET")
	for _, r := range t.rows {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", r.group, r.figure.cells(), r.baseline.cells(), r.verdict())
	}
	columns.Flush()
	for _, note := range t.skipped {
		fmt.Fprintln(w, note)
	}
}

func (t timing) cells() string {
	return fmt.Sprintf("%s\t%8.2f ms", t.name, float64(t.median)/float64(time.Millisecond))
}

func (r row) verdict() string {
	ratio := float64(r.figure.median) / float64(r.baseline.median)
	if r.target == noTarget {
		return fmt.Sprintf("%.2fx\t-", ratio)
	}
	format, met := "%.2fx\tat most %gx", ratio <= r.target.times
	if r.target.faster {
		ratio = 1 / ratio
		format, met = "%.1fx faster\tat least %gx", ratio >= r.target.times
	}
	if !met {
		format += ": MISSED"
	}
	return fmt.Sprintf(format, ratio, r.target.times)
}

func TestTableMarksMissedTargets(t *testing.T) {
	quick, slow := timing{"quick", 2 * time.Millisecond}, timing{"slow", 50 * time.Millisecond}
	var got strings.Builder
	table{rows: []row{
		{"G", quick, slow, fasterBy(20)},
		{"G", quick, slow, fasterBy(30)},
		{"G", slow, quick, atMost(25)},
		{"G", slow, quick, atMost(1.5)},
	}}.write(&got)
	want := `GROUP  MEASURED  TIME         BASELINE  TIME         RATIO         TARGET
G      quick         2.00 ms  slow         50.00 ms  25.0x faster  at least 20x
G      quick         2.00 ms  slow         50.00 ms  25.0x faster  at least 30x: MISSED
G      slow         50.00 ms  quick         2.00 ms  25.00x        at most 25x
G      slow         50.00 ms  quick         2.00 ms  25.00x        at most 1.5x: MISSED
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
