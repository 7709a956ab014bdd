package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
)

// arithmetic follows the substitutions in an expression that is not itself
// evaluated, and forgets the variables that it assigns.
func (w *walker) arithmetic(expr syntax.Node) {
	forget := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok && word.Lit() != "" {
			w.assign(word.Lit(), scalar(Unknown("$"+word.Lit())))
		}
	}
	complete := parse.Walk(expr, func(node syntax.Node) bool {
		w.step()
		switch node := node.(type) {
		case *syntax.Word:
			if name, _, assigns := strings.Cut(w.word(node).text, "="); assigns { // let "n = 1"
				w.assign(strings.Trim(name, " +-*/"), scalar(unknownText()))
			}
			return false
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				forget(node.X)
			}
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && op != "==" && op != "!=" && op != "<=" &&
				op != ">=" {
				forget(node.X)
			}
		}
		return true
	})
	if !complete {
		panic(limit{why: "it is nested too deeply"})
	}
}

// calculate follows an expression, and returns its value if that is known.
func (w *walker) calculate(expr syntax.ArithmExpr) (int, bool) {
	const maxNesting = 8
	if n, ok := w.number(expr, maxNesting); ok {
		return n, true
	}
	if expr != nil {
		w.arithmetic(expr)
	}
	return 0, false
}

// number works out the sums and comparisons with which scripts read their
// arguments. It follows nothing. A sum in a loop is unknown, so that a counter does not unroll it.
func (w *walker) number(expr syntax.ArithmExpr, nesting int) (int, bool) {
	if nesting == 0 {
		return 0, false
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		text := strings.Trim(w.source.of(expr), `"`)
		if name := strings.Trim(text, "${}"); text != name || strings.Trim(text, "0123456789") != "" {
			if name != "#" && strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
				return 0, false
			}
			text = w.lookup(name).first().text
		}
		n, err := strconv.ParseInt(text, 10, 32)
		return int(n), err == nil && strconv.FormatInt(n, 10) == text // 010 is octal
	case *syntax.ParenArithm:
		return w.number(expr.X, nesting-1)
	case *syntax.UnaryArithm:
		if expr.Op == syntax.Not {
			n, ok := w.number(expr.X, nesting-1)
			return truth(n == 0), ok
		}
	case *syntax.BinaryArithm:
		if sum := expr.Op == syntax.Add || expr.Op == syntax.Sub; sum && w.loops > 0 {
			return 0, false
		}
		if a, ok := w.number(expr.X, nesting-1); ok {
			b, ok := w.number(expr.Y, nesting-1)
			n, known := operation(a, expr.Op, b)
			return n, ok && known
		}
	}
	return 0, false
}

func operation(a int, op syntax.BinAritOperator, b int) (int, bool) {
	switch op {
	case syntax.Add:
		return a + b, true
	case syntax.Sub:
		return a - b, true
	case syntax.Eql:
		return truth(a == b), true
	case syntax.Neq:
		return truth(a != b), true
	case syntax.Lss:
		return truth(a < b), true
	case syntax.Leq:
		return truth(a <= b), true
	case syntax.Gtr:
		return truth(a > b), true
	case syntax.Geq:
		return truth(a >= b), true
	}
	return 0, false
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
