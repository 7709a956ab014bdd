package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lua-agent-builder/lib/shell/parse"
)

func or(a, b status) status {
	switch {
	case a == success || b == success:
		return success
	case a == failure && b == failure:
		return failure
	}
	return unsure
}

func and(a, b status) status { return or(a.not(), b.not()).not() }

// test decides the inside of [[ ]].
func (w *walker) test(expr syntax.TestExpr) status {
	w.descend()
	defer w.ascend()
	switch expr := expr.(type) {
	case *syntax.Word:
		return isEmpty(w.word(expr)).not()
	case *syntax.ParenTest:
		return w.test(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			result := w.test(expr.X).not()
			if next, ok := expr.X.(*syntax.BinaryTest); ok && (next.Op == syntax.AndTest || next.Op == syntax.OrTest) {
				return unsure // the parser reads ! a && b as ! (a && b)
			}
			return result
		}
		if operand, ok := expr.X.(*syntax.Word); ok {
			return w.unaryTest(expr.Op.String(), w.word(operand))
		}
	case *syntax.BinaryTest:
		left, isWord := expr.X.(*syntax.Word)
		right, areWords := expr.Y.(*syntax.Word)
		switch {
		case expr.Op == syntax.AndTest:
			result := and(w.test(expr.X), w.test(expr.Y))
			if next, ok := expr.Y.(*syntax.BinaryTest); ok && next.Op == syntax.OrTest {
				return unsure // the parser reads a && b || c as a && (b || c)
			}
			return result
		case expr.Op == syntax.OrTest:
			return or(w.test(expr.X), w.test(expr.Y))
		case !isWord || !areWords:
		case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
			subject := w.word(left)
			return matches(w.pattern(right), subject)
		case expr.Op == syntax.TsReMatch:
			return w.matchesExpression(w.word(left), right)
		case expr.Op == syntax.TsNoMatch:
			subject := w.word(left)
			return matches(w.pattern(right), subject).not()
		default:
			return binaryTest(w.word(left), expr.Op.String(), w.word(right))
		}
	}
	w.arithmetic(expr)
	return unsure
}

// testCommand decides test and [ in their short forms.
func (w *walker) testCommand(args []Word) status {
	for _, arg := range args {
		if arg.splits {
			return unsure
		}
	}
	i := slices.IndexFunc(args, Lit("-a").Equal)
	if i > 1 && w.FilesStay && !slices.ContainsFunc(args, Lit("-o").Equal) {
		return and(w.testCommand(args[:i]), w.testCommand(args[i+1:]))
	}
	switch {
	case len(args) == 1:
		return isEmpty(args[0]).not()
	case len(args) == 3 && !args[0].Is("!"):
		return binaryTest(args[0], args[1].text, args[2])
	case len(args) > 1 && args[0].Is("!") && !args[1].Could("=") && !args[1].Could("!="):
		return w.testCommand(args[1:]).not()
	case len(args) == 2:
		return w.unaryTest(args[0].text, args[1])
	}
	return unsure
}

func isEmpty(word Word) status {
	if !word.Known() && word.Could("") {
		return unsure
	}
	return statusOf(word.text == "")
}

// unaryTest leaves the tests of files undecided: a command may change them.
func (w *walker) unaryTest(op string, operand Word) status {
	switch op {
	case "-z":
		return isEmpty(operand)
	case "-n":
		return isEmpty(operand).not()
	case "-e", "-f", "-s", "-r":
		if w.FilesStay && w.exists(operand) {
			return success
		}
	}
	return unsure
}

// findsFile reports whether ls or stat is used as a test, for one file that is there.
func (w *walker) findsFile(args []Word) bool {
	if !args[0].Is("ls") && !args[0].Is("stat") {
		return false
	}
	isFlags := len(args) == 3 && args[0].Is("ls") && args[1].Known() && strings.TrimRight(args[1].text, "aAdlh1") == "-"
	return (len(args) == 2 || isFlags) && w.exists(args[len(args)-1])
}

func binaryTest(left Word, op string, right Word) status {
	if !left.Known() || !right.Known() {
		return unsure
	}
	switch op {
	case "=", "==":
		return statusOf(left.text == right.text)
	case "!=":
		return statusOf(left.text != right.text)
	}
	a, errA := strconv.Atoi(left.text)
	b, errB := strconv.Atoi(right.text)
	if errA != nil || errB != nil {
		return unsure
	}
	for _, comparison := range [...]struct {
		op    string
		holds bool
	}{{"-eq", a == b}, {"-ne", a != b}, {"-lt", a < b}, {"-le", a <= b}, {"-gt", a > b}, {"-ge", a >= b}} {
		if comparison.op == op {
			return statusOf(comparison.holds)
		}
	}
	return unsure
}

// matches decides whether a subject matches a pattern, in which * spans slashes.
func matches(pattern, subject Word) status {
	const maxWork = 1 << 20
	switch {
	case pattern.Is("*"):
		return success
	case !pattern.Known() || !subject.Known() || len(pattern.text)*len(subject.text) > maxWork ||
		strings.Contains(pattern.text, "[:") || strings.ContainsAny(pattern.text, "(|"):
		return unsure
	}
	noSlash := func(s string) string { return strings.ReplaceAll(s, "/", hole) }
	ok, err := path.Match(noSlash(strings.ReplaceAll(pattern.text, "[!", "[^")), noSlash(subject.text))
	if err != nil {
		return unsure
	}
	return statusOf(ok)
}

// matchesExpression decides =~, for an expression with no quote or escape, whose meaning depends on the shell.
func (w *walker) matchesExpression(subject Word, written *syntax.Word) status {
	const maxLength = 256
	pattern := w.word(written)
	if !subject.Known() || !pattern.Known() || len(pattern.text) > maxLength ||
		strings.ContainsAny(w.source.of(written)+pattern.text, "\\'\"{") || strings.Contains(subject.text, "\n") {
		return unsure
	}
	expression, err := regexp.CompilePOSIX(pattern.text)
	if w.spend(len(subject.text) * len(pattern.text)); err != nil {
		return unsure
	}
	return statusOf(expression.MatchString(subject.text))
}

// substitutes reports whether a node may hold a command of its own.
func substitutes(node syntax.Node) bool {
	found := false
	complete := parse.Walk(node, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			found = true
		}
		return !found
	})
	return found || !complete
}
