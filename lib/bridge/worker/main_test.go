package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/bridge"
)

// TestMain makes the test's executable a worker, as lua-mcp is.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == bridge.WorkerArgument {
		fmt.Fprintln(os.Stderr, Serve(os.Stdin, os.Stdout))
		os.Exit(1)
	}
	m.Run()
}

type runner struct{ bridge.Runner }

// newRunner returns a runner for a project with some files, inside an empty home folder.
func newRunner(t *testing.T, files map[string]string) runner {
	t.Helper()
	home := t.TempDir()
	self, err := os.Executable()
	must(t, err)
	r := runner{bridge.Runner{
		Worker:  self,
		Environ: []string{"HOME=" + home, "TZ=UTC"},
		Dir:     filepath.Join(home, "project"),
		Tools: func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
			return nil, errors.New("no tools")
		},
	}}
	if err := os.Mkdir(r.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// longTimeout is a timeout that no load on the machine can reach.
const longTimeout = 300_000

func (r runner) code(t *testing.T, code string) bridge.Report {
	return r.Run(t.Context(), bridge.Client{Kind: bridge.Terminal}, bridge.Request{Code: code, TimeoutMS: longTimeout})
}

// printed returns what code prints, and fails the test if the code does.
func (r runner) printed(t *testing.T, code string) string {
	t.Helper()
	outcome := r.code(t, code)
	if outcome.Status != bridge.Succeeded {
		t.Fatalf("%.2000s\nfailed: %s", code, outcome.Error.Text)
	}
	return outcome.Printed.Text
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readCases[Case any](t *testing.T, name string) (cases []Case) {
	t.Helper()
	for line := range strings.Lines(readFile(t, filepath.Join("testdata", name))) {
		var c Case
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
