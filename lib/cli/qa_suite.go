package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/consent"
	"lua-agent-builder/lib/qa/fakedata"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/printable"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
)

func init() { qaCommands = append(qaCommands, newQASuiteCommand) }

type suiteOptions struct{ environment, junit, consent string }

func newQASuiteCommand(a *App) *cobra.Command {
	var o suiteOptions
	cmd := &cobra.Command{
		Use:   "run SUITE [-e sandbox|production] [--junit FILE]",
		Short: "Replay a saved suite of conversations, tool calls and workflow paths",
		Long: "Replay a saved suite, with no model and no gates. Sandbox chats upload neither your\n" +
			"environment nor .env. Tools run on this machine, and their calls to other systems are real.\n\n" +
			"The exit status is 0 if every entry passes, 1 if any fails or cannot be run, and 2 for a\n" +
			"mistake in the suite. The smallest suite is:\n\n" +
			"  version: 1\n  conversations:\n    - name: greets\n      turns:\n        - {say: hi, expect: {contains: Hello}}\n" +
			"  tools:\n    - {name: say_hello, input: {name: Ada}, expect: {contains: Hello Ada}}",
		Example: "  lua-builder qa run qa/regressions.yaml\n  lua-builder qa run qa/regressions.yaml --junit reports/qa.xml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.runSuite(cmd.Context(), args[0], o) },
	}
	cmd.Flags().StringVarP(&o.environment, "env", "e", string(store.Sandbox), "where conversations run: sandbox or production")
	cmd.Flags().StringVar(&o.junit, "junit", "", "also write the results to this `file` in the project, as JUnit XML")
	cmd.Flags().StringVar(&o.consent, consent.Production.Flag, "", "for production, the `sentence` \""+consent.Production.Sentence+"\"")
	return cmd
}

func (a *App) runSuite(ctx context.Context, name string, o suiteOptions) error {
	place := store.Place(strings.ToLower(o.environment))
	if place != store.Sandbox && place != store.Production {
		return fault.New(fault.Usage, "-e is %q, and must be sandbox or production", o.environment)
	}
	s, err := a.readSuite(name)
	if err != nil {
		return err
	}
	if place == store.Production {
		if err := consent.Production.Check(o.consent, a.Environ.Headless()); err != nil {
			return err
		}
	}
	p, err := project.FindLinked(a.Dir)
	if err != nil {
		return err
	}
	junit, err := a.junitPath(p.Dir, o.junit)
	if err != nil {
		return err
	}
	agent, err := probe.New(a.Environ, p.Dir, a.Environ.StateDir())
	if err != nil {
		return err
	}
	if found := fakedata.Scan(store.Allowed{}, s.Inputs()...).Real; len(found) > 0 {
		a.progress("Warning: the agent may really write to or fetch " + printable.Line(agent.Redact(strings.Join(found, ", "))))
	}
	a.progress(fmt.Sprintf("Replaying %s in %s.", name, place))
	live := a.Stdout
	if a.json {
		live = a.Stderr
	}
	results := suite.Replay(ctx, name, s, agent, place, func(o suite.Outcome) { printOutcome(live, name, o) })
	if junit != "" {
		if err := writeOutput(junit, results.JUnit()); err != nil {
			return err
		}
	}
	return showQA(a, results.Passed(), results, func(w io.Writer) {
		fmt.Fprintf(w, "\n%d passed, %d failed, %d not run\n", results.Count(verdict.Pass), results.Count(verdict.Fail), results.Count(verdict.NotRun))
	})
}

func (a *App) readSuite(name string) (suite.Suite, error) {
	if kind := secret.KindOf(name, a.Dir, a.Environ); kind != secret.None {
		return suite.Suite{}, fault.New(fault.Usage, "%s is %s, and is not read", name, kind).Try("Name a suite's YAML file.")
	}
	var s suite.Suite
	file, err := os.Open(a.inDir(name))
	if err == nil {
		defer file.Close()
		s, err = suite.Parse(name, file)
	}
	if err != nil {
		return s, fault.New(fault.Usage, "the suite cannot be run\n%s", redact.New(a.Environ, a.Dir).Text(err.Error()))
	}
	return s, nil
}

// junitPath is checked before anything runs. It is empty if no file is asked for.
func (a *App) junitPath(root, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	path, err := a.outputPath(root, name)
	if info, missing := os.Stat(path); missing == nil && (info.IsDir() || info.Size() > 0 && !hasExtension(path, ".xml")) {
		return "", fault.New(fault.Usage, "--junit would replace %s, which is not an XML file", name).Try("Name a file that ends in .xml.")
	}
	return path, err
}

func printOutcome(w io.Writer, file string, o suite.Outcome) {
	word := map[verdict.Status]string{verdict.Pass: "PASS", verdict.Fail: "FAIL", verdict.NotRun: "ERROR"}[o.Status]
	fmt.Fprintf(w, "%-5s %s %s (%.1f s)\n", word, o.Kind, printable.Line(o.Name), float64(o.DurationMS)/1000)
	lines := o.Warnings()
	if o.Status != verdict.Pass {
		lines = slices.Concat([]string{fmt.Sprintf("%s:%d: %s", file, o.Line, o.Detail)}, o.Evidence(), lines)
	} else if o.Detail != "" {
		lines = append(lines, o.Detail)
	}
	for _, line := range lines {
		fmt.Fprintf(w, "      %s\n", printable.Line(line))
	}
}

// inDir resolves a name from the command line.
func (a *App) inDir(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.Dir, name)
}

// outputPath resolves the name of a file to write, which must be in the project at root.
func (a *App) outputPath(root, name string) (string, error) {
	path, err := project.Writable(root, a.inDir(name))
	if err != nil {
		return "", fault.New(fault.Usage, "%v", err)
	}
	return path, nil
}

// writeOutput writes a file that is meant to be shared, such as with a CI server or a repository.
func writeOutput(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
