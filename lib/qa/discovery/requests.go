package discovery

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"lua-agent-builder/lib/text"
)

// These methods judge an HTTP request by its method and its address.

// actionWords in an address mark a service that acts on a GET, such as /unsubscribe or /sendMessage.
const actionWords = `send post create add insert update set edit save delete remove destroy clear reset cancel refund
	charge pay transfer subscribe unsubscribe confirm approve reject trigger run exec execute start stop toggle
	enable disable activate deactivate publish submit notify logout hook hooks webhook reserve sendsms sendmail`

var (
	// address matches a literal that is a URL, a path or a query, or a part of one.
	address = text.Pattern(`^["'\x60}](?:https?://|[\w.-]*/|[?&]\w+=)\S*$`)
	// noAction matches where such a word is only a noun: ?start_date=, /post-code and Cloud Run's domain.
	noAction = text.Pattern(`(?i)[?&](?:start|stop)\w*=|post[_-]?code|\.run\.app`)
)

// request judges a call whose second argument may name a method. It reads only if its options are all in sight.
func (in *inspection) request(r reference, args *js.Args) {
	in.requests = true
	unseen := slices.ContainsFunc(args.List, func(arg js.Arg) bool { return arg.Rest })
	if len(args.List) > 1 {
		options, ok := args.List[1].Value.(*js.ObjectExpr)
		unseen = unseen || !ok || slices.ContainsFunc(options.List, func(p js.Property) bool {
			known := text.Listed("GET HEAD POST PUT PATCH DELETE", strings.ToUpper(stringIn(p.Value)))
			return p.Name == nil || p.Name.IsComputed() || p.Name.String() == "method" && !known
		})
	}
	if unseen {
		in.note(finding{EffectUnknown, r.token, "a request whose method is not in sight"})
	}
	in.get(r, args)
}

// get notes a request that reads by its method. That is no proof: a catch hook or an unsubscribe link acts on a GET.
func (in *inspection) get(r reference, args *js.Args) {
	unseen := finding{EffectUnknown, r.token, "a GET whose address is not in sight"}
	if in.gets = append(in.gets, unseen); len(args.List) > 0 && in.isFromOutside(args.List[0].Value) {
		in.doubts = append(in.doubts, unseen)
	}
}

// isFromOutside reports whether an address, but for its query, is a setting or a field of what a function was given.
func (in *inspection) isFromOutside(e js.IExpr) bool {
	r := referenceOf(e)
	switch root := r.root.(type) {
	case *js.TemplateExpr:
		next := root.Tail
		if len(root.List) > 1 {
			next = root.List[1].Value
		}
		return len(root.List) > 0 && string(root.List[0].Value) == "`${" && bytes.ContainsAny(next[1:2], "?&`") &&
			in.isFromOutside(root.List[0].Expr)
	case *js.BinaryExpr:
		_, isLonger := root.X.(*js.BinaryExpr)
		addsNoPath := root.Op != js.AddToken || isLonger || strings.HasPrefix(stringIn(root.Y), "?")
		return addsNoPath && in.isFromOutside(root.X)
	case *js.Var:
		return in.outside[root] || r.global() == "process" || root.Decl == js.ArgumentDecl && len(r.names) > 0
	}
	callee, _ := callIn(r.root)
	return callee != nil && referenceOf(callee).global() == "env"
}

// bind notes a variable that is given a value from outside.
func (in *inspection) bind(element *js.BindingElement) {
	if v, ok := element.Binding.(*js.Var); ok && element.Default != nil {
		in.outside[declaration(v)] = in.isFromOutside(element.Default)
	}
}

// literal judges a string, or a part of a template, which may be where a request goes.
func (in *inspection) literal(token []byte) {
	if !address().Match(token) {
		return
	}
	isPath := token[1] == '/' && len(Words(string(token))) > 0
	in.addressed = in.addressed || isPath || bytes.HasPrefix(token[1:], []byte("http"))
	words := Words(noAction().ReplaceAllString(string(token), " "))
	if i := slices.IndexFunc(words, func(word string) bool { return text.Listed(actionWords, word) }); i >= 0 {
		in.doubts = append(in.doubts, finding{EffectUnknown, token, "a request to an address with " + words[i]})
	}
}
