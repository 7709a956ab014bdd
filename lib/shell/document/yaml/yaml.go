// Package yaml reads YAML into a document. It is too large for a hook to link.
package yaml

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/shell/document"
)

// The limits of a document once its aliases are written out.
const (
	maxNodes = 200_000
	maxBytes = 16 << 20
	maxDepth = 100
)

// Read returns the first document in a text, with aliases and merge keys resolved.
func Read(text string) (*document.Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, err
	}
	if len(root.Content) == 0 {
		return &document.Node{}, nil
	}
	var c converter
	node := c.convert(root.Content[0], 0)
	if c.tooLarge {
		return nil, errors.New("its aliases make it too large")
	}
	return node, nil
}

type converter struct {
	nodes, bytes int
	tooLarge     bool
}

func (c *converter) convert(from *yaml.Node, depth int) *document.Node {
	c.nodes, c.bytes = c.nodes+1, c.bytes+len(from.Value)
	n := &document.Node{Line: from.Line}
	if c.tooLarge = c.tooLarge || c.nodes > maxNodes || c.bytes > maxBytes || depth > maxDepth; c.tooLarge {
		return n
	}
	switch from.Kind {
	case yaml.AliasNode:
		return c.convert(from.Alias, depth+1)
	case yaml.SequenceNode:
		n.Kind = document.List
		for _, item := range from.Content {
			n.Items = append(n.Items, c.convert(item, depth+1))
		}
	case yaml.MappingNode:
		n.Kind, n.Items = document.Map, c.entries(from.Content, depth+1)
	default:
		if from.Tag != "!!null" {
			n.Text = from.Value
		}
	}
	return n
}

// entries puts merged entries first, and keeps those whose key no other has.
func (c *converter) entries(content []*yaml.Node, depth int) []*document.Node {
	var own, sources, merged []*document.Node
	taken := map[string]bool{}
	for pair := range slices.Chunk(content, 2) {
		value := c.convert(pair[1], depth)
		if pair[0].Tag == "!!merge" {
			sources = append(sources, value.List()...)
			continue
		}
		value.Key = c.convert(pair[0], depth).Text
		own, taken[value.Key] = append(own, value), true
	}
	for _, source := range sources {
		for _, entry := range source.Entries() {
			if !taken[entry.Key] {
				merged, taken[entry.Key] = append(merged, entry), true
			}
		}
	}
	return append(merged, own...)
}
