// Package syntax parses the bridge's dialect of Lua: that of LuaJIT, plus the
// integer division, bitwise operators and <const> of later versions.
//
// Parsing also binds each name to its declaration and each goto to its label,
// so a tree that Parse returns has no errors of scope left in it.
package syntax

import "fmt"

// Dialect names the language in messages.
const Dialect = "Lua 5.1 with LuaJIT's extensions"

// An Error is a fault in a program's text.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Message) }

// A Chunk is a parsed source.
type Chunk struct {
	Function
	// ExpectsIntegers tells whether it has syntax that only a Lua with 64-bit integers takes.
	ExpectsIntegers bool
	// HasRoundedNumeral tells whether it has a whole numeral that a float does not hold.
	HasRoundedNumeral bool
	// ExpectsEnv tells whether it uses a global where Lua 5.2 would look into a local _ENV, or assigns _ENV.
	ExpectsEnv bool
}

// A Variable is one declaration of a local.
type Variable struct {
	Name string
	// captured: an inner function uses it. assigned: it changes after its declaration.
	captured, assigned, constant bool
	// isFunction: it was declared by "local function".
	isFunction bool
}

// IsAlwaysFunction tells whether the variable holds one function all its life.
func (v *Variable) IsAlwaysFunction() bool { return v.isFunction && !v.assigned }

// Shared tells whether functions must see each other's changes to the variable.
// A closure can do with a copy of any other.
func (v *Variable) Shared() bool { return v.captured && v.assigned }

// An Expr is an expression.
type Expr interface{ expr() }

// A Stmt is a statement.
type Stmt interface{ stmt() }

type isExpr struct{}
type isStmt struct{}

func (isExpr) expr() {}
func (isStmt) stmt() {}

// The expressions. Those that can fail at run time have a line.
type (
	// Nil is the literal nil.
	Nil struct{ isExpr }
	// Vararg is the expression "...".
	Vararg struct{ isExpr }
	// Bool is true or false.
	Bool struct {
		isExpr
		Value bool
	}
	// Number is a numeral.
	Number struct {
		isExpr
		Value float64
	}
	// String is a string literal, with its escapes decoded.
	String struct {
		isExpr
		Value string
	}
	// Local names a local of this function or of an enclosing one.
	Local struct {
		isExpr
		Variable *Variable
	}
	// Global names a field of the environment.
	Global struct {
		isExpr
		Line int
		Name string
	}
	// Index is Object[Key].
	Index struct {
		isExpr
		Line        int
		Object, Key Expr
	}
	// Paren cuts a list of values to one.
	Paren struct {
		isExpr
		Inner Expr
	}
	// Unary is an operator with one operand.
	Unary struct {
		isExpr
		Line     int
		Operator string
		Operand  Expr
	}
	// Binary is an operator with two operands.
	Binary struct {
		isExpr
		Line        int
		Operator    string
		Left, Right Expr
	}
	// Table is a table constructor.
	Table struct {
		isExpr
		Line   int
		Fields []Field
	}
	// Function is a function's definition, or a whole chunk.
	Function struct {
		isExpr
		Line, LastLine int
		Parameters     []*Variable
		Variadic       bool
		Body           []Stmt
	}
	// Call is Callee(Arguments), or Callee:Method(Arguments). It is also a statement.
	Call struct {
		isExpr
		isStmt
		Line      int
		Callee    Expr
		Method    string
		Arguments []Expr
	}
)

// A Field is an entry of a table constructor. A positional one has no key.
type Field struct{ Key, Value Expr }

// The statements.
type (
	// Declare brings locals into scope. Those of a "local function" are
	// Recursive: they are in scope for their own values.
	Declare struct {
		isStmt
		Line      int
		Variables []*Variable
		Values    []Expr
		Recursive bool
	}
	// Assign stores values in locals, globals and fields.
	Assign struct {
		isStmt
		Targets, Values []Expr
	}
	// Do is a block.
	Do struct {
		isStmt
		Body []Stmt
	}
	// If runs the first branch whose condition holds.
	If struct {
		isStmt
		Branches []Branch
		Else     []Stmt
	}
	// While is a loop that tests before its body.
	While struct {
		isStmt
		Branch
	}
	// Repeat is a loop that ends when its condition holds after its body.
	Repeat struct {
		isStmt
		Branch
	}
	// NumericFor counts from Start to Limit.
	NumericFor struct {
		isStmt
		Line               int
		Variable           *Variable
		Start, Limit, Step Expr
		Body               []Stmt
	}
	// GenericFor runs over an iterator.
	GenericFor struct {
		isStmt
		Line      int
		Variables []*Variable
		Values    []Expr
		Body      []Stmt
	}
	// Return ends a function.
	Return struct {
		isStmt
		Values []Expr
	}
	// Break ends the innermost loop.
	Break struct{ isStmt }
	// Goto jumps to a label.
	Goto struct {
		isStmt
		Label *Label
	}
	// Label is the target of a goto.
	Label struct {
		isStmt
		Name string
	}
)

// A Branch is a condition with the statements that it governs.
type Branch struct {
	Condition Expr
	Body      []Stmt
}
