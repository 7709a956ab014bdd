package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/policy/declared"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell/document/yaml"
	"lua-agent-builder/lib/text"
)

// pushRule names no branch, because a bare `git push` names none either.
const pushRule = `{"name": "git-push", "program": "git", "args": ["push"], "decision": "ask", ` +
	`"why": "a push deploys", "hit": ["git push"], "miss": ["git pull"]}`

// ownRules judges the examples of the declared rules, and looks for a push that deploys with no rule to ask.
func (m Machine) ownRules(context.Context) Check {
	checker := declared.Checker{Dir: m.Dir, Environ: m.Environ, YAML: yaml.Read}
	report := checker.Check()
	if !report.OK {
		detail := text.Printable(report.Faults[0].String())
		if more := len(report.Faults) - 1; more > 0 {
			detail += fmt.Sprintf(", and %d more", more)
		}
		return failed(detail, "Repair the file: `lua-builder rules check` lists all that is wrong.")
	}
	detail := "no " + settings.FileName + " declares rules"
	if report.Rules > 0 {
		detail = text.Count(report.Rules, "rule") + ", right on " + text.Count(report.Examples, "example")
	}
	if asksOnPush(checker) {
		return passed(detail)
	}
	deploying, unread := m.deployingWorkflows()
	offer := "put this in " + settings.FileName + " at the repository's root, or add its rule to that file: " +
		`{"version": 1, "rules": [` + pushRule + `]}`
	switch {
	case len(deploying) > 0:
		return warned(strings.Join(deploying, "; ")+", and no rule asks about `git push`", "To be asked, "+offer)
	case len(unread) > 0:
		return warned(strings.Join(unread, ", ")+" could not be read, so a push may deploy", "If one does, "+offer)
	}
	return passed(detail)
}

func asksOnPush(checker declared.Checker) bool {
	return slices.ContainsFunc(settings.Find(checker.Dir, checker.Environ), func(file *settings.File) bool {
		return slices.ContainsFunc(file.Rules, func(rule settings.Rule) bool { return checker.Stops(rule, "git push") })
	})
}
