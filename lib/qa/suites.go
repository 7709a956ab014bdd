package qa

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/report"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/qa/suite"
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
	// Done is told of each entry as it ends.
	Done func(lines []string)
}

// RunSuite replays a suite. Whatever can be refused is refused before anything runs.
func (c Caller) RunSuite(ctx context.Context, o Replay) (results suite.Results, err error) {
	place := store.Place(strings.ToLower(o.Place))
	if place != store.Sandbox && place != store.Production {
		return results, fault.New(fault.Usage, "-e is %q, and must be sandbox or production", o.Place)
	}
	s, err := c.readSuite(o.File)
	if err == nil && place == store.Production {
		err = ProductionConsent.check(o.ConsentText, c.Env.Headless())
	}
	if err != nil {
		return results, err
	}
	p, errProject := project.FindLinked(c.Dir)
	junit, errJUnit := c.junitPath(o.JUnit)
	if err := cmp.Or(errProject, errJUnit); err != nil {
		return results, err
	}
	agent := probe.New(c.Env, p.Dir, p.AgentID)
	if found := plan.ScanData(store.Allowed{}, s.Inputs()...).Real; len(found) > 0 {
		c.Progress("Warning: the agent may really write to or fetch " +
			text.Line(agent.Redact(strings.Join(found, ", "))))
	}
	c.Progress(fmt.Sprintf("Replaying %s in %s.", o.File, place))
	results = suite.Replay(ctx, o.File, s, agent, place, func(done suite.Outcome) { o.Done(done.Lines(o.File)) })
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
		return s, fault.New(fault.Usage, "the suite cannot be run\n%s", redact.New(c.Env, c.Dir).Text(err.Error()))
	}
	return s, nil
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
	return saved, host.WriteFile(path, saved.YAML, host.Shared)
}
