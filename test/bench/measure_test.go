package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A subject is something to time.
type subject struct {
	name string
	// once does the work one time, and returns how long it took.
	once func() (time.Duration, error)
}

// A timing is a subject's median.
type timing struct {
	name   string
	median time.Duration
}

// measure times the subjects in shuffled rounds, after one round of warming up, and
// returns their medians in the same order.
func measure(tb testing.TB, rounds int, subjects ...subject) []timing {
	tb.Helper()
	samples := make([][]time.Duration, len(subjects))
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds + 1 {
		// In a fixed order, each would always find the caches as the same other one left them.
		for _, i := range random.Perm(len(subjects)) {
			took, err := subjects[i].once()
			if err != nil {
				tb.Fatalf("%s: %v", subjects[i].name, err)
			}
			samples[i] = append(samples[i], took)
		}
	}
	timings := make([]timing, len(subjects))
	for i, s := range subjects {
		timings[i] = timing{s.name, slices.Sorted(slices.Values(samples[i][1:]))[rounds/2]}
	}
	return timings
}

// A process is a whole program run, from its start to its exit.
type process struct {
	argv  []string
	stdin string
	// dir is an empty folder by default.
	dir string
	// env is added to PATH and an empty HOME, and may replace them.
	env []string
	// status and want are the exit status and a part of the output that show
	// that the work was really done.
	status int
	want   string
	// cpu counts the processor time of the process and its children, instead of the time that passes.
	cpu bool
}

// named makes the process a subject. Its streams are files, so that no copying
// in this process is timed with it.
func (p process) named(tb testing.TB, name string) subject {
	tb.Helper()
	home, streams := tb.TempDir(), tb.TempDir()
	input, output := filepath.Join(streams, "in"), filepath.Join(streams, "out")
	if err := os.WriteFile(input, []byte(p.stdin), 0o600); err != nil {
		tb.Fatal(err)
	}
	env := append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, p.env...)
	return subject{name, func() (time.Duration, error) {
		cmd := exec.Command(p.argv[0], p.argv[1:]...)
		cmd.Dir, cmd.Env = cmp.Or(p.dir, home), env
		took, err := timeRun(cmd, input, output)
		if cmd.ProcessState == nil {
			return 0, err
		}
		if p.cpu {
			took = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		printed, err := os.ReadFile(output)
		if status := cmd.ProcessState.ExitCode(); status != p.status || !strings.Contains(string(printed), p.want) {
			return 0, fmt.Errorf("want status %d and %q, got status %d and %.2000q", p.status, p.want, status, printed)
		}
		return took, err
	}}
}

func timeRun(cmd *exec.Cmd, input, output string) (time.Duration, error) {
	in, err := os.Open(input)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	out, err := os.Create(output)
	if err != nil {
		return 0, err
	}
	defer out.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, out
	start := time.Now()
	err = cmd.Run()
	return time.Since(start), err
}

// inRepo returns the absolute path of a file that `make bench` provides, such
// as "libexec/lua-builder".
func inRepo(tb testing.TB, name string) string {
	tb.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err != nil {
		tb.Fatalf("%v; run the benchmarks with `make bench`", err)
	}
	return path
}

// onPath returns a system program. If it is missing, the table says so and the
// rest of the group is skipped.
func onPath(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		results.skipped = append(results.skipped, fmt.Sprintf("%s: skipped, since %s is not installed", groupOf(tb), name))
		tb.SkipNow()
	}
	return path
}

func TestMeasureInterleavesAndTakesMedians(t *testing.T) {
	var order string
	scripted := func(name string, times ...time.Duration) subject {
		return subject{name, func() (time.Duration, error) {
			order += name
			took := times[0]
			times = times[1:]
			return took, nil
		}}
	}
	got := measure(t, 3, scripted("a", 0, 9, 1, 5), scripted("b", 99, 2, 70, 3))
	isMixed := strings.Contains(order, "aa") || strings.Contains(order, "bb")
	isInRounds := strings.NewReplacer("ab", "", "ba", "").Replace(order) == ""
	if want := []timing{{"a", 5}, {"b", 3}}; !slices.Equal(got, want) || !isMixed || !isInRounds {
		t.Errorf("got %v in the order %s, want %v in rounds of varying order", got, order, want)
	}
}
