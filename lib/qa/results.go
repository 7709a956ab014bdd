package qa

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/report"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/verdict"
)

// A Report is results.json without the transcripts and the plan.
type Report struct {
	Status       verdict.Status    `json:"status"`
	Verdict      string            `json:"verdict"`
	ReleaseReady bool              `json:"releaseReady"`
	Blockers     []string          `json:"blockers"`
	Caveats      []string          `json:"caveats"`
	Failures     []verdict.Failure `json:"failures"`
	Clusters     []verdict.Cluster `json:"clusters"`
	Files        report.Files      `json:"files"`
}

// OK reports whether the run passed.
func (r Report) OK() bool { return r.Status == verdict.Pass }

// Report applies the pass rules to the run, and writes its report. That ends the run, so it restores memory.
func (r *Run) Report(ctx context.Context) (Report, error) {
	if err := r.RestoreMemory(ctx); err != nil {
		r.caller.Progress(err.Error())
	}
	all, files, err := report.Write(r.Run, r.caller.Env)
	if err != nil {
		return Report{}, err
	}
	return Report{
		all.Status, all.Verdict, all.ReleaseReady, all.Blockers, all.Caveats, all.Failures, all.Clusters, files,
	}, nil
}

// SaveAnalysis saves the analyst's clusters, and returns how many there are.
// An analysis that is refused leaves the one before it in place.
func (r *Run) SaveAnalysis(in Input) (clusters int, err error) {
	analysis, err := decode[store.Analysis](r, in)
	if err != nil {
		return 0, err
	}
	if _, err := verdict.AggregateWith(r.Run, &analysis); err != nil {
		return 0, err
	}
	return len(analysis.Clusters), r.Analysis().Save(analysis)
}

// Compare sorts the entries of two runs by what became of them. Each side is a run, or a file of results.
func (c Caller) Compare(before, after string) (*verdict.Comparison, error) {
	earlier, errEarlier := c.entriesOf(before)
	later, errLater := c.entriesOf(after)
	if err := cmp.Or(errEarlier, errLater); err != nil {
		return nil, err
	}
	return probe.Redacted(c.Env, c.Dir, new(verdict.Compare(earlier, later)))
}

func (c Caller) entriesOf(name string) ([]verdict.Entry, error) {
	path := host.Under(c.Dir, name)
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		run, err := c.Open(name)
		if err != nil {
			return nil, err
		}
		results, err := verdict.Aggregate(run.Run)
		if err != nil {
			return nil, err
		}
		return results.Entries, nil
	}
	data, err := store.Blob{Path: path}.Read()
	if err != nil {
		return nil, err
	}
	var file struct {
		Version int
		Entries []verdict.Entry
	}
	if json.Unmarshal(data, &file) != nil || file.Version != 1 || len(file.Entries) == 0 {
		return nil, fault.New(fault.Usage, "%s holds no results that this release can read", name).
			Try("Name a run, its report/results.json, or the saved output of `lua-builder qa run SUITE --json`.")
	}
	return file.Entries, nil
}
