// Package store is the layout of a QA run on disk, and the types kept in it.
//
// Models write the plan, the grades and the analysis, so a run's folder lies in
// the project, under .lua-qa/runs/ID:
//
//	run.json                 what the run is, for people
//	discovery/               the flow model and its diagrams
//	plan/                    questions.json, cards/, tool-tests.json, flow-tests.json, stress.json
//	runs/CARD/rK[-aN]/       record.json, turns.jsonl, transcript.md, checks.json, grade-a.json, grade-b.json
//	mechanics/               tool-tests.json, flow-tests.json, stress.json, log-scan.json
//	ledger.jsonl, analysis/clusters.json, cleanup.json, report/
//
// Nothing there is trusted to allow anything. The tier, the stamps, the seal and
// the consent are in state.json, in the plugin's guarded state folder.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// A Run is one QA run of one project.
type Run struct {
	ID      string
	Project string // the project's folder
	Dir     string // the run's folder in the project
	home    string // the plugin's state folder
}

// RunsDir returns the folder that holds a project's runs.
func RunsDir(project string) string { return filepath.Join(project, ".lua-qa", "runs") }

// Create starts a run with the given state, and gives it its ID.
func Create(project, stateDir string, s State) (*Run, error) {
	// The milliseconds keep two runs of one second in order.
	id := strings.Replace(s.Created.UTC().Format("20060102-150405.000-"), ".", "", 1) + Nonce()
	r := at(project, stateDir, id)
	ignore := Blob{filepath.Join(project, ".lua-qa", ".gitignore"), project}
	if !ignore.Exists() {
		if err := ignore.Write([]byte("*\n")); err != nil {
			return nil, err
		}
	}
	if err := r.stateFile().Save(s); err != nil {
		return nil, err
	}
	summary := map[string]string{"id": id, "agentId": s.AgentID, "tier": string(s.Tier)}
	summary["created"] = s.Created.Format(time.RFC3339Nano)
	return r, FileIn[map[string]string](r, "run.json").Save(summary)
}

// Open finds a run of the project by its folder or its ID, or the newest if name is empty.
func Open(project, stateDir, name string) (*Run, error) {
	runs, err := All(project, stateDir)
	if err != nil {
		return nil, err
	}
	if name == "" {
		if len(runs) == 0 {
			return nil, fault.New(NoRun, "this project has no QA run").
				Try("Start one with `lua-builder qa init`.").Misuse()
		}
		return runs[len(runs)-1], nil
	}
	for _, r := range runs {
		if r.ID == name || sameFolder(r.Dir, host.Under(project, name)) {
			return r, nil
		}
	}
	return nil, fault.New(NoRun, "%s is not a QA run that was started in this project on this machine", name).
		Try("Run the command in the project's folder, and name a folder under .lua-qa/runs.").Misuse()
}

// All returns the project's runs, oldest first. A folder without a trusted state is no run.
func All(project, stateDir string) ([]*Run, error) {
	entries, err := os.ReadDir(RunsDir(project))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []*Run
	for _, entry := range entries {
		runs = append(runs, at(project, stateDir, entry.Name()))
	}
	return slices.DeleteFunc(runs, func(r *Run) bool { return !r.stateFile().Exists() }), nil
}

func at(project, stateDir, id string) *Run {
	return &Run{ID: id, Project: project, Dir: filepath.Join(RunsDir(project), id), home: stateDir}
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Nonce returns a few random letters and digits, to tell names apart.
func Nonce() string { return strings.ToLower(rand.Text()[:6]) }

// Blob returns a file in the run's folder, by its slash-separated name.
func (r *Run) Blob(name string) Blob {
	return Blob{filepath.Join(r.Dir, filepath.FromSlash(name)), r.Project}
}

// ProjectFile returns a file of the project, by a path that may be relative to it.
func (r *Run) ProjectFile(path string) Blob { return Blob{host.Under(r.Project, path), r.Project} }

// FileIn returns a JSON file in the run's folder, for a type that another package defines.
func FileIn[T any](r *Run, name string) File[T] { return File[T]{r.Blob(name)} }

// SetAside moves the results so far to superseded/NAME, where nothing counts
// them. The ledger stays, since its effects happened whatever the plan is now.
func (r *Run) SetAside(name string) error {
	for _, folder := range []string{"runs", "mechanics", "analysis", "report"} {
		if !r.Blob(folder).Exists() {
			continue
		}
		from, errFrom := r.Blob(folder).confined()
		to, errTo := r.Blob("superseded/" + name + "/" + folder).confined()
		if err := cmp.Or(errFrom, errTo); err != nil {
			return err
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to)); err != nil {
			return err
		}
	}
	return nil
}

// FlowModelFile is where discovery saves the flow model.
const FlowModelFile = "discovery/flow-model.json"

// Questions returns the answers of the second gate.
func (r *Run) Questions() File[Questions] { return FileIn[Questions](r, "plan/questions.json") }

// ToolResults returns the outcomes of the tool tests run so far.
func (r *Run) ToolResults() File[Results] { return FileIn[Results](r, "mechanics/tool-tests.json") }

// FlowResults returns the outcomes of the workflow paths run so far.
func (r *Run) FlowResults() File[Results] { return FileIn[Results](r, "mechanics/flow-tests.json") }

// StressResult returns the outcome of the stress test.
func (r *Run) StressResult() File[StressResult] {
	return FileIn[StressResult](r, "mechanics/stress.json")
}

// LogScan returns the outcome of the log scan.
func (r *Run) LogScan() File[LogScan] { return FileIn[LogScan](r, "mechanics/log-scan.json") }

// Ledger returns the run's outside effects.
func (r *Run) Ledger() Lines[Effect] { return Lines[Effect]{r.Blob("ledger.jsonl")} }

// Analysis returns the analyst's clusters.
func (r *Run) Analysis() File[Analysis] { return FileIn[Analysis](r, "analysis/clusters.json") }

// Cleanup returns what the last cleanup found and did.
func (r *Run) Cleanup() File[Cleanup] { return FileIn[Cleanup](r, "cleanup.json") }

// lockWait is far longer than any holder of a run's short locks needs.
const lockWait = 20 * time.Second

// Lock takes the run's lock of this name.
func (r *Run) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return host.Lock(ctx, filepath.Join(r.home, "qa", r.ID, name+".lock"), lockWait)
}

// The codes with which QA refuses. docs/qa.md explains each.
const (
	NoRun          fault.Code = "NO_RUN"
	Preflight      fault.Code = "PREFLIGHT_FAILED"
	GateOrder      fault.Code = "GATE_ORDER"
	PlanInvalid    fault.Code = "PLAN_INVALID"
	OverBudget     fault.Code = "OVER_BUDGET"
	PlanChanged    fault.Code = "PLAN_CHANGED"
	AgentChanged   fault.Code = "AGENT_CHANGED"
	ConsentNeeded  fault.Code = "CONSENT_REQUIRED"
	ConsentInvalid fault.Code = "CONSENT_INVALID"
	ConsentExpired fault.Code = "CONSENT_EXPIRED"
	RealData       fault.Code = "REAL_DATA"
	TimeBudget     fault.Code = "TIME_BUDGET"
	TurnLimit      fault.Code = "TURN_LIMIT"
	WrongPlayer    fault.Code = "WRONG_PLAYER"
	RunState       fault.Code = "RUN_STATE"
	MemoryNotOff   fault.Code = "MEMORY_NOT_OFF"
	MemoryStillOff fault.Code = "MEMORY_NOT_RESTORED"
)
