package modules

import (
	"errors"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"go.yaml.in/yaml/v3"

	"lua-agent-builder/lib/lua/vm"
	"lua-agent-builder/lib/text"
)

var (
	versionDirective = text.Pattern(`\A((?:[ \t]*(?:#.*)?\r?\n)*%YAML[ \t]+)1\.2`)
	// needsQuotes matches text that our encoder would leave bare, though some reader takes it for
	// something else, and text whose leading tab it would write as indentation.
	needsQuotes = text.Pattern(`^(?i:y|n|yes|no|on|off|<<|=|[-+]?\d[\d_]*((:[0-5]?\d)+(\.\d*)?|e\d+))$|^\s*\t`)
)

// yamlModule has lyaml's interface, but reads YAML 1.2, in which `no` is text and 010 is ten.
func yamlModule() *vm.Table {
	return vm.Funcs{"load": loadYAML, "dump": dumpYAML}.Table().SetField("null", Null)
}

func loadYAML(c vm.Call) int {
	given := options(c, "all", "big")
	source := versionDirective().ReplaceAllString(WithoutMark(c.String(1)), "${1}1.1") // the parser refuses any other
	stream, documents := yaml.NewDecoder(strings.NewReader(source)), vm.List()
	loader := yamlLoader{decoderOf(c, given), map[*yaml.Node]*vm.Table{}}
	for {
		var document yaml.Node
		err := stream.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && strings.HasSuffix(err.Error(), "cannot start any token") {
			c.Fail("%v, such as a tab in the indentation, or the ` of a Markdown fence", err)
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
	if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		l.c.Note("lyaml.load dropped a tag such as !Ref, and kept only the value after it.")
	}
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
	var merged []*yaml.Node
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			t.SetAt(i+1, l.value(child, depth+1))
		case i%2 == 0: // a key
		case node.Content[i-1].Tag == "!!merge":
			merged = append(merged, child)
		default:
			key := l.value(node.Content[i-1], depth+1)
			if t.Get(key) != lua.LNil {
				l.c.Note("A YAML mapping has a key twice, and lyaml.load kept only the last value.")
			}
			l.c.RawSet(t, key, l.value(child, depth+1))
		}
	}
	for _, child := range merged {
		l.merge(t, l.value(child, depth+1), child.Line)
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
		if err != nil {
			n = decodeScalar[float64](l.c, node)
			whole, inOtherBase := new(big.Int).SetString(numeral, 0)
			if !inOtherBase { // .inf or .nan
				return lua.LNumber(n)
			}
			numeral = whole.String()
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
	var out strings.Builder
	for _, document := range documents {
		out.WriteString("---\n")
		stream := yaml.NewEncoder(&out)
		stream.SetIndent(2)
		c.Check(errors.Join(stream.Encode((&yamlDumper{c: c, size: out.Len()}).node(document)), stream.Close()))
		out.WriteString("...\n")
		c.Fit(out.Len())
	}
	return c.ReturnString(out.String())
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
		if needsQuotes().MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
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
