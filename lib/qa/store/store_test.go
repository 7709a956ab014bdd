package store

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/fault"
)

func newRun(t *testing.T) *Run {
	t.Helper()
	run, err := Create(t.TempDir(), t.TempDir(), State{Created: time.Now()})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestAFileAsPeopleSaveItLoadsOrNamesTheCause(t *testing.T) {
	file := FileIn[Bar](newRun(t), "bar.json")
	for text, want := range map[string]fault.Code{
		`{"passes":3}`: "",
		"\uFEFF\r\n{\r\n\t\"Passes\": 3,\r\n\t\"version\": 1\r\n}\r\n": "",
		`{"passes":3,"version":2}`:                                     fault.NewerFormat,
		`{"pases":3}`:                                                  fault.BadFile,
		`{"passes":3,}`:                                                fault.BadFile,
		`{"passes":3}{}`:                                               fault.BadFile,
		`[3]`:                                                          fault.BadFile,
		``:                                                             fault.BadFile,
	} {
		if err := file.Write([]byte(text)); err != nil {
			t.Fatal(err)
		}
		if got, err := file.Load(); fault.CodeOf(err) != want || err == nil && got != (Bar{Passes: 3}) {
			t.Errorf("%q gave %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestParallelUpdatesAreAllKept(t *testing.T) {
	const writers = 16
	run := newRun(t)
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := run.Update(t.Context(), func(s *State) error { s.Bar.Runs++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if s, err := run.State(); err != nil || s.Bar.Runs != writers {
		t.Errorf("%d of %d updates were kept: %v", s.Bar.Runs, writers, err)
	}
}

func TestSavingAPlanReplacesAllOfTheLast(t *testing.T) {
	run, want := newRun(t), Plan{Cards: []Card{{ID: "icp-02"}}, Stress: Stress{Mode: Burst}}
	for _, p := range []Plan{{Cards: []Card{{ID: "icp-01"}}, ToolTests: []ToolTest{{ID: "old"}}}, want} {
		if err := run.SavePlan(p); err != nil {
			t.Fatal(err)
		}
	}
	files, errFiles := run.PlanFiles()
	got, err := files.Plan()
	err = errors.Join(errFiles, err)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
