package check

import (
	"slices"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

var webhookRules = []Rule{{
	Code: "WEBHOOK_SCHEMA_UNUSED", Severity: Warning, find: findUnusedSchemas,
	Why:  "Nothing applies a webhook's schemas, so `execute` gets whatever was sent.",
	Fix:  "Keep the schema in a constant, and call its `safeParse` first thing in `execute`.",
	Hit:  "const S = z.object({}); new LuaWebhook({ bodySchema: S, execute: async (e) => e.body })",
	Miss: "const S = z.object({}); new LuaWebhook({ bodySchema: S, execute: async (e) => S.parse(e.body) })",
}, {
	Code: "WEBHOOK_SECRET", Severity: Warning, find: findSigningKeys,
	Why: "`secret` compiles only as a literal, so it sits in the source. It demands the platform's own signature, " +
		"and so rejects every delivery from a vendor.",
	Fix: "Remove `secret`. In `execute`, compare a header with `env('NAME')`; " +
		"for a vendor's signature, use a trigger's `verify`.",
	Hit:  "new LuaWebhook({ secret: env('HOOK_SECRET') })",
	Miss: "new LuaWebhook({ execute: async (e) => e.headers?.['x-token'] === env('HOOK_SECRET') })",
}, {
	Code: "SIGNATURE_OF_PARSED_BODY", Severity: Warning, find: findSignaturesOfParsedBodies,
	Why:  "A vendor signs the bytes that it sent, which `JSON.stringify` does not restore. A webhook never gets them.",
	Fix:  "Check the signature in a trigger's `verify`, on `rawBody`.",
	Hit:  "defineTrigger({ verify: (c) => !!createHmac('sha256', 'k').update(JSON.stringify(c.body)) })",
	Miss: "defineTrigger({ verify: (c) => !!createHmac('sha256', 'k').update(c.rawBody ?? '') })",
}, {
	Code: "TRIGGER_USES_PLATFORM", Severity: Error, Stated: true, find: findPlatformCallsInTriggers,
	Why:  "A trigger's `transform` and `tool.input` run without the platform's APIs.",
	Fix:  "Pass the ids on, and make the call in the tool or workflow that the trigger starts.",
	Hit:  "defineTrigger({ transform: async (c) => `${await Data.getEntry('orders', c.body.id)}` })",
	Miss: "defineTrigger({ transform: async (c) => `Look up order ${c.body.id}` })",
}, {
	Code: "TRIGGER_TRANSFORM_IGNORED", Severity: Warning, find: findIgnoredTransforms,
	Why:  "A trigger with a `tool` never runs its `transform`.",
	Fix:  "Keep one of them.",
	Hit:  "defineTrigger({ tool: { name: 'refund' }, transform: () => 'Refund it' })",
	Miss: "defineTrigger({ tool: { name: 'refund' }, filter: () => true })",
}, {
	Code: "TRIGGER_TOOL_UNKNOWN", Severity: Warning, find: findUnknownTriggerTools,
	Why:  "The compile does not check the name of a trigger's tool.",
	Fix:  "Use the `name` of one of the agent's tools.",
	Hit:  "class Refund implements LuaTool { name = 'refund' }; defineTrigger({ tool: { name: 'Refund' } })",
	Miss: "class Refund implements LuaTool { name = 'refund' }; defineTrigger({ tool: { name: 'refund' } })",
}, {
	Code: "TRIGGER_NO_IDEMPOTENCY_KEY", Severity: Warning, find: findRepeatableStarts,
	Why:  "Vendors deliver an event more than once, and each delivery would start a run.",
	Fix:  "Give `startWorkflow` an `idempotencyKey` made from the event's id.",
	Hit:  "defineTrigger({ transform: (c) => ({ startWorkflow: { name: 'refund' } }) })",
	Miss: "defineTrigger({ transform: (c) => ({ startWorkflow: { name: 'refund', idempotencyKey: c.body.id } }) })",
}}

func findUnusedSchemas(p *pass) {
	for _, webhook := range p.ofKind(project.Webhook) {
		execute := webhook.function("execute")
		if !execute.IsFunction() {
			continue // a wrapper may validate
		}
		for _, part := range [...]struct{ schema, field string }{
			{"querySchema", "query"}, {"headerSchema", "headers"}, {"bodySchema", "body"},
		} {
			prop := webhook.prop(part.schema)
			if prop != nil && !isApplied(prop.Value(), part.field, execute) {
				p.report(prop, "nothing applies the `%s` of %s", part.schema, webhook)
			}
		}
	}
}

// isApplied reports whether a function uses a schema, or parses the schema's part of the event with another.
func isApplied(schema *ts.Node, field string, execute *ts.Node) bool {
	isSchema := func(n *ts.Node) bool { return n.Is(ts.Identifier, ts.Member) && n.Value() == schema }
	isInput := func(n *ts.Node) bool {
		root, members := n.Path()
		isWholeEvent := root == execute.Param(0) && len(members) == 0 && !n.Parent.Is(ts.Member)
		return n.Is(ts.Identifier, ts.Member) && (isWholeEvent || len(members) > 0 && members[0] == field)
	}
	return slices.ContainsFunc(execute.Running(), func(n *ts.Node) bool {
		switch n.Method() {
		case "parse", "safeParse", "parseAsync", "safeParseAsync":
			parser := n.Callee().Callee()
			return !isGlobal(parser, "JSON", "Date") && (parser.Value().Has(isSchema) || n.Arg(0).Has(isInput))
		}
		return isSchema(n)
	})
}

func findSigningKeys(p *pass) {
	for _, webhook := range p.ofKind(project.Webhook) {
		prop := webhook.prop("secret")
		if _, isLiteral := prop.Str(); isLiteral {
			p.report(prop, "the `secret` of %s is written in the source", webhook)
		} else if prop != nil {
			p.report(prop, "the `secret` of %s is computed, which lua-cli does not compile", webhook)
		}
	}
}

func findSignaturesOfParsedBodies(p *pass) {
	for _, it := range p.ofKind(project.Webhook, project.Trigger) {
		handler := it.function("verify")
		if it.kind == project.Webhook {
			handler = it.function("execute")
		}
		running := handler.Running()
		// A fallback for a missing raw body is no fault.
		usesRawBody := slices.ContainsFunc(running, func(n *ts.Node) bool { return n.Name() == "rawBody" })
		if usesRawBody && it.kind == project.Trigger {
			continue
		}
		for _, call := range running {
			signs := call.Method() == "constructEvent" || call.Method() == "update" &&
				call.Callee().Callee().Value().Has(func(n *ts.Node) bool { return n.Name() == "createHmac" })
			if signs && call.Arg(0).Value().Has(func(n *ts.Node) bool { return isBodyAsText(n.Value(), handler) }) {
				p.report(call, "%s computes a signature from the parsed body", it)
			}
		}
	}
}

func isBodyAsText(n, handler *ts.Node) bool {
	return isStringify(n) && (n.Arg(0).From(handler.Param(0), "body") || n.Arg(0).Name() == "body")
}

func findPlatformCallsInTriggers(p *pass) {
	for _, trigger := range p.ofKind(project.Trigger) {
		input := trigger.prop("tool").Prop("input").Value()
		for _, call := range slices.Concat(trigger.function("transform").Running(), input.Running()) {
			if isPlatformCall(call) {
				p.report(call, "`%s` is not available where %s calls it", sdkCall(call), trigger)
			}
		}
	}
}

func findIgnoredTransforms(p *pass) {
	for _, trigger := range p.ofKind(project.Trigger) {
		if transform := trigger.prop("transform"); transform != nil && trigger.prop("tool") != nil {
			p.report(transform, "%s has both a `tool` and a `transform`", trigger)
		}
	}
}

func findUnknownTriggerTools(p *pass) {
	for _, trigger := range p.ofKind(project.Trigger) {
		prop := trigger.prop("tool").Prop("name")
		name, ok := prop.Str()
		mayBeIt := func(tool *primitive) bool { return tool.name == name || tool.name == "" }
		if ok && !slices.ContainsFunc(p.ofKind(project.Tool), mayBeIt) {
			p.report(prop, "%s calls the tool %q, which the project does not have", trigger, name)
		}
	}
}

func findRepeatableStarts(p *pass) {
	for _, trigger := range p.ofKind(project.Trigger) {
		for _, n := range trigger.function("transform").Running() {
			if n.Is(ts.Property) && n.Name() == "startWorkflow" && !n.IsOpen() && n.Prop("idempotencyKey") == nil {
				p.report(n, "%s starts a workflow with no `idempotencyKey`", trigger)
			}
		}
	}
}
