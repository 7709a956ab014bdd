package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// localKinds are what `lua test` runs alike, each with the keys that lua-cli reads of its input. It ignores any other.
var localKinds = []struct {
	kind      project.Kind
	inputKeys string
}{
	{project.Tool, ""}, {project.Webhook, "body headers query"}, {project.Job, ""},
	{project.Preprocessor, "channel message"}, {project.Postprocessor, "channel message response"},
}

func (p *parser) suite(root *yaml.Node) (s Suite) {
	lists := fields{
		"version":       func(*yaml.Node) {},
		"conversations": entriesOf(p, &s.Conversations, p.conversation),
		"workflows":     entriesOf(p, &s.Workflows, p.workflow),
	}
	for _, local := range localKinds {
		lists[string(local.kind)+"s"] = entriesOf(p, &s.Tools, func(n *yaml.Node) Tool {
			return p.tool(n, local.kind, local.inputKeys)
		})
	}
	p.object(root, "a suite", lists)
	if len(s.entries()) == 0 && len(p.mistakes) == 0 {
		p.fail(root, "the suite has nothing to run: add conversations, tools or workflows")
	}
	return s
}

// entriesOf reads a list of entries. One with cases stands for as many entries.
func entriesOf[T any](p *parser, into *[]T, read func(*yaml.Node) T) reader {
	return func(list *yaml.Node) {
		var entries [][]*yaml.Node
		listOf(p, &entries, p.cases)(list)
		for _, n := range slices.Concat(entries...) {
			*into = append(*into, read(n))
		}
	}
}

// entry reads the keys that all entries share, and those of one kind.
func (p *parser) entry(n *yaml.Node, what string, h *Head, own fields, required ...string) {
	all := fields{
		"name": p.text(&h.Name), "label": p.text(&h.Label), "skip": p.reason(&h.Skip),
		"repeat": p.number(&h.Repeat, 1, maxRepeat), "pass": p.number(&h.Pass, 1, maxRepeat),
		"cases": func(n *yaml.Node) { p.fail(n, "a case has no cases of its own") },
	}
	maps.Copy(all, own)
	seen := p.object(n, what, all, append(required, "name")...)
	h.Line, h.Repeat = n.Line, max(h.Repeat, 1)
	if h.Pass = cmp.Or(h.Pass, h.Repeat); h.Pass > h.Repeat {
		p.fail(seen["pass"], "%d runs must pass, but repeat allows only %d", h.Pass, h.Repeat)
	}
	h.Label = p.unique(what, cmp.Or(h.Label, h.Name))
}

func (p *parser) reason(into *string) reader {
	return func(n *yaml.Node) {
		if p.text(into)(n); n.ShortTag() == "!!bool" || isNull(n) && n.Value != "" {
			p.fail(n, "skip takes the reason, such as `skip: it sends real mail`")
		}
	}
}

// unique numbers a label that is taken, since one tool often has several tests.
func (p *parser) unique(kind, label string) string {
	if p.labels == nil {
		p.labels = map[[2]string]int{}
	}
	key := [2]string{kind, label}
	if p.labels[key]++; p.labels[key] > 1 {
		return p.unique(kind, fmt.Sprintf("%s #%d", label, p.labels[key]))
	}
	return label
}

// expect reads the assertions on text, and those of one kind of entry.
func (p *parser) expect(t *Text, own fields) reader {
	all := fields{
		"contains": p.texts(&t.Contains), "absent": p.texts(&t.Absent),
		"matches": p.patterns(&t.Matches), "notMatches": p.patterns(&t.NotMatches),
	}
	maps.Copy(all, own)
	return func(n *yaml.Node) { p.object(n, "expect", all) }
}

func (p *parser) conversation(n *yaml.Node) (c Conversation) {
	if stubs := valueOf(n, "stubs"); stubs != nil {
		p.fail(stubs,
			"a conversation's tools run on the platform, out of the reach of stubs: test the tool under tools")
		n = without(n, "stubs")
	}
	p.entry(n, "a conversation", &c.Head, fields{"turns": func(turns *yaml.Node) {
		if isNull(turns) || turns.Kind == yaml.SequenceNode && len(turns.Content) == 0 {
			p.fail(turns, "a conversation needs at least one turn")
		}
		listOf(p, &c.Turns, p.turn)(turns)
	}}, "turns")
	return c
}

func (p *parser) turn(n *yaml.Node) (t Turn) {
	if valueOf(n, "tool") != nil {
		t.Tool = &Tool{}
		own := p.toolFields(t.Tool)
		own["tool"] = p.text(&t.Tool.Name)
		p.object(n, "a turn that runs a tool", own)
		return t
	}
	seen := p.object(n, "a turn", fields{
		"say": p.text(&t.Say),
		"expect": p.expect(&t.Text, fields{
			"calls": p.calls(&t.Calls, true), "neverCalls": p.calls(&t.NeverCalls,
				false), "inOrder": p.flag(&t.InOrder),
			"toolsSucceed": p.flag(&t.ToolsSucceed), "backed": p.flag(&t.Backed),
			"within": p.duration(&t.Within), "allowSecret": p.flag(&t.AllowSecret),
		}),
	}, "say")
	if t.InOrder && len(t.Calls) == 0 {
		p.fail(seen["expect"], "inOrder needs calls to put in order")
	}
	return t
}

// calls reads tools, each a name, or a name with its input and, if counted, how many times.
func (p *parser) calls(into *[]Call, counted bool) reader {
	return func(n *yaml.Node) {
		for _, item := range each(n) {
			call := Call{Line: item.Line}
			known := fields{"name": p.name(&call.Name), "input": p.input(&call.Input)}
			if counted {
				known["times"] = func(n *yaml.Node) {
					call.Times = new(int)
					p.number(call.Times, 0, maxRepeat)(n)
				}
			}
			if item.Kind == yaml.MappingNode {
				p.object(item, "a call", known, "name")
			} else {
				known["name"](item)
			}
			*into = append(*into, call)
		}
	}
}

func (p *parser) toolFields(t *Tool) fields {
	return fields{
		"input": p.input(&t.Input), "stubs": p.stubs(&t.Stubs),
		"expect": p.expect(&t.Text, fields{"rejects": p.flag(&t.Rejects), "json": p.json(&t.JSON)}),
	}
}

func (p *parser) tool(n *yaml.Node, kind project.Kind, inputKeys string) (t Tool) {
	p.entry(n, "a "+string(kind)+" test", &t.Head, p.toolFields(&t))
	if kind != project.Tool {
		t.Kind = kind
	}
	for key := range pairs(cmp.Or(valueOf(n, "input"), &yaml.Node{})) {
		if inputKeys != "" && !text.Listed(inputKeys, key.Value) {
			known := strings.ReplaceAll(inputKeys, " ", ", ")
			p.fail(key, "the input of a %s has no key %q; it has %s", kind, text.Clip(key.Value, 40), known)
		}
	}
	return t
}

func (p *parser) workflow(n *yaml.Node) (w Workflow) {
	p.entry(n, "a workflow test", &w.Head, fields{
		"input": p.input(&w.Input), "approve": p.names(&w.Approve), "deny": p.names(&w.Deny),
		"stepOutputs": p.values(&w.StepOutputs), "signals": p.values(&w.Signals), "stubs": p.stubs(&w.Stubs),
		"expect": p.expect(&w.Text, fields{
			"reaches": p.names(&w.Reaches), "avoids": p.names(&w.Avoids),
			"exitCode": p.number(&w.ExitCode, 0, 255), "json": p.json(&w.JSON),
		}),
	})
	return w
}

// stubs reads a list that may be empty, which still keeps every write from being sent.
func (p *parser) stubs(into *[]store.Stub) reader {
	return func(list *yaml.Node) {
		*into = []store.Stub{}
		listOf(p, into, func(n *yaml.Node) (s store.Stub) {
			known := fields{"request": p.text(&s.Request), "status": p.number(&s.Status, 200, 599),
				"reply": p.json(&s.Reply)}
			if p.object(n, "a stub", known, "request"); s.Request != "" {
				if err := luaexec.Stub(s).Check(); err != nil {
					p.fail(n, "%v", err)
				}
			}
			return s
		})(list)
	}
}
