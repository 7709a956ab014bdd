package typescript

import (
	"slices"
	"strings"
)

// A Kind is a sort of node, by its name in the compiler's SyntaxKind.
type Kind string

// The kinds that callers ask for.
const (
	Array            Kind = "ArrayLiteralExpression"
	Arrow            Kind = "ArrowFunction"
	Await            Kind = "AwaitExpression"
	Binary           Kind = "BinaryExpression"
	Binding          Kind = "BindingElement"
	Block            Kind = "Block"
	Call             Kind = "CallExpression"
	Case             Kind = "CaseClause"
	Class            Kind = "ClassDeclaration"
	ClassField       Kind = "PropertyDeclaration"
	Conditional      Kind = "ConditionalExpression"
	Constructor      Kind = "Constructor"
	DefaultExport    Kind = "ExportAssignment"
	Element          Kind = "ElementAccessExpression"
	EnumMember       Kind = "EnumMember"
	Function         Kind = "FunctionDeclaration"
	FunctionValue    Kind = "FunctionExpression"
	Getter           Kind = "GetAccessor"
	Identifier       Kind = "Identifier"
	If               Kind = "IfStatement"
	Import           Kind = "ImportDeclaration"
	JSXAttribute     Kind = "JsxAttribute"
	JSXElement       Kind = "JsxElement"
	JSXOpening       Kind = "JsxOpeningElement"
	JSXSelfClosing   Kind = "JsxSelfClosingElement"
	Member           Kind = "PropertyAccessExpression"
	Method           Kind = "MethodDeclaration"
	New              Kind = "NewExpression"
	Number           Kind = "NumericLiteral"
	Object           Kind = "ObjectLiteralExpression"
	ObjectPattern    Kind = "ObjectBindingPattern"
	Parameter        Kind = "Parameter"
	PlainTemplate    Kind = "NoSubstitutionTemplateLiteral"
	Postfix          Kind = "PostfixUnaryExpression"
	Prefix           Kind = "PrefixUnaryExpression"
	Property         Kind = "PropertyAssignment"
	Return           Kind = "ReturnStatement"
	Shorthand        Kind = "ShorthandPropertyAssignment"
	SourceFile       Kind = "SourceFile"
	Spread           Kind = "SpreadAssignment"
	Statement        Kind = "ExpressionStatement"
	String           Kind = "StringLiteral"
	Super            Kind = "SuperKeyword"
	Switch           Kind = "SwitchStatement"
	Template         Kind = "TemplateExpression"
	TemplateHead     Kind = "TemplateHead"
	TemplateMiddle   Kind = "TemplateMiddle"
	TemplateSpan     Kind = "TemplateSpan"
	TemplateTail     Kind = "TemplateTail"
	This             Kind = "ThisKeyword"
	True             Kind = "TrueKeyword"
	Try              Kind = "TryStatement"
	Variable         Kind = "VariableDeclaration"
	heritageClause   Kind = "HeritageClause"
	computedProperty Kind = "ComputedPropertyName"
)

// A Node is one piece of syntax. Its methods take nil for a node that is not there.
type Node struct {
	Kind Kind
	// Field is the parent's slot that holds the node, as the compiler names it: "arguments", "body".
	Field string
	Line  int
	// Text is a name, the value of a literal, or an operator.
	Text string
	// Module and Export say what a name was imported as, if it does not lead to the project's own code.
	Module, Export string
	// Owner is set for a Member of a package's type, and names that type. Undeclared says that the type lacks the
	// member, which an index signature hides from the compiler.
	Owner      string
	Undeclared bool

	File     *File   `json:"-"`
	Parent   *Node   `json:"-"`
	Children []*Node `json:"-"`
	// Decl is the declaration of a name, if it is in the project, and Uses are the names that lead to a declaration.
	Decl *Node   `json:"-"`
	Uses []*Node `json:"-"`

	index      int
	subtree    []*Node
	reassigned bool
}

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...Kind) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// IsFunction reports whether the node is a function of any form.
func (n *Node) IsFunction() bool { return n.Is(Arrow, Function, FunctionValue, Method, Constructor) }

// IsText reports whether the node is a string, or a fixed part of a template.
func (n *Node) IsText() bool {
	return n.Is(String, PlainTemplate, TemplateHead, TemplateMiddle, TemplateTail)
}

// IsOperator reports whether the node applies one of the operators.
func (n *Node) IsOperator(operators ...string) bool {
	return n.Is(Binary, Prefix, Postfix) && slices.Contains(operators, n.Text)
}

// IsComparison reports whether the node tests for equality or its opposite.
func (n *Node) IsComparison() bool { return n.IsOperator("===", "!==", "==", "!=") }

// IsAssigned reports whether the node is the target of an assignment, ++ or --.
func (n *Node) IsAssigned() bool {
	assigns := n.Parent.Is(Binary) && strings.HasSuffix(n.Parent.Text, "=") &&
		!n.Parent.IsComparison() && !n.Parent.IsOperator("<=", ">=")
	return assigns && n.Field == "left" || n.Parent.IsOperator("++", "--")
}

// IsErased reports whether the node is gone when the code runs: it is in an import, or in what a class implements.
func (n *Node) IsErased() bool {
	return n.Enclosing(func(n *Node) bool {
		return n.Is(Import) || n.Is(heritageClause) && n.Text == "implements"
	}) != nil
}

// Get returns the child in a slot.
func (n *Node) Get(field string) *Node { return n.At(field, 0) }

// At returns the child at a position of a slot that holds a list.
func (n *Node) At(field string, position int) *Node {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Field == field {
			if position == 0 {
				return child
			}
			position--
		}
	}
	return nil
}

// Callee returns what a call calls, or what a Member or an Element is taken from.
func (n *Node) Callee() *Node { return n.Get("expression") }

// Arg returns an argument of a call.
func (n *Node) Arg(position int) *Node { return n.At("arguments", position) }

// Param returns a parameter of a function.
func (n *Node) Param(position int) *Node { return n.At("parameters", position) }

// Other returns the operand opposite to the node, in a Binary.
func (n *Node) Other() *Node {
	if n.Field == "left" {
		return n.Parent.Get("right")
	}
	return n.Parent.Get("left")
}

// Name returns the name of an identifier, a declaration, a property or a member, and "" if it has none that is fixed.
func (n *Node) Name() string {
	name := n.Get("name")
	switch {
	case n.Is(Identifier):
		return n.Text
	case n.Is(Element):
		key, _ := n.Get("argumentExpression").Str()
		return key
	case name == nil || name.Is(computedProperty):
		return ""
	}
	return name.Text
}

// Method returns NAME for a call of the form x.NAME(), and otherwise "".
func (n *Node) Method() string {
	if n.Is(Call) && n.Callee().Is(Member) {
		return n.Callee().Name()
	}
	return ""
}

// Subtree returns the node and all below it, in the order of the source.
func (n *Node) Subtree() []*Node {
	if n == nil {
		return nil
	}
	return n.subtree
}

// Has reports whether the node or one below it matches.
func (n *Node) Has(match func(*Node) bool) bool { return slices.ContainsFunc(n.Subtree(), match) }

// Contains reports whether inner is the node or is below it.
func (n *Node) Contains(inner *Node) bool {
	return n != nil && inner != nil && n.index <= inner.index && inner.index < n.index+len(n.subtree)
}

// Enclosing returns the nearest node above that matches.
func (n *Node) Enclosing(match func(*Node) bool) *Node {
	for n != nil {
		if n = n.Parent; n != nil && match(n) {
			return n
		}
	}
	return nil
}

// Function returns the nearest function above the node.
func (n *Node) Function() *Node { return n.Enclosing((*Node).IsFunction) }

// Top returns the top-level statement that holds the node.
func (n *Node) Top() *Node {
	for n.Parent != nil && n.Parent.Parent != nil {
		n = n.Parent
	}
	return n
}
