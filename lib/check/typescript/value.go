package typescript

import (
	"math"
	"slices"
	"strconv"
)

// maxSteps bounds how many names are followed to one value, which also ends a cycle.
const maxSteps = 32

// Value follows a name, a property or a member of an object to the expression that it stands for. Where that is not
// fixed, as for a parameter or a variable that is assigned again, it returns the last node that it reached.
func (n *Node) Value() *Node { return n.value(maxSteps) }

func (n *Node) value(steps int) *Node {
	var next *Node
	switch {
	case n == nil || steps == 0:
	case n.Is(Identifier) && n.Decl.Is(Class, Function):
		return n.Decl
	case n.Is(Identifier) && n.Decl.Is(Variable, DefaultExport, Binding) && !n.Decl.reassigned:
		if declared := n.Decl.value(steps - 1); declared != n.Decl {
			return declared
		}
	case n.Is(Variable, Property, ClassField, EnumMember, JSXAttribute):
		next = n.Get("initializer")
	case n.Is(DefaultExport):
		next = n.Callee()
	case n.Is(Shorthand):
		next = n.Get("name")
	case n.Is(Binding) && n.Parent.Is(ObjectPattern):
		next = n.Parent.Parent.value(steps-1).prop(n.key(), steps/2)
	case n.Is(Member):
		// The compiler's link for any other member may lead to a type's origin, such as a schema, and not to a value.
		if decl := n.Get("name").Decl; decl.Is(Variable, Function, Class, Method, ClassField, EnumMember) {
			if !decl.reassigned {
				next = decl
			}
		} else {
			next = n.Callee().value(steps/2).prop(n.Name(), steps/2)
		}
	}
	if next == nil {
		return n
	}
	return next.value(steps - 1)
}

// key returns the property that a Binding takes.
func (n *Node) key() string {
	if renamed := n.Get("propertyName"); renamed != nil {
		return renamed.Text
	}
	return n.Name()
}

// Prop returns the declaration of a property of the object or class that the node stands for. It looks into spread
// objects, base classes, and the object that a constructor hands to super.
func (n *Node) Prop(name string) *Node { return n.Value().prop(name, maxSteps/4) }

func (n *Node) prop(name string, steps int) *Node {
	if !n.Is(Object, Class) || steps == 0 {
		return nil
	}
	var inherited []*Node
	for _, child := range slices.Backward(n.Children) {
		switch {
		case child.Is(Property, Shorthand, Method, Getter, ClassField) && child.Name() == name:
			return child
		case child.Is(Spread):
			if found := child.Callee().value(steps).prop(name, steps/2); found != nil {
				return found
			}
		case child.Is(Constructor):
			for _, call := range child.Subtree() {
				if call.Is(Call) && call.Callee().Is(Super) {
					inherited = append(inherited, call.Arg(0))
				}
			}
		}
	}
	for _, source := range append(inherited, n.Bases()...) {
		if found := source.value(steps).prop(name, steps/2); found != nil {
			return found
		}
	}
	return nil
}

// IsOpen reports whether the node may have properties that Prop cannot see.
func (n *Node) IsOpen() bool {
	value := n.Value()
	return !value.Is(Object, Class) || slices.ContainsFunc(value.Children, func(child *Node) bool {
		return child.Is(Spread) && !child.Callee().Value().Is(Object)
	})
}

// Bases returns the names that a class extends and implements.
func (n *Node) Bases() (names []*Node) {
	for _, clause := range n.Children {
		if clause.Is(heritageClause) {
			for _, base := range clause.Children {
				names = append(names, base.Callee())
			}
		}
	}
	return names
}

// Str returns the string that the node stands for, if it is fixed.
func (n *Node) Str() (string, bool) {
	if value := n.Value(); value.Is(String, PlainTemplate) {
		return value.Text, true
	}
	return "", false
}

// Num returns the number that the node stands for, if it is fixed. It works out arithmetic, such as 5 * 60.
func (n *Node) Num() (float64, bool) { return n.num(maxSteps / 4) }

func (n *Node) num(steps int) (float64, bool) {
	switch value := n.Value(); {
	case steps == 0:
	case value.Is(Number), value.Is(Identifier) && value.Text == "Infinity":
		number, err := strconv.ParseFloat(value.Text, 64)
		return number, err == nil
	case value.Is(Member) && value.Callee().Name() == "Number" && value.Name() == "POSITIVE_INFINITY":
		return math.Inf(1), true
	case value.Is(Prefix) && value.Text == "-":
		number, ok := value.Get("operand").num(steps - 1)
		return -number, ok
	case value.Is(Binary) && value.IsOperator("*", "/", "+", "-"):
		left, leftOK := value.Get("left").num(steps - 1)
		right, rightOK := value.Get("right").num(steps - 1)
		results := map[string]float64{"*": left * right, "/": left / right, "+": left + right, "-": left - right}
		return results[value.Text], leftOK && rightOK
	}
	return 0, false
}

// Path says where a value comes from, through variables, destructuring and await: the parameter, call, import or
// other root, and the members taken from it. For `const { body } = event; body.url` it gives event, and body and url.
func (n *Node) Path() (root *Node, members []string) {
	for range maxSteps {
		var next *Node
		switch {
		case n.Is(Member, Element):
			members, next = append(members, n.Name()), n.Callee()
		case n.Is(Await):
			next = n.Callee()
		case n.Is(Identifier) && n.Decl.Is(Variable, Binding, Parameter) && !n.Decl.reassigned:
			next = n.Decl
		case n.Is(Variable):
			next = n.Get("initializer")
		case n.Is(Binding) && n.Parent.Is(ObjectPattern):
			if n.Text != "..." {
				members = append(members, n.key())
			}
			next = n.Parent.Parent
		}
		if next == nil {
			break
		}
		n = next
	}
	slices.Reverse(members)
	return n, members
}

// From reports whether the node's Path starts at root, with these members.
func (n *Node) From(root *Node, members ...string) bool {
	start, taken := n.Path()
	return root != nil && start == root && len(taken) >= len(members) && slices.Equal(taken[:len(members)], members)
}

// Returned returns the expressions that a function returns.
func (n *Node) Returned() (results []*Node) {
	body := n.Get("body")
	if body != nil && !body.Is(Block) {
		return []*Node{body}
	}
	for _, inner := range body.Subtree() {
		if inner.Is(Return) && inner.Callee() != nil && inner.Function() == n {
			results = append(results, inner.Callee())
		}
	}
	return results
}

// Called returns a function with every function of the project that it calls, however indirectly.
func (n *Node) Called() []*Node {
	if !n.IsFunction() {
		return nil
	}
	functions, seen := []*Node{n}, map[*Node]bool{n: true}
	for i := 0; i < len(functions); i++ {
		for _, call := range functions[i].Subtree() {
			if !call.Is(Call) {
				continue
			}
			if target := call.Callee().Value(); target.IsFunction() && !seen[target] && !functions[i].Contains(target) {
				functions, seen[target] = append(functions, target), true
			}
		}
	}
	return functions
}

// Running returns every node of a function and of the functions that it calls.
func (n *Node) Running() (nodes []*Node) {
	for _, function := range n.Called() {
		nodes = append(nodes, function.Subtree()...)
	}
	return nodes
}
