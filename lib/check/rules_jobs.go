package check

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

const (
	maxJobSeconds  = 600
	maxJobAttempts = 10
)

var jobRules = []Rule{{
	Code: "JOB_NO_TIMEOUT", Severity: Warning, find: findJobsWithoutTimeout,
	Why:  "A job without one is cut off at 300 seconds, whatever it needs.",
	Fix:  "Set `timeout` to twice the expected seconds, and at most 600.",
	Hit:  "new LuaJob({ name: 'sweep' })",
	Miss: "new LuaJob({ name: 'sweep', timeout: 120 })",
}, {
	Code: "JOB_TIMEOUT_RANGE", Severity: Error, find: findTimeoutsOutOfRange,
	Why:  "A timeout is a whole number of seconds from 1 to 600. The compile takes any.",
	Fix:  "Lower it. Longer work belongs in a scheduled workflow.",
	Hit:  "new LuaJob({ timeout: 15 * 60 })",
	Miss: "new LuaJob({ timeout: 10 * 60 })",
}, {
	Code: "JOB_NO_RETRY", Severity: Warning, Stated: true, find: findJobsWithoutRetry,
	Why:  "Without a finite `maxAttempts` a failed run is never repeated. Attempts stop at 10.",
	Fix:  "Set `retry: { maxAttempts: 3 }`, or 1 for a job that must not run twice.",
	Hit:  "new LuaJob({ retry: { maxAttempts: Infinity } })",
	Miss: "new LuaJob({ retry: { maxAttempts: 1 } })",
}, {
	Code: "JOB_SCHEDULE", Severity: Error, find: findBadSchedules,
	Why:  "The compile checks only a schedule's `type`, and `Jobs.create` has no type for it at all.",
	Fix:  "Give `cron` an `expression` of five fields, `interval` its `seconds`, and `once` its `executeAt`.",
	Hit:  "Jobs.create({ schedule: { type: 'cron', pattern: '0 9 * * *' } })",
	Miss: "Jobs.create({ schedule: { type: 'cron', expression: '0 9 * * *' } })",
}, {
	Code: "JOB_CLOSURE", Severity: Error, find: findClosures,
	Why:  "`Jobs.create` sends `execute` as text, so it loses every variable, helper and import from outside it.",
	Fix:  "Pass values in `metadata` and read `job.metadata`. Write helpers inside `execute`.",
	Hit:  "const id = 'b1'; Jobs.create({ execute: () => Baskets.getById(id) })",
	Miss: "const id = 'b1'; Jobs.create({ metadata: { id }, execute: (job) => Baskets.getById(job.metadata.id) })",
}}

// jobSettings returns the settings of every job: those that are declared, and those that Jobs.create makes.
func (p *pass) jobSettings() (configs []*ts.Node) {
	for _, job := range p.ofKind(project.Job) {
		configs = append(configs, job.config)
	}
	for _, call := range p.sdkCalls["Jobs.create"] {
		configs = append(configs, call.Arg(0))
	}
	return configs
}

func findJobsWithoutTimeout(p *pass) {
	for _, job := range p.ofKind(project.Job) {
		if job.prop("timeout") == nil && !job.config.IsOpen() {
			p.report(job.node, "%s has no `timeout`", job)
		}
	}
}

func findTimeoutsOutOfRange(p *pass) {
	for _, config := range p.jobSettings() {
		prop := config.Prop("timeout")
		if seconds, ok := prop.Num(); ok && (seconds < 1 || seconds > maxJobSeconds || seconds != math.Trunc(seconds)) {
			p.report(prop, "the timeout is %.10g seconds", seconds)
		}
	}
}

func findJobsWithoutRetry(p *pass) {
	for _, job := range p.ofKind(project.Job) {
		if job.prop("retry") == nil && !job.config.IsOpen() {
			p.report(job.node, "%s has no `retry`", job)
		}
	}
	for _, config := range p.jobSettings() {
		retry := config.Prop("retry")
		if attempts, ok := retry.Prop("maxAttempts").Num(); ok && (attempts < 1 || attempts > maxJobAttempts) {
			p.report(retry, "`maxAttempts` is not from 1 to %d", maxJobAttempts)
		} else if retry != nil && !retry.IsOpen() && retry.Prop("maxAttempts") == nil {
			p.report(retry, "`retry` has no `maxAttempts`")
		}
	}
}

func findBadSchedules(p *pass) {
	configs := p.jobSettings()
	for _, workflow := range p.ofKind(project.Workflow) {
		configs = append(configs, workflow.config)
	}
	for _, config := range configs {
		schedule := config.Prop("schedule")
		kind, isFixed := schedule.Prop("type").Str()
		needs := map[string]string{"cron": "expression", "interval": "seconds", "once": "executeAt"}[kind]
		expression, hasExpression := schedule.Prop("expression").Str()
		switch _, isText := schedule.Str(); {
		case isText:
			p.report(schedule, "the schedule is a string, and must be an object with a `type`")
		case schedule.IsOpen():
		case schedule.Prop("type") == nil:
			p.report(schedule, "the schedule has no `type`")
		case !isFixed:
		case needs == "":
			p.report(schedule, "a schedule has no type %q", kind)
		case schedule.Prop(needs) == nil:
			p.report(schedule, "a schedule of type %q needs `%s`", kind, needs)
		case hasExpression && !isCron(expression):
			p.report(schedule.Prop("expression"), "%q is no cron expression", expression)
		}
	}
}

// isCron takes five fields, or six with seconds first, whose numbers are in range and whose names are known.
func isCron(expression string) bool {
	fields := strings.Fields(expression)
	highest := []int{59, 59, 23, 31, 12, 7}
	if len(fields) != 5 && len(fields) != 6 {
		return len(fields) == 1 && strings.HasPrefix(fields[0], "@")
	}
	form := regexp.MustCompile(`(?i)^([-\d*?,/#LWH]|(mon|tue|wed|thu|fri|sat|sun)[a-z]*|` +
		`(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)+$`)
	for i, field := range fields {
		if !form.MatchString(field) {
			return false
		}
		for item := range strings.SplitSeq(field, ",") {
			values, _, _ := strings.Cut(item, "/")
			for value := range strings.SplitSeq(values, "-") {
				if number, err := strconv.Atoi(value); err == nil && number > highest[len(highest)-len(fields)+i] {
					return false
				}
			}
		}
	}
	return true
}

func findClosures(p *pass) {
	for _, call := range p.sdkCalls["Jobs.create"] {
		execute := call.Arg(0).Prop("execute").Value()
		if !execute.IsFunction() {
			continue
		}
		var lost []string
		for _, n := range execute.Subtree() {
			name := n.Text
			if n.Is(ts.This) {
				name = "this"
			}
			if isFromOutside(n, execute) && !slices.Contains(lost, name) {
				lost = append(lost, name)
				p.report(n, "`%s` comes from outside `execute`, and will not be there when the job runs", name)
			}
		}
	}
}

func isFromOutside(n, function *ts.Node) bool {
	if n.Is(ts.This) {
		return !function.Contains(n.Enclosing(func(n *ts.Node) bool {
			return n.IsFunction() && !n.Is(ts.Arrow) || n.Is(ts.Class)
		}))
	}
	if !n.Is(ts.Identifier) || n.Parent.Is(ts.Member) && n.Field == "name" || n.IsErased() {
		return false
	}
	return n.Decl != nil && !function.Contains(n.Decl) || n.Module != "" && !isSDKModule(n.Module)
}
