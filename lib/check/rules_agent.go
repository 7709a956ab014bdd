package check

import (
	"iter"
	"slices"
	"strings"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

var agentRules = []Rule{{
	Code: "UNKNOWN_MODEL", Severity: Error, find: findUnknownModels,
	Why:  "The platform silently uses its default model for a code that is not in your organisation's catalogue.",
	Fix:  "Take a code from `lua models list --json --ci`.",
	Hit:  "AI.generate({ model: 'openai/gpt4o' })",
	Miss: "AI.generate({ model: 'openai/gpt-4o' })",
}, {
	Code: "UNKNOWN_CHANNEL", Severity: Error, Stated: true, find: findWebChannels,
	Why:  "The website widget's channel is `pop`, though the types say `web`.",
	Fix:  "Compare with `'pop'`. Chats from lua-cli are `'dev'`.",
	Hit:  "Lua.request.channel === 'web'",
	Miss: "['web', 'pop'].includes(Lua.request.channel)",
}, {
	Code: "TELEGRAM_CHANNEL", Severity: Warning, Stated: true, find: findTelegramChannels,
	Why:  "There is no Telegram channel, so the code for it never runs.",
	Fix:  "Delete that case.",
	Hit:  "Lua.request.channel === 'telegram'",
	Miss: "Lua.request.channel === 'whatsapp'",
}}

// modelCodes returns the literals that name a model.
func (p *pass) modelCodes() (codes []*ts.Node) {
	var settings []*ts.Node
	for _, agent := range p.ofKind(project.Agent) {
		settings = append(settings, agent.prop("model"))
	}
	for _, call := range p.nodes {
		if name := sdkCall(call); name == "AI.generate" {
			settings = append(settings, call.Arg(0).Prop("model"))
		} else if name == "Agents.invoke" || call.Method() == "agentStep" || call.Method() == "specialistStep" {
			settings = append(settings, call.Arg(1).Prop("model"))
		}
	}
	seen := map[*ts.Node]bool{}
	for ; len(settings) > 0; settings = settings[1:] {
		value := settings[0].Value()
		if seen[value] {
			continue
		}
		switch seen[value] = true; {
		case value.IsFunction():
			settings = append(settings, value.Returned()...)
		case value.Is(ts.Conditional):
			settings = append(settings, value.Get("whenTrue"), value.Get("whenFalse"))
		case value.IsOperator("||", "??"):
			settings = append(settings, value.Children...)
		case value.Is(ts.String, ts.PlainTemplate) && !letsPlatformChoose(value.Text):
			codes = append(codes, value)
		}
	}
	return codes
}

func letsPlatformChoose(code string) bool {
	code = strings.ToLower(code)
	return code == "" || code == "auto" || hasAnyPrefix(code, "auto/", "class/")
}

func findUnknownModels(p *pass) {
	if p.catalogueErr != nil {
		p.skip("model codes, as the catalogue could not be read", p.catalogueErr)
	}
	for _, code := range p.modelCodes() {
		switch nearest, isClose := text.Nearest(code.Text, p.catalogue); {
		case slices.Contains(p.catalogue, code.Text):
		case isClose:
			p.report(code, "the catalogue has no model %q; it has %q", code.Text, nearest)
		case len(p.catalogue) > 0:
			p.report(code, "the catalogue has no model %q", code.Text)
		case !strings.Contains(code.Text, "/"):
			p.report(code, "%q is not of the form provider/model", code.Text)
		}
	}
}

func findWebChannels(p *pass) {
	isPop := func(n *ts.Node) bool {
		return !n.Parent.Is(ts.Member) && (n.Text == "pop" || n.Decl != nil && n.Value().Text == "pop")
	}
	for channel, name := range p.channelTests("web") {
		// `lua test` gives processors the channel web, so code may take both.
		if !channel.Top().Has(isPop) && !name.Top().Has(isPop) {
			p.report(channel, "the channel is never %q", name.Text)
		}
	}
}

func findTelegramChannels(p *pass) {
	for channel, name := range p.channelTests("telegram") {
		p.report(channel, "the channel is never %q", name.Text)
	}
}

// channelTests yields each use of the channel that is compared with a name, in any letter case, and that literal.
func (p *pass) channelTests(name string) iter.Seq2[*ts.Node, *ts.Node] {
	return func(yield func(channel, literal *ts.Node) bool) {
		parameters := p.channelParameters()
		for _, n := range p.nodes {
			if !isChannel(n, parameters) {
				continue
			}
			for _, literal := range comparedWith(n) {
				if strings.EqualFold(literal.Text, name) && !yield(n, literal) {
					return
				}
			}
		}
	}
}

// channelParameters returns the parameters that hold a channel: a processor's, and those that are passed one.
func (p *pass) channelParameters() map[*ts.Node]bool {
	parameters := map[*ts.Node]bool{}
	for _, it := range p.ofKind(project.Preprocessor) {
		parameters[it.function("execute").Param(2)] = true
	}
	for _, it := range p.ofKind(project.Postprocessor) {
		parameters[it.function("execute").Param(3)] = true
	}
	const maxHelpers = 3
	for range maxHelpers {
		for _, n := range p.nodes {
			if n.Field == "arguments" && isChannel(n, parameters) {
				position := slices.Index(n.Parent.Children, n) - 1
				parameters[n.Parent.Callee().Value().Param(position)] = true
			}
		}
	}
	return parameters
}

func isChannel(n *ts.Node, parameters map[*ts.Node]bool) bool {
	if value := n.Value(); value.Method() == "toLowerCase" {
		n = value.Callee().Callee()
	}
	if !n.Is(ts.Identifier, ts.Member) {
		return false
	}
	root, members := n.Path()
	if len(members) == 0 {
		return root != nil && parameters[root]
	}
	isResolversRequest := root.Is(ts.Parameter) && root.Parent.Parent.Name() == "model"
	isOfRequest := n.Value().Owner == "LuaRequest" || isResolversRequest && len(members) == 1
	return sdkName(n) == "Lua.request.channel" || isOfRequest && members[len(members)-1] == "channel"
}

// comparedWith returns the literals that a value is compared with, switched on, or looked up among.
func comparedWith(n *ts.Node) (literals []*ts.Node) {
	var candidates []*ts.Node
	switch parent := n.Parent; {
	case parent.IsComparison():
		candidates = []*ts.Node{n.Other()}
	case parent.Is(ts.Switch):
		for _, clause := range parent.Get("caseBlock").Children {
			candidates = append(candidates, clause.Callee())
		}
	case n.Field == "arguments" && (parent.Method() == "includes" || parent.Method() == "has"):
		list := parent.Callee().Callee().Value()
		if list.Is(ts.New) {
			list = list.Arg(0).Value()
		}
		if list.Is(ts.Array) {
			candidates = list.Children
		}
	case n.Field == "argumentExpression" && parent.Callee().Value().Is(ts.Object):
		for _, property := range parent.Callee().Value().Children {
			if key := property.Get("name"); key != nil {
				literals = append(literals, key)
			}
		}
	}
	for _, candidate := range candidates {
		if _, ok := candidate.Str(); ok {
			literals = append(literals, candidate.Value())
		}
	}
	return literals
}
