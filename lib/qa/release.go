package qa

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/text"
)

// This is what a release asks of QA: what was tested, and whether it was this code.

// A CodeMatch says whether a result is for the sources as they are now.
type CodeMatch string

// The matches.
const (
	SameCode    CodeMatch = "same"
	OtherCode   CodeMatch = "other"
	UnknownCode CodeMatch = "unknown"
)

// Tested is the verdict of a run.
type Tested struct {
	Run     string    `json:"run"`
	Verdict string    `json:"verdict"`
	Passed  bool      `json:"passed"`
	At      time.Time `json:"at"`
	Code    CodeMatch `json:"code"`
}

// Newest returns the verdict of the newest run that has an approved plan, or nil if there is none.
func (c Caller) Newest() (*Tested, error) {
	runs, err := store.All(c.root(), c.Env.StateDir())
	for _, run := range slices.Backward(runs) {
		state, err := run.State()
		if err != nil {
			return nil, err
		}
		at, approved := state.Approved()
		if !approved {
			continue
		}
		t := &Tested{Run: run.ID, At: at, Code: UnknownCode}
		if results, err := verdict.AggregateWith(run, nil); err != nil {
			t.Verdict = "No verdict: " + fault.Of(err).Message
		} else {
			t.Verdict, t.Passed = results.Verdict, results.Status == verdict.Pass
		}
		switch code, _ := project.Fingerprint(run.Project); {
		case code == "" || len(state.Code) == 0 || slices.Contains(state.Code, ""):
		case !slices.Equal(state.Code, []string{code}):
			t.Code = OtherCode
		case state.Environment.Place == store.Sandbox: // elsewhere, what was deployed or staged answered
			t.Code = SameCode
		}
		return t, nil
	}
	return nil, err
}

// A suiteRecord holds how each entry of a suite last came out, by its title.
type suiteRecord struct {
	Entries map[string]recorded `json:"entries"`
}

type recorded struct {
	Status verdict.Status `json:"status"`
	// Definition is the entry's fingerprint. Code is that of the sources, or "" if other code may have answered.
	Definition string `json:"definition"`
	Code       string `json:"code"`
}

func (c Caller) suiteRecord(name string) host.Stored[suiteRecord] {
	path, _ := host.Resolve(host.Under(c.Dir, name)) // the suite has been read
	file := fmt.Sprintf("suite-%.8x.json", sha256.Sum256([]byte(path)))
	return host.Stored[suiteRecord]{Path: filepath.Join(c.Env.StateDir(), "qa", file), Version: 1}
}

// recordSuite notes the results.
func (c Caller) recordSuite(ctx context.Context, results suite.Results, ran suite.Suite) error {
	return c.suiteRecord(results.Suite).Update(context.WithoutCancel(ctx), func(record *suiteRecord) {
		if record.Entries == nil {
			record.Entries = map[string]recorded{}
		}
		for i, e := range ran.Entries() {
			entry := recorded{results.Entries[i].Status, e.Fingerprint, results.Code}
			if e.Kind == verdict.ConversationEntry && results.Environment != store.Sandbox {
				entry.Code = ""
			}
			record.Entries[e.Title()] = entry
		}
	})
}

// SuiteBlocker returns why a suite does not stand as passed on this code, or "" if it does.
// Each entry must have passed as it is now written. They need not have run together.
func (c Caller) SuiteBlocker(name string) (why string, err error) {
	s, err := c.readSuite(name)
	if err != nil {
		return "", err
	}
	record, errRecord := c.suiteRecord(name).Load()
	code, errCode := project.Fingerprint(c.root())
	if errors.Is(errRecord, fs.ErrNotExist) {
		return "it has not been run on this machine", nil
	} else if err := cmp.Or(errRecord, errCode); err != nil {
		return "", err
	}
	why = "every entry is skipped"
	for _, e := range s.Entries() {
		switch last, title := record.Entries[e.Title()], fmt.Sprintf("the %s %q", e.Kind, text.Line(e.Name)); {
		case e.Status == verdict.Skipped:
		case last.Definition != e.Fingerprint || last.Status == verdict.Skipped:
			return title + " has not been run as it is now written", nil
		case last.Status != verdict.Pass:
			return title + " did not pass when it was last run", nil
		case last.Code != code:
			return title + " last passed on other code", nil
		default:
			why = ""
		}
	}
	return why, nil
}
