// Package document holds a YAML or JSON file as a plain tree. It links no YAML
// reader, so that a hook can take the tree from another process.
package document

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// A Kind is what a Node is.
type Kind int

// The kinds. A null is an empty scalar.
const (
	Scalar Kind = iota
	List
	Map
)

// A Node is a value. Each method takes nil for a value that is missing.
type Node struct {
	Kind Kind   `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
	// Key is the name that a Map has for it.
	Key   string  `json:"key,omitempty"`
	Items []*Node `json:"items,omitempty"`
	// Line is where it starts, or 0 if that is not known.
	Line int `json:"line,omitempty"`
}

// A Reader returns the document in a text.
type Reader func(text string) (*Node, error)

// Get returns the value at a path of keys. Of two equal keys, the last counts.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		var found *Node
		for _, entry := range n.Entries() {
			if entry.Key == key {
				found = entry
			}
		}
		n = found
	}
	return n
}

// Is reports whether the value is there, and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Entries returns the values of a Map.
func (n *Node) Entries() []*Node {
	if !n.Is(Map) {
		return nil
	}
	return n.Items
}

// List returns the items of a List. Any other value is a list of one.
func (n *Node) List() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// String returns the text of a Scalar.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Strings returns the texts in a List that are not empty.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.List() {
		if item.Text != "" {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// JSON reads JSON.
func JSON(text string) (*Node, error) {
	if !json.Valid([]byte(text)) { // it also bounds the nesting
		return nil, errors.New("it is not valid JSON")
	}
	return fromJSON(gjson.Parse(text), 0), nil
}

// WithoutComments returns the JSON in a file that may have comments and trailing commas.
func WithoutComments(text string) string {
	return string(pretty.Spec([]byte(strings.TrimPrefix(text, "\uFEFF"))))
}

func fromJSON(value gjson.Result, depth int) *Node {
	const maxDepth = 16 // no setting that we read lies deeper, and each level scans its text again
	n := &Node{Kind: List}
	switch {
	case value.Type != gjson.JSON || depth == maxDepth:
		return &Node{Text: value.String()}
	case value.IsObject():
		n.Kind = Map
	}
	value.ForEach(func(key, item gjson.Result) bool {
		child := fromJSON(item, depth+1)
		child.Key = key.Str
		n.Items = append(n.Items, child)
		return true
	})
	return n
}
