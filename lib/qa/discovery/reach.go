package discovery

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"lua-agent-builder/lib/text"
)

// These methods find the code of a bundle that may run. Those in effects.go judge what it uses.

// load notes the top-level names, and then follows what runs when the bundle is loaded. That includes its exports.
func (in *inspection) load() {
	var atLoad []js.INode
	declare := func(v *js.Var, value js.INode) {
		in.declared[declaration(v)] = append(in.declared[declaration(v)], value)
	}
	for _, statement := range in.tree.List {
		switch s := statement.(type) {
		case *js.FuncDecl:
			declare(s.Name, s)
		case *js.ClassDecl:
			declare(s.Name, s)
			atLoad = append(atLoad, s)
		case *js.VarDecl:
			for _, element := range s.List {
				if v, ok := element.Binding.(*js.Var); !ok {
					atLoad = append(atLoad, &element)
				} else if element.Default != nil {
					declare(v, element.Default)
					in.bind(&element)
					atLoad = append(atLoad, element.Default)
				}
			}
		default:
			atLoad = append(atLoad, s)
		}
	}
	for _, n := range atLoad {
		if in.vendor(n) == "" {
			in.evaluate(n)
		}
	}
}

// evaluate follows what making a value runs. A function or a package does nothing until it is used.
func (in *inspection) evaluate(n js.INode) {
	switch n := n.(type) {
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl, *js.Var:
	case *js.ClassDecl:
		for _, element := range n.List {
			if element.StaticBlock != nil {
				js.Walk(in, element.StaticBlock)
			} else if element.Static && element.Init != nil {
				in.evaluate(element.Init)
			}
		}
	case *js.ObjectExpr:
		for _, property := range n.List {
			in.evaluate(property.Value)
		}
	default:
		if in.packageOf(n) == "" {
			js.Walk(in, n)
		}
	}
}

// Enter follows one node of the code that may run.
func (in *inspection) Enter(n js.INode) js.IVisitor {
	switch n := n.(type) {
	case *js.CallExpr, *js.NewExpr:
		callee, args := callIn(n)
		in.use(referenceOf(callee), args)
		js.Walk(in, args)
		return nil
	case *js.DotExpr, *js.IndexExpr, *js.Var:
		in.use(referenceOf(n.(js.IExpr)), nil)
		return nil
	case *js.BinaryExpr:
		if zero, ok := n.X.(*js.LiteralExpr); ok && n.Op == js.AndToken && zero.String() == "0" {
			return nil // 0 && (module.exports = {…}) is the bundler's note of the exports' names
		}
	case *js.ClassDecl:
		in.class(n)
		return nil
	case *js.BindingElement:
		in.bind(n)
	case *js.BindingObjectItem:
		in.picks = in.picks || n.Key.IsComputed()
		in.member(n.Key.String(), n.Key.Literal.Data, false)
	case *js.Property:
		in.property(n)
	case *js.LiteralExpr:
		in.hosts = append(in.hosts, hostsIn(string(n.Data))...)
		in.literal(n.Data)
	case *js.TemplateExpr:
		in.hosts = append(in.hosts, hostsIn(n.String())...)
		for _, part := range n.List {
			in.literal(part.Value)
		}
		in.literal(n.Tail)
	}
	return in
}

func (*inspection) Exit(js.INode) {}

func (in *inspection) property(p *js.Property) {
	switch value := p.Value.(type) {
	case *js.MethodDecl:
		in.defined[value.Name.String()] = true
	case *js.ArrowFunc, *js.FuncDecl:
		in.defined[cmp.Or(p.Name, &js.PropertyName{}).String()] = true
	case *js.LiteralExpr:
		verb := strings.ToUpper(stringIn(value))
		if p.Name != nil && p.Name.String() == "method" && text.Listed("POST PUT PATCH DELETE", verb) {
			in.onRequests = append(in.onRequests, finding{EffectLikely, value.Data, verb + " request"})
		}
	}
}

func (in *inspection) class(c *js.ClassDecl) {
	js.Walk(in, c.Extends)
	for _, element := range c.List {
		name, body := element.Name, js.INode(element.Init)
		_, waits := body.(*js.ArrowFunc)
		if m := element.Method; m != nil {
			name, body, waits = m.Name, m, !m.Get && !m.Set
		} else if element.StaticBlock != nil {
			body = element.StaticBlock
		}
		key := strings.Trim(name.String(), `"'`)
		in.defined[key] = in.defined[key] || waits
		implicit := name.IsComputed() || text.Listed("constructor then toJSON toString valueOf", key)
		if waits && !implicit && !in.named[key] && !in.named[""] {
			in.waiting[key] = append(in.waiting[key], body)
		} else {
			js.Walk(in, body)
		}
	}
}

// release follows the methods of a name. A computed name, "", may be any.
func (in *inspection) release(name string) {
	in.named[name] = true
	for _, key := range slices.Sorted(maps.Keys(in.waiting)) {
		if bodies := in.waiting[key]; key == name || name == "" {
			delete(in.waiting, key)
			for _, body := range bodies {
				js.Walk(in, body)
			}
		}
	}
}

// use judges a reference. args is nil unless it is called.
func (in *inspection) use(r reference, args *js.Args) {
	for _, name := range r.computed {
		js.Walk(in, name)
	}
	v, isVar := r.root.(*js.Var)
	from := in.packageOf(r.root)
	switch {
	case !isVar:
		js.Walk(in, r.root)
	case !in.reached[v]:
		in.reached[v] = true
		for _, value := range in.declared[v] {
			in.follow(value, from)
		}
	}
	switch {
	case from != "":
		in.usePackage(from, r, args)
	case r.global() != "":
		in.useGlobal(r, args)
	case len(r.names) == 0 && !isVar && r.root.String() == "import":
		in.note(finding{EffectUnknown, nil, "imports at run time"})
	}
	if args != nil && text.Listed("call apply", r.last()) {
		r.names = r.names[:len(r.names)-1] // f.call(…) calls f
	}
	if args != nil && len(r.names) == 0 && from == "" && !in.inSight(r.root) {
		in.callsValues = in.callsValues || !in.isBundlers(r.token)
	}
	for i, name := range r.names {
		called := args != nil && i == len(r.names)-1
		// A computed name that is only read is most often an index. On this or a top-level object it may be a method's.
		mayBeMethod := called || in.declared[v] != nil || !isVar && r.root.String() == "this"
		switch {
		case from != "" && from != "crypto" && !isVar && writingMethod().MatchString(name):
			in.member(name, r.token, called) // lodash hands back the record that it was given
		case from != "" || r.global() != "":
			if name != "" {
				in.release(name) // it may hold an object of the project's
			}
		case name != "" || mayBeMethod:
			in.member(name, r.token, called)
		default:
			in.picks = in.picks || !areNumbers(r.computed) && !in.isBundlers(r.token)
		}
	}
}

// inSight reports whether it is known which function a callee is.
func (in *inspection) inSight(callee js.IExpr) bool {
	switch callee := callee.(type) {
	case *js.Var:
		return callee.Decl == js.NoDecl || callee.Decl == js.FunctionDecl || in.declared[callee] != nil
	case *js.FuncDecl, *js.ArrowFunc, *js.ClassDecl, *js.LiteralExpr: // the literal is super
		return true
	}
	return false
}

// areNumbers reports whether the computed names are all plain numbers, as in list[0].
func areNumbers(computed []js.IExpr) bool {
	return !slices.ContainsFunc(computed, func(e js.IExpr) bool {
		literal, ok := e.(*js.LiteralExpr)
		return !ok || !js.IsNumeric(literal.TokenType)
	})
}

// follow goes into the value of a top-level name. Of a package's, only what the project handed to it is followed.
func (in *inspection) follow(value js.INode, from string) {
	if from == "" {
		js.Walk(in, value)
		return
	}
	e, _ := value.(js.IExpr)
	if in.vendor(value) != "" {
		return
	}
	root := referenceOf(e).root
	if callee, args := callIn(root); callee != nil {
		in.follow(callee, from)
		for _, arg := range args.List {
			if other := in.packageOf(arg.Value); other != from || text.Listed(inertPackages, other) {
				js.Walk(in, arg.Value)
			}
		}
	} else if v, _ := root.(*js.Var); in.declared[v] != nil && text.Listed(inertPackages, from) {
		js.Walk(in, v)
	}
}
