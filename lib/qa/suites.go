package qa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/report"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/text"
)

// A Replay says how to run a suite.
type Replay struct {
	// File is the suite, and Place where its conversations run.
	File, Place string
	// JUnit names a file of the project to write the results to, if any.
	JUnit       string
	ConsentText string
	// Only and Failed pick a part of the suite: by a part of the label, and what did not pass last time.
	Only   []string
	Failed bool
	// Done is told of each entry as it ends.
	Done func(lines []string)
}

// RunSuite replays a suite. Whatever can be refused is refused before anything runs.
func (c Caller) RunSuite(ctx context.Context, o Replay) (results suite.Results, err error) {
	junit, errJUnit := c.junitPath(o.JUnit)
	if errJUnit == nil {
		errJUnit = removeOldJUnit(junit)
	}
	place := store.Place(strings.ToLower(o.Place))
	if place != store.Sandbox && place != store.Production {
		return results, fault.New(fault.Usage, "-e is %q, and must be sandbox or production", o.Place)
	}
	s, err := c.readSuite(o.File)
	whole := len(s.Entries())
	if err == nil {
		s, err = c.pick(s, o)
	}
	if err == nil && place == store.Production {
		err = ProductionConsent.check(o.ConsentText, c.Env.Headless())
	}
	if err != nil {
		return results, err
	}
	p, errProject := project.FindLinked(c.Dir)
	if err := cmp.Or(errProject, errJUnit); err != nil {
		return results, err
	}
	agent := probe.New(c.Env, p.Dir, p.AgentID)
	target := suite.Target{Agent: agent, Place: place}
	if s.NeedsModel() {
		if target.Model, target.NoModel = c.compile(ctx, p.Dir); target.NoModel == nil {
			if err := s.CheckNames(o.File, target.Model); err != nil {
				return results, c.suiteMistake(err)
			}
		}
	}
	if found := plan.ScanData(store.Allowed{}, s.Inputs()...).Real; len(found) > 0 {
		c.Progress("Warning: the agent may really write to or fetch " +
			text.Line(agent.Redact(strings.Join(found, ", "))))
	}
	c.Progress(fmt.Sprintf("Replaying %s in %s.", o.File, place))
	before, _ := project.Fingerprint(p.Dir) // without one, the results are not known to be of any code
	results = suite.Replay(ctx, o.File, s, target, func(done suite.Outcome) { o.Done(done.Lines(o.File)) })
	results.LeftOut = whole - len(results.Entries)
	if after, _ := project.Fingerprint(p.Dir); after == before {
		results.Code = before
	}
	if err := c.recordSuite(ctx, results, s); err != nil {
		c.Progress("Warning: neither --failed nor a release will know of this run: " + err.Error())
	}
	if junit != "" {
		err = host.WriteFile(junit, results.JUnit(), host.Shared)
	}
	return results, err
}

func (c Caller) readSuite(name string) (suite.Suite, error) {
	if kind := secret.KindOf(name, c.Dir, c.Env); kind != secret.None {
		return suite.Suite{}, fault.New(fault.Usage, "%s is %s, and is not read", name, kind).
			Try("Name a suite's YAML file.")
	}
	var s suite.Suite
	file, err := os.Open(host.Under(c.Dir, name))
	if err == nil {
		defer file.Close()
		s, err = suite.Parse(name, file)
	}
	if err != nil {
		return s, c.suiteMistake(err)
	}
	return s, nil
}

func (c Caller) suiteMistake(err error) error {
	return fault.New(fault.Usage, "the suite cannot be run\n%s", redact.New(c.Env, c.Dir).Text(err.Error()))
}

// pick returns the part of a suite that is asked for.
func (c Caller) pick(s suite.Suite, o Replay) (suite.Suite, error) {
	for _, part := range o.Only {
		if !slices.ContainsFunc(s.Entries(), func(e verdict.Entry) bool { return holdsAny(e.Name, []string{part}) }) {
			return s, fault.New(fault.Usage, "no entry of %s has %q in its label", o.File, part)
		}
	}
	s = s.Filter(func(e verdict.Entry) bool { return len(o.Only) == 0 || holdsAny(e.Name, o.Only) })
	if !o.Failed {
		return s, nil
	}
	record, err := c.suiteRecord(o.File).Load()
	if errors.Is(err, fs.ErrNotExist) {
		return s, fault.New(fault.Usage, "%s has not been run on this machine, so nothing is known to have failed",
			o.File).
			Try("Leave out --failed.")
	}
	failed := s.Filter(func(e verdict.Entry) bool {
		return e.Status != verdict.Skipped && record.Entries[e.Title()].Status != verdict.Pass
	})
	if len(failed.Entries()) == 0 { // to run nothing would look like a pass
		c.Progress("Nothing failed last time, so all of it runs.")
		return s, err
	}
	return failed, err
}

// junitPath is empty if no file is asked for.
func (c Caller) junitPath(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	path, err := c.outputPath(name)
	if info, missing := os.Stat(path); missing == nil &&
		(info.IsDir() || info.Size() > 0 && !hasExtension(path, ".xml")) {
		return "", fault.New(fault.Usage, "--junit would replace %s, which is not an XML file", name).
			Try("Name a file that ends in .xml.")
	}
	return path, err
}

// removeOldJUnit keeps CI from showing an earlier run's passes for one that is refused or killed.
func removeOldJUnit(path string) error {
	if old, err := os.ReadFile(path); err != nil || !bytes.Contains(old, []byte("<testsuites ")) {
		return nil //nolint:nilerr // there are no results that could mislead
	}
	return os.Remove(path)
}

// SaveSuite writes the run's failures as a new suite, which is qa/RUN.yaml unless it has a name.
func (r *Run) SaveSuite(name string) (saved suite.Saved, err error) {
	name = cmp.Or(name, "qa/"+r.ID+".yaml")
	path, err := r.caller.outputPath(name)
	if err != nil {
		return saved, err
	}
	if _, err := os.Lstat(path); err == nil || !hasExtension(name, ".yaml", ".yml") {
		return saved, fault.New(fault.Usage, "%s exists, or is not named like a suite", name).
			Try("Name a new file that ends in .yaml.")
	}
	results, err := report.Results(r.Run, r.caller.Env)
	if err != nil {
		return saved, err
	}
	if saved, err = suite.Save(results); err != nil {
		return saved, err
	}
	saved.File = path
	saved.Next = "Add what each right reply must hold, and replay them with `lua-builder qa run`. " +
		"Then commit the file: `deploy prepare` stops at one that is not committed."
	return saved, host.WriteFile(path, saved.YAML, host.Shared)
}
