package syntax

import (
	"fmt"
	"strings"

	"lua-agent-builder/lib/lua/number"
)

const (
	// MaxSource is the length of the longest chunk, for those who read one.
	MaxSource = 16 << 20
	// maxNesting bounds the depth of blocks and expressions, as in other Luas.
	maxNesting = 200
	// maxChain bounds a run such as a+b+c or a.b.c, which also deepens the tree.
	maxChain = 10_000
)

type parser struct {
	lexer    lexer
	token    token
	nesting  int
	function *functionScope
	chunk    *Chunk
}

// Parse parses a chunk. The chunk is a variadic function with the given
// parameters. A byte order mark and a first line that starts with # are skipped.
func Parse(source string, parameters ...string) (chunk *Chunk, err error) {
	defer Recover(&err)
	switch {
	case strings.HasPrefix(source, "\xff\xfe"), strings.HasPrefix(source, "\xfe\xff"):
		fail(1, "the script is saved as UTF-16: save it as UTF-8")
	case strings.HasPrefix(source, "\x1b"):
		fail(1, "the chunk is compiled: only source text can be loaded")
	}
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF"))
	if strings.HasPrefix(source, "#") {
		source = "-- " + source
	}
	p := parser{lexer: lexer{rest: source, line: 1}, chunk: &Chunk{Function: Function{Variadic: true}}}
	p.advance()
	p.functionBody(&p.chunk.Function, parameters)
	p.expect(kindEnd)
	return p.chunk, nil
}

// Recover turns a panic with an *Error into the result of the function that defers it.
func Recover(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

func (p *parser) advance() token {
	passed := p.token
	switch passed.kind {
	case "//", "&", "|", "~", "<<", ">>":
		p.chunk.ExpectsIntegers = true
	case kindNumber:
		p.chunk.HasRoundedNumeral = p.chunk.HasRoundedNumeral || number.IsRounded(passed.text, passed.number)
	}
	p.token = p.lexer.next()
	return passed
}

func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) accept(kind string) bool {
	found := p.token.kind == kind
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(kind string) token {
	if p.token.kind != kind {
		p.unexpected("'" + kind + "' expected")
	}
	return p.advance()
}

// expectClosing takes the token that closes an earlier one.
func (p *parser) expectClosing(kind string, opening token) {
	if p.token.kind != kind && p.token.line != opening.line {
		p.unexpected(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", kind, opening.text, opening.line))
	}
	p.expect(kind)
}

func (p *parser) unexpected(message string) {
	switch kind := p.token.kind; kind {
	case "!=":
		unsupported(p.token.line, "'!='", "write ~=")
	case "&&", "||", "!":
		unsupported(p.token.line, "'"+kind+"'", "write and, or, not")
	}
	fail(p.token.line, "%s near '%.40s' (the dialect is %s)", message, p.token.text, Dialect)
}

// nest counts a level of recursion, and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.nesting++; p.nesting > maxNesting {
		fail(p.token.line, "chunk has too many syntax levels (the limit is %d)", maxNesting)
	}
	return func() { p.nesting-- }
}

// limitChain refuses one more link of an overlong chain.
func (p *parser) limitChain(links int) {
	if links > maxChain {
		fail(p.token.line, "expression is too long (the limit is %d operators)", maxChain)
	}
}

// list parses items that commas separate.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) name() string { return p.expect(kindName).text }
