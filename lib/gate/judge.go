package gate

import (
	"os"
	"runtime/debug"
	"slices"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/declared"
	"lua-agent-builder/lib/policy/files"
	"lua-agent-builder/lib/policy/guards"
	"lua-agent-builder/lib/policy/helper"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/toolcall"
)

// HeadlessAdvice says what to do where nobody can be asked.
const HeadlessAdvice = "No person is here to say yes (LUA_PLUGIN_HEADLESS). " +
	"Stage the change, and report what is left for a person to run."

// A Result is a verdict, with what the rule sets saw on the way to it.
type Result struct {
	policy.Verdict
	Calls    []lua.Invocation
	envFiles []string
	unseen   []toolcall.Run
	anyVerb  bool
}

// Judge applies every rule set to a request.
func Judge(r policy.Request) Result {
	fileRules := &files.Set{}
	luaRules := &lua.Set{Files: fileRules}
	verdict := policy.Judge(r, luaRules, helper.Set{Files: fileRules}, fileRules, &guards.Set{}, &declared.Set{})
	return Result{verdict, luaRules.Calls, fileRules.EnvFiles, luaRules.Unseen, luaRules.AnyVerb}
}

// Rules lists every rule, the strictest first.
func Rules() []policy.Rule {
	rules := slices.Concat(lua.Rules(), files.Rules(), guards.Rules(), helper.Rules(),
		declared.Rules(), policy.Rules(), []policy.Rule{Failed})
	slices.SortStableFunc(rules, func(a, b policy.Rule) int { return int(b.Decision - a.Decision) })
	return rules
}

// Request returns a call as the policy takes it, with the gate's time budget.
func Request(call toolcall.Call, env host.Env) policy.Request {
	return requestWithin(analysisTime, call, env)
}

func requestWithin(limit time.Duration, call toolcall.Call, env host.Env) policy.Request {
	const large = 64 << 10
	if len(call.Command) > large {
		collectLate()
	}
	if call.Dir == "" {
		call.Dir, _ = os.Getwd() // without one, only absolute paths are followed
	}
	if env.Headless() {
		call.NoDialog = HeadlessAdvice
	}
	deadline := time.Now().Add(limit)
	return policy.Request{
		Call: call, Environ: env, Deadline: deadline, YAML: yamlReader(env, deadline),
		Costly: collectLate,
	}
}

// collectLate puts off the collection of garbage, since nearly all that an analysis allocates lives to its end.
func collectLate() {
	debug.SetMemoryLimit(170 << 20)
	debug.SetGCPercent(-1)
}
