package discovery

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/text"
)

// maxFile bounds a bundle, its source map and a source file. Code beyond it has an unknown effect.
const maxFile = 64 << 20

// sources reads the text of a project's files, by their slash-separated names.
type sources struct {
	dir   string
	lines map[string][]string
}

func (s sources) read(name string) ([]byte, error) {
	return host.ReadFile(filepath.Join(s.dir, filepath.FromSlash(name)), maxFile)
}

// nameOf returns the project's name for a path. The project may have been
// compiled elsewhere, so the longest tail that names a file decides.
func (s sources) nameOf(file string) string {
	for tail, more := strings.ReplaceAll(file, `\`, "/"), true; more; _, tail, more = strings.Cut(tail, "/") {
		if _, err := os.Stat(filepath.Join(s.dir, tail)); err == nil && fs.ValidPath(tail) {
			return tail
		}
	}
	return path.Base(file)
}

// find returns the first line of a file that matches, from a line on.
func (s sources) find(name string, from int, matches func(line string) bool) (Evidence, bool) {
	if _, known := s.lines[name]; !known {
		content, _ := s.read(name) // a file that cannot be read has no such line
		s.lines[name] = strings.Split(string(content), "\n")
	}
	at := slices.IndexFunc(s.lines[name][min(from-1, len(s.lines[name])):], matches)
	return Evidence{File: name, Line: from + max(at, 0)}, at >= 0
}

// A bundle is the one JavaScript file that lua-cli compiles a primitive to, with all that it imports.
type bundle struct {
	sources
	code    []byte
	tree    *js.AST
	origins *sourcemap.Consumer
	// declared holds the value of each top-level name, and packages the package that it stands for, if any.
	declared map[*js.Var][]js.INode
	packages map[*js.Var]string
}

func (s sources) bundle(name string) (*bundle, error) {
	code, errCode := s.read(name)
	origins, errOrigins := s.read(name + ".map")
	if err := cmp.Or(errCode, errOrigins); err != nil {
		return nil, err
	}
	// With a spare byte the parser works in place, so its tokens are parts of code.
	b := &bundle{s, slices.Grow(code, 1), nil, nil, map[*js.Var][]js.INode{}, map[*js.Var]string{}}
	b.tree, errCode = js.Parse(parse.NewInputBytes(b.code), js.Options{})
	b.origins, errOrigins = sourcemap.Parse("", origins)
	return b, cmp.Or(errCode, errOrigins)
}

// origin returns the source and the line that a token of the bundle was compiled from.
func (b *bundle) origin(token []byte) (source string, line int) {
	offset := int(reflect.ValueOf(token).Pointer() - reflect.ValueOf(b.code).Pointer())
	if offset < 0 || offset > len(b.code) {
		return "", 0
	}
	before := b.code[:offset]
	row, column := 1+bytes.Count(before, []byte("\n")), offset-bytes.LastIndexByte(before, '\n')-1
	source, _, line, _, _ = b.origins.Source(row, column)
	return source, line
}

// locate returns a token's line in the project. lua-cli drops the SDK's imports
// from a file before it compiles it, so the real line is at or after the mapped one.
func (b *bundle) locate(token []byte) (Evidence, bool) {
	source, line := b.origin(token)
	compiled := strings.Split(b.origins.SourceContent(source), "\n")
	if line < 1 || line > len(compiled) {
		return Evidence{}, false
	}
	wanted := strings.TrimSpace(compiled[line-1])
	return b.find(b.nameOf(source), line, func(own string) bool { return strings.TrimSpace(own) == wanted })
}

// sourceOf returns the file that a part of the bundle came from. The bundler's own helpers have none.
func (b *bundle) sourceOf(n js.INode) string {
	var first firstLiteral
	js.Walk(&first, n)
	source, _ := b.origin(first)
	return source
}

// isBundlers reports whether a token is in one of the bundler's own helpers, which copy exports by computed names.
func (b *bundle) isBundlers(token []byte) bool {
	source, _ := b.origin(token)
	return token != nil && source == ""
}

// vendor returns the package that a part of the bundle came from, or "" for the project's own code.
func (b *bundle) vendor(n js.INode) string {
	parts := append([]string{""}, strings.Split(b.sourceOf(n), "node_modules/")[1:]...)
	return packageName(parts[len(parts)-1])
}

// packageName turns node:fs/promises into fs, and @a/b/c into @a/b.
func packageName(module string) string {
	name, rest, _ := strings.Cut(strings.TrimPrefix(module, "node:"), "/")
	if strings.HasPrefix(name, "@") {
		return name + "/" + packageName(rest)
	}
	return name
}

// A firstLiteral finds a token that stands where its node does. A variable's token is that of its first use.
type firstLiteral []byte

func (f *firstLiteral) Enter(n js.INode) js.IVisitor {
	if *f == nil {
		switch n := n.(type) {
		case *js.LiteralExpr:
			*f = n.Data
		case js.LiteralExpr:
			*f = n.Data
		}
		return f
	}
	return nil
}

func (*firstLiteral) Exit(js.INode) {}

// A reference is a value with the names that follow it, as in Data.get. A computed name is "".
type reference struct {
	root     js.IExpr
	names    []string
	computed []js.IExpr
	// token is the last name, or else the root's.
	token []byte
}

func referenceOf(e js.IExpr) (r reference) {
	switch e := e.(type) {
	case *js.DotExpr:
		r = referenceOf(e.X)
		r.names = append(r.names, e.Y.String())
		if name, ok := e.Y.(js.LiteralExpr); ok {
			r.token = name.Data
		}
	case *js.IndexExpr:
		r = referenceOf(e.X)
		r.names, r.computed = append(r.names, stringIn(e.Y)), append(r.computed, e.Y)
	case *js.GroupExpr:
		if pair, ok := e.X.(*js.CommaExpr); ok && len(pair.List) == 2 && pair.List[0].String() == "0" {
			return referenceOf(pair.List[1]) // (0, a.b) is how a bundle calls an import
		}
		return referenceOf(e.X)
	case *js.Var:
		r = reference{root: declaration(e), token: e.Data}
	default:
		r.root = e
	}
	return r
}

func (r reference) last() string { return append([]string{""}, r.names...)[len(r.names)] }

// global returns the root's name, if the bundle does not declare it.
func (r reference) global() string {
	if v, ok := r.root.(*js.Var); ok && v.Decl == js.NoDecl {
		return v.String()
	}
	return ""
}

func declaration(v *js.Var) *js.Var {
	for v.Link != nil {
		v = v.Link
	}
	return v
}

// stringIn returns the text of a string literal, and "" for any other expression.
func stringIn(e js.IExpr) string {
	if literal, ok := e.(*js.LiteralExpr); ok && literal.TokenType == js.StringToken {
		return string(literal.Data[1 : len(literal.Data)-1])
	}
	return ""
}

// callIn returns the function and the arguments of a call, with or without new.
func callIn(n js.INode) (callee js.IExpr, args *js.Args) {
	switch n := n.(type) {
	case *js.CallExpr:
		return n.X, &n.Args
	case *js.NewExpr:
		return n.X, cmp.Or(n.Args, &js.Args{})
	}
	return nil, nil
}

// packageOf returns the package that a value is, is a client of, or was computed by. It is "" if there is none.
func (b *bundle) packageOf(n js.INode) string {
	e, _ := n.(js.IExpr)
	root := referenceOf(e).root
	if v, ok := root.(*js.Var); ok {
		if _, known := b.packages[v]; !known && len(b.declared[v]) == 1 {
			b.packages[v] = "" // ends a circle
			if b.packages[v] = b.vendor(b.declared[v][0]); b.packages[v] == "" {
				b.packages[v] = b.packageOf(b.declared[v][0])
			}
		}
		return b.packages[v]
	}
	callee, args := callIn(root)
	if callee == nil {
		return ""
	}
	called, from := referenceOf(callee), b.packageOf(callee)
	v, _ := called.root.(*js.Var)
	_, isNew := root.(*js.NewExpr)
	switch {
	case called.global() == "require" && len(args.List) == 1:
		return packageName(stringIn(args.List[0].Value))
	case from == "" && len(args.List) > 0 && len(b.declared[v]) == 1 && b.sourceOf(b.declared[v][0]) == "":
		return b.packageOf(args.List[0].Value) // the bundler's wrapper of a CommonJS module
	case text.Listed(inertPackages, from), isNew, len(called.names) == 0 && len(args.List) == 0,
		text.Listed(httpClients, from) && called.last() == "create":
		return from
	}
	return ""
}
