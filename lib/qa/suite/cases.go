package suite

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/text"
)

// cases returns an entry once for each of its cases, with that case's keys in place of its own.
func (p *parser) cases(entry *yaml.Node) (all []*yaml.Node) {
	table := valueOf(entry, "cases")
	if table == nil {
		return []*yaml.Node{entry}
	}
	if table.Kind != yaml.SequenceNode || len(table.Content) == 0 {
		p.fail(table, "cases must be a list with at least one item")
		return nil
	}
	shared := without(entry, "cases")
	for _, row := range each(table) {
		if row.Kind != yaml.MappingNode {
			p.fail(row, "a case must have keys, such as input and expect")
			continue
		}
		merged := overlay(shared, row)
		if turns := valueOf(merged, "turns"); turns != nil && len(turns.Content) > 0 || valueOf(row, "say") != nil {
			merged = overlayLastTurn(overlay(shared, without(row, "say", "expect")), row)
		}
		if !p.bounded(merged) {
			break
		}
		all = append(all, merged)
	}
	return all
}

// overlayLastTurn puts the say and the expect of a case into a conversation's last turn.
func overlayLastTurn(conversation, row *yaml.Node) *yaml.Node {
	own := keysOf(row, func(key string) bool { return text.Listed("say expect", strings.ToLower(key)) })
	turns := &yaml.Node{Kind: yaml.SequenceNode, Line: row.Line, Content: []*yaml.Node{own}}
	if shared := valueOf(conversation, "turns"); shared != nil && len(shared.Content) > 0 {
		turns.Content = each(shared)
		last := &turns.Content[len(turns.Content)-1]
		*last = overlay(*last, own)
	}
	conversation = without(conversation, "turns")
	conversation.Content = append(conversation.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "turns"}, turns)
	return conversation
}

// overlay returns a mapping with another's keys in place of its own. Under input and expect it does so key by key.
func overlay(base, over *yaml.Node) *yaml.Node {
	merged := keysOf(base, func(key string) bool { return valueOf(over, key) == nil })
	merged.Line = over.Line
	for key, value := range pairs(over) {
		shared := valueOf(base, key.Value)
		bothHaveKeys := shared != nil && shared.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode
		if bothHaveKeys && text.Listed("input expect", strings.ToLower(key.Value)) {
			value = overlay(shared, value)
		}
		merged.Content = append(merged.Content, key, value)
	}
	if over.Style == yaml.FlowStyle { // in which a stray comma is a mistake
		merged.Style = over.Style
	}
	return merged
}

func valueOf(n *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(n) {
		if strings.EqualFold(key.Value, name) {
			return value
		}
	}
	return nil
}

func without(n *yaml.Node, names ...string) *yaml.Node {
	return keysOf(n, func(key string) bool { return !slices.Contains(names, strings.ToLower(key)) })
}

func keysOf(n *yaml.Node, keep func(key string) bool) *yaml.Node {
	kept := &yaml.Node{Kind: yaml.MappingNode, Style: n.Style, Line: n.Line}
	for key, value := range pairs(n) {
		if keep(key.Value) {
			kept.Content = append(kept.Content, key, value)
		}
	}
	return kept
}
