package modules

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

// yamlModule has lyaml's interface, but reads YAML 1.2, in which `no` is text and 010 is ten.
func yamlModule() *vm.Table {
	return vm.Funcs{"load": loadYAML, "dump": dumpYAML}.Table().SetField("null", Null)
}

func loadYAML(c vm.Call) int {
	given := options(c, "all", "big")
	stream, documents := yaml.NewDecoder(strings.NewReader(c.String(1))), vm.List()
	loader := yamlLoader{decoderOf(c, given), map[*yaml.Node]*vm.Table{}}
	for {
		var document yaml.Node
		err := stream.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		c.Check(err)
		documents.SetAt(documents.Len()+1, loader.value(document.Content[0], 0))
	}
	if lua.LVAsBool(given.Field("all")) {
		return c.Return(documents)
	} else if documents.Len() > 1 {
		c.Note("lyaml.load returned the first of several documents. With {all = true} it returns a list of all.")
	}
	return c.Return(documents.At(1))
}

type yamlLoader struct {
	decoder
	// anchored has the table of each anchor. Its aliases share that, so they cannot multiply the data.
	anchored map[*yaml.Node]*vm.Table
}

func (l yamlLoader) value(node *yaml.Node, depth int) lua.LValue {
	switch {
	case node.Kind == yaml.AliasNode:
		return l.value(node.Alias, depth)
	case node.Kind == yaml.ScalarNode:
		return l.scalar(node)
	case l.anchored[node] != nil:
		return l.anchored[node]
	case depth == maxDepth:
		l.c.Check(errTooDeep)
	}
	t := vm.Record()
	if node.Kind == yaml.SequenceNode {
		t = vm.List()
	}
	if node.Anchor != "" {
		l.anchored[node] = t
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			t.SetAt(i+1, l.value(child, depth+1))
		case i%2 == 0: // a key
		case node.Content[i-1].Tag == "!!merge":
			l.merge(t, l.value(child, depth+1), child.Line)
		default:
			l.c.RawSet(t, l.value(node.Content[i-1], depth+1), l.value(child, depth+1))
		}
	}
	return t
}

// merge adds the keys that a table lacks, from a mapping or from a list of them.
func (l yamlLoader) merge(into *vm.Table, from lua.LValue, line int) {
	sources := []lua.LValue{from}
	if list := vm.AsTable(from); list != nil && list.Shape() == vm.ListShape {
		sources = list.Items()
	}
	for _, source := range sources {
		mapping := vm.AsTable(source)
		if mapping == nil || mapping.Shape() != vm.RecordShape {
			l.c.Fail("yaml: line %d: << takes a mapping, or a list of them", line)
		}
		for key, value := range mapping.All() {
			if into.Get(key) == lua.LNil {
				into.Set(key, value)
			}
		}
	}
}

func (l yamlLoader) scalar(node *yaml.Node) lua.LValue {
	switch node.Tag {
	case "!!null":
		return Null
	case "!!bool":
		return lua.LBool(decodeScalar[bool](l.c, node))
	case "!!binary":
		return lua.LString(decodeScalar[string](l.c, node))
	case "!!int", "!!float":
		numeral := strings.ReplaceAll(node.Value, "_", "")
		n, err := strconv.ParseFloat(numeral, 64)
		if err != nil { // .inf, or another base
			if n = decodeScalar[float64](l.c, node); number.IsRounded(numeral, n) {
				l.c.Note(vm.Inexact)
			}
			return lua.LNumber(n)
		}
		value, err := l.number(numeral, n)
		l.c.Check(err)
		return value
	}
	return lua.LString(node.Value) // a date too
}

func decodeScalar[T bool | string | float64](c vm.Call, node *yaml.Node) (value T) {
	c.Check(node.Decode(&value))
	return value
}

// dumpYAML takes a list of documents.
func dumpYAML(c vm.Call) int {
	documents, isList := asArray(c.Table(1))
	if !isList {
		c.BadArg(1, "a list of documents expected: write lyaml.dump({value})")
	}
	var text strings.Builder
	for _, document := range documents {
		text.WriteString("---\n")
		stream := yaml.NewEncoder(&text)
		stream.SetIndent(2)
		c.Check(errors.Join(stream.Encode((&yamlDumper{c: c, size: text.Len()}).node(document)), stream.Close()))
		text.WriteString("...\n")
		c.Fit(text.Len())
	}
	return c.ReturnString(text.String())
}

type yamlDumper struct {
	c    vm.Call
	size int         // of the scalars so far
	open []*vm.Table // the tables that are being written
}

func (d *yamlDumper) node(value lua.LValue) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case *lua.LNilType, *null:
		node.Value = "null"
	case lua.LBool, *bigint:
		node.Value = value.String()
	case lua.LNumber:
		node.Value = string(appendNumber(d.c, nil, float64(value)))
		if n := float64(value); math.IsInf(n, 0) || math.IsNaN(n) {
			node.Value = strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(node.Value)
		}
	case lua.LString:
		node.SetString(string(value))
		if slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "<<"}, strings.ToLower(node.Value)) {
			node.Style = yaml.DoubleQuotedStyle // for readers of YAML 1.1
		}
	case *vm.Table:
		return d.table(value)
	default:
		d.c.Fail("YAML has no form for a %s", value.Type())
	}
	d.size += len(node.Value)
	d.c.Fit(d.size)
	return node
}

func (d *yamlDumper) table(t *vm.Table) *yaml.Node {
	if slices.Contains(d.open, t) {
		d.c.Fail("YAML is not written for a table that holds itself")
	} else if len(d.open) == maxDepth {
		d.c.Check(errTooDeep)
	}
	d.open = append(d.open, t)
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if items, isList := asArray(t); isList {
		for _, item := range items {
			node.Content = append(node.Content, d.node(item))
		}
	} else {
		node.Kind = yaml.MappingNode
		for _, key := range sortedKeys(t) {
			node.Content = append(node.Content, d.node(key), d.node(t.Get(key)))
		}
	}
	d.open = d.open[:len(d.open)-1]
	return node
}
