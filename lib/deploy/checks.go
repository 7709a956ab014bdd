package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa"
	"lua-agent-builder/lib/settings"
)

// A Check is one finding, before a release or after it.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// A Result is how a check came out. Only Failed stops a release, or fails a report.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Warning Result = "warning"
	// Skipped is a check that was not made, and Unknown one that could not tell.
	Skipped Result = "skipped"
	Unknown Result = "unknown"
)

func finding(name string, result Result, format string, args ...any) Check {
	return Check{name, result, strings.TrimSuffix(fmt.Sprintf(format, args...), ".")}
}

func hasFailed(c Check) bool { return c.Result == Failed }

// runChecks makes the checks on the compiled project, and stops the release if one fails.
func (p *preparation) runChecks(ctx context.Context) error {
	for _, check := range []func(context.Context) []Check{p.checkOwnVariables, p.checkQA, p.checkSuites, p.checkCode} {
		p.plan.Checks = append(p.plan.Checks, check(ctx)...)
	}
	var failures []string
	for _, c := range p.plan.Checks {
		if hasFailed(c) {
			failures = append(failures, c.Detail)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return fault.New(NotReady, "nothing was staged: %s", strings.Join(failures, "; ")).
		Try("Put that right, then prepare again. `lua-builder check` gives each error's fix, " +
			"and `lua-builder qa run FILE` runs a suite.")
}

// checkExisting is runChecks for versions that the platform already has. The
// project's results say nothing of those, so it stops none, and a rollback always works.
func (p *preparation) checkExisting(ctx context.Context, changes []Change) []Check {
	var builds []build
	for _, c := range changes {
		if c.hasCode() && c.To != "" {
			builds = append(builds, p.buildOf(ctx, c.forward()))
		}
	}
	checks := p.checkVariables(ctx, builds)
	if suites, err := settings.ReleaseSuites(p.project.Dir); err != nil || len(suites) > 0 {
		checks = append(checks, finding("suite", Unknown,
			"the release suites are checked only when a version is staged"))
	}
	return checks
}

func (p *preparation) checkOwnVariables(ctx context.Context) []Check {
	return p.checkVariables(ctx, slices.Collect(maps.Values(p.current.builds)))
}

// checkVariables names each variable that the builds read and production lacks.
func (p *preparation) checkVariables(ctx context.Context, builds []build) []Check {
	const name = "variables"
	readers := map[string][]string{}
	var unseen []string
	for _, b := range builds {
		if b.Outline == nil || b.Outline.MoreVariables {
			unseen = append(unseen, b.label())
		}
		if b.Outline != nil {
			for _, variable := range b.Outline.Variables {
				readers[variable] = append(readers[variable], b.label())
			}
		}
	}
	var checks []Check
	if len(readers) > 0 {
		set, err := p.client.VariableNames(ctx, p.project.AgentID)
		if err != nil {
			return []Check{finding(name, Unknown, "production's variables could not be read: %v", err)}
		}
		for _, variable := range slices.Sorted(maps.Keys(readers)) {
			if slices.Sort(readers[variable]); !slices.Contains(set, variable) {
				checks = append(checks, finding(name, Warning, "production lacks %s, which is read by the %s",
					printable(variable), abridge(readers[variable])))
			}
		}
	}
	if slices.Sort(unseen); len(unseen) > 0 {
		checks = append(checks, finding(name, Unknown, "the %s may read variables whose names are not known",
			abridge(unseen)))
	}
	if len(checks) == 0 {
		checks = append(checks, finding(name, Passed, "production has every variable that the code reads"))
	}
	return checks
}

// checkQA names the newest QA verdict, and whether it was for this code.
func (p *preparation) checkQA(context.Context) []Check {
	return []Check{qaFinding(qa.Caller{Env: p.environ, Dir: p.project.Dir}.Newest())}
}

func qaFinding(tested *qa.Tested, err error) Check {
	const name = "qa"
	switch {
	case err != nil:
		return finding(name, Unknown, "the newest QA run could not be read: %v", err)
	case tested == nil:
		return finding(name, Unknown, "this project has no QA run")
	}
	result, code := Unknown, "code that is not known"
	switch {
	case tested.Code == qa.OtherCode:
		result, code = Warning, "other code"
	case tested.Code == qa.SameCode && tested.Passed:
		result, code = Passed, "this code"
	case tested.Code == qa.SameCode:
		result, code = Warning, "this code"
	}
	return finding(name, result, "the newest QA run, %s, has the verdict %s, and was for %s",
		printable(tested.Run), printable(tested.Verdict), code)
}

// checkSuites requires that each of the team's release suites has passed on this code.
func (p *preparation) checkSuites(context.Context) (checks []Check) {
	const name = "suite"
	suites, err := settings.ReleaseSuites(p.project.Dir)
	if err != nil {
		return []Check{finding(name, Failed, "%v", err)}
	}
	for _, path := range suites {
		if owner, err := project.Find(filepath.Dir(path)); err == nil && owner.Dir != p.project.Dir {
			continue // one file may serve several agents, and this suite is another's
		}
		inside, _ := host.Within(p.project.Dir, path)
		shown := printable(cmp.Or(inside, path))
		switch why, err := (qa.Caller{Env: p.environ, Dir: p.project.Dir}).SuiteBlocker(path); {
		case err != nil:
			checks = append(checks, finding(name, Failed, "the release suite %s cannot be checked: %v", shown, err))
		case why != "":
			checks = append(checks, finding(name, Failed, "the release suite %s has not passed on this code: %s",
				shown, why))
		default:
			checks = append(checks, finding(name, Passed, "%s passed on this code", shown))
		}
	}
	return checks
}
