package check

import (
	"slices"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

var apiRules = []Rule{{
	Code: "UNKNOWN_METHOD", Severity: Error, find: findUnknownMethods,
	Why:  "The types let a record, user, basket, order or product have any member, so a wrong method passes them.",
	Fix:  "Read its fields directly, or use a method that its class declares.",
	Hit:  "(await Baskets.getById('b1')).getData()",
	Miss: "(await Baskets.getById('b1')).toJSON()",
}, {
	Code: "USER_ID", Severity: Warning, find: findUserIDs,
	Why:  "A user has no `id` unless your code stored one, though lua-cli's docs use it.",
	Fix:  "Use `user._luaProfile.userId`.",
	Hit:  "(await User.get())?.id",
	Miss: "(await User.get())?._luaProfile.userId",
}, {
	Code: "NO_CURRENT_USER", Severity: Error, Stated: true, find: findMissingUsers,
	Why:  "Deployed, a webhook or a declared job has no current user. A local test has you.",
	Fix:  "Give `User.get` an id, an email address or a phone number.",
	Hit:  "new LuaWebhook({ execute: async (e) => User.get() })",
	Miss: "new LuaWebhook({ execute: async (e) => User.get(e.body.userId) })",
}, {
	Code: "MISS_THROWS", Severity: Warning, find: findTestsForMisses,
	Why:  "`Data.getEntry` and `Products.getById` throw for an unknown id, so a test of the result never fails.",
	Fix:  "Catch the error, or look the record up with a filter.",
	Hit:  "const note = await Data.getEntry('notes', 'n1'); if (!note) console.log('none')",
	Miss: "const note = await Data.getEntry('notes', 'n1').catch(() => null); if (!note) console.log('none')",
}, {
	Code: "SEND_RESULT", Severity: Warning, Stated: true, find: findTestsOfSends,
	Why:  "Deployed, `user.send` returns true even if nothing was sent.",
	Fix:  "Use `Channels.send`, and check its result.",
	Hit:  "if (await (await User.get())!.send([])) console.log('sent')",
	Miss: "await (await User.get())!.send([])",
}, {
	Code: "STATUS_UNCHECKED", Severity: Warning, find: findUncheckedStatuses,
	Why:  "`Integrations.passthrough` returns a provider's 4xx or 5xx, and does not throw.",
	Fix:  "Check `status` before you use `data`.",
	Hit:  "const { data } = await Integrations.passthrough('crm', { method: 'GET', path: '/me' })",
	Miss: "const { data, status } = await Integrations.passthrough('crm', { method: 'GET', path: '/me' })",
}, {
	Code: "API_UNAVAILABLE", Severity: Error, Stated: true, find: findUnavailableAPIs,
	Why: "These are typed, but do not work: `Voice.createSession`, `Workflows.raiseBudget`, " +
		"the `workflow` filter of `Workflows.list`, and a device trigger's `agent`.",
	Fix:  "Use `Voice.call`, `/lua-workflow`, a filter of your own, or `Agents.invoke`.",
	Hit:  "await Workflows.list({ workflow: 'refund' })",
	Miss: "await Workflows.list({ status: 'failed' })",
}}

// openClasses are the SDK's classes that show stored JSON as members, which are therefore never functions.
var openClasses = []string{
	"BasketInstance", "DataEntryInstance", "OrderInstance", "ProductInstance", "UserDataInstance",
}

func findUnknownMethods(p *pass) {
	for _, call := range p.nodes {
		method := call.Callee()
		if call.Is(ts.Call) && method.Undeclared && slices.Contains(openClasses, method.Owner) {
			p.report(method, "%s has no method `%s`", method.Owner, method.Name())
		}
	}
}

func findUserIDs(p *pass) {
	namesUserID := func(n *ts.Node) bool { return n.Text == "userId" }
	for _, n := range p.nodes {
		if n.Owner != "UserDataInstance" || !n.Undeclared || n.Name() != "id" || n.IsAssigned() {
			continue
		}
		if isFallback := n.Parent.IsOperator("||", "??") && n.Parent.Has(namesUserID); !isFallback {
			p.report(n, "a user's `id` is undefined")
		}
	}
}

func findMissingUsers(p *pass) {
	hasID := func(call *ts.Node) bool { return call.Arg(0) != nil && !isGlobal(call.Arg(0), "undefined") }
	looksUp := func(n *ts.Node) bool { return sdkCall(n) == "User.get" && hasID(n) }
	isFallback := func(call *ts.Node) bool {
		return call.Enclosing(func(n *ts.Node) bool {
			return n.Is(ts.Conditional, ts.If) || n.IsOperator("||", "??")
		}).Has(looksUp)
	}
	createsJob := func(n *ts.Node) bool { return sdkCall(n) == "Jobs.create" }
	for _, it := range p.ofKind(project.Webhook, project.Job) {
		execute := it.function("execute")
		for _, function := range execute.Called() {
			if function != execute && function.Has(looksUp) {
				continue // a shared helper may choose by its arguments
			}
			for _, call := range function.Subtree() {
				switch name := sdkCall(call); {
				case name != "" && call.Function().Enclosing(createsJob) != nil:
					// That job runs later, with its own user.
				case name == "User.get" && !hasID(call) && !isFallback(call), name == "User.getChatHistory":
					p.report(call, "`%s()` has no user in %s", name, it)
				case it.kind == project.Job && call.Method() == "user" && call.Callee().From(execute.Param(0), "user"):
					p.report(call, "`job.user()` has no user in %s, as `Jobs.create` did not make it", it)
				}
			}
		}
	}
}

func findTestsForMisses(p *pass) {
	for _, call := range slices.Concat(p.sdkCalls["Data.getEntry"], p.sdkCalls["Products.getById"]) {
		isCaught := call.Enclosing(func(n *ts.Node) bool { return n.Field == "tryBlock" }) != nil
		if !isCaught && slices.ContainsFunc(result(call), isTested) {
			p.report(call, "`%s` throws for an unknown id, before its result is tested", sdkCall(call))
		}
	}
}

func findTestsOfSends(p *pass) {
	for _, call := range p.nodes {
		if call.Method() == "send" && call.Callee().Owner == "UserDataInstance" &&
			slices.ContainsFunc(result(call), isTested) {
			p.report(call, "the result of `send` is tested, but is always true")
		}
	}
}

func findUncheckedStatuses(p *pass) {
	mayCheck := func(use *ts.Node) bool { return !use.Parent.Is(ts.Member) || use.Parent.Name() != "data" }
	for _, call := range p.sdkCalls["Integrations.passthrough"] {
		uses := result(call)
		isUnchecked := len(uses) > 0 && !slices.ContainsFunc(uses, mayCheck)
		if pattern := call.Parent.Parent.Get("name"); pattern.Is(ts.ObjectPattern) {
			isUnchecked = !pattern.Has(func(n *ts.Node) bool { return n.Text == "status" || n.Text == "..." })
		}
		if isUnchecked || call.Parent.Is(ts.Await) && call.Parent.Parent.Is(ts.Statement) {
			p.report(call, "the provider's `status` is never read")
		}
	}
}

func findUnavailableAPIs(p *pass) {
	for _, call := range slices.Concat(p.sdkCalls["Voice.createSession"], p.sdkCalls["Workflows.raiseBudget"]) {
		p.report(call, "`%s` does not exist at run time", sdkCall(call))
	}
	for _, call := range p.sdkCalls["Workflows.list"] {
		if filter := call.Arg(0).Prop("workflow"); filter != nil {
			p.report(filter, "deployed, `Workflows.list` ignores `workflow`")
		}
	}
	for _, it := range p.ofKind(project.DeviceTrigger, project.Device) {
		for _, execute := range it.config.Subtree() {
			if !execute.Is(ts.Property, ts.Method) || execute.Name() != "execute" {
				continue
			}
			for _, n := range execute.Value().Subtree() {
				if n.Is(ts.Member) && n.Callee().From(execute.Value().Param(1), "agent") {
					p.report(n, "the context of %s has no `agent`", it)
				}
			}
		}
	}
}
