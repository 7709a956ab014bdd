package syntax

// unaryPower is how tightly the unary operators bind: only ^ binds tighter.
const unaryPower = 11

// binaryPower returns how tightly an operator binds, or 0 for another token.
func binaryPower(kind string) int {
	switch kind {
	case "or":
		return 1
	case "and":
		return 2
	case "<", ">", "<=", ">=", "==", "~=":
		return 3
	case "|":
		return 4
	case "~":
		return 5
	case "&":
		return 6
	case "<<", ">>":
		return 7
	case "..":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "//", "%":
		return 10
	case "^":
		return unaryPower + 1
	}
	return 0
}

func (p *parser) expression() Expr { return p.operation(0) }

// operation parses an expression whose operators bind tighter than floor.
func (p *parser) operation(floor int) Expr {
	defer p.nest()()
	left := p.operand()
	for links := 0; binaryPower(p.token.kind) > floor; links++ {
		p.limitChain(links)
		operator := p.advance()
		power := binaryPower(operator.kind)
		if operator.kind == ".." || operator.kind == "^" { // these group to the right
			power--
		}
		left = &Binary{Line: operator.line, Operator: operator.kind, Left: left, Right: p.operation(power)}
	}
	return left
}

func (p *parser) operand() Expr {
	first := p.token
	switch first.kind {
	case "not", "-", "#", "~":
		p.advance()
		operand := p.operation(unaryPower)
		if numeral, ok := operand.(*Number); ok && first.kind == "-" {
			return &Number{Value: -numeral.Value}
		}
		return &Unary{Line: first.line, Operator: first.kind, Operand: operand}
	case kindNumber:
		return &Number{Value: p.advance().number}
	case kindString:
		return &String{Value: p.advance().value}
	case "true", "false":
		return &Bool{Value: p.advance().kind == "true"}
	case "nil":
		p.advance()
		return &Nil{}
	case "...":
		if !p.function.variadic {
			p.unexpected("cannot use '...' outside a vararg function")
		}
		p.advance()
		return &Vararg{}
	case "{":
		return p.table()
	case "function":
		return p.functionLiteral(p.advance())
	}
	return p.suffixed()
}

func (p *parser) primary() Expr {
	first := p.token
	if p.accept(kindName) {
		return p.resolve(first)
	}
	if !p.accept("(") {
		p.unexpected("unexpected symbol")
	}
	inner := p.expression()
	p.expectClosing(")", first)
	return &Paren{Inner: inner}
}

// suffixed parses a name or a parenthesis, with its indexes and calls.
func (p *parser) suffixed() Expr {
	e := p.primary()
	for links := 0; ; links++ {
		p.limitChain(links)
		switch line := p.token.line; {
		case p.accept("."):
			e = &Index{Line: line, Object: e, Key: &String{Value: p.name()}}
		case p.accept("["):
			e = &Index{Line: line, Object: e, Key: p.expression()}
			p.expect("]")
		case p.accept(":"):
			e = &Call{Line: line, Callee: e, Method: p.name(), Arguments: p.arguments()}
		case p.token.kind == "(", p.token.kind == "{", p.token.kind == kindString:
			e = &Call{Line: line, Callee: e, Arguments: p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) arguments() []Expr {
	opening := p.token
	if opening.kind == "{" || opening.kind == kindString {
		return []Expr{p.operand()}
	}
	if !p.accept("(") {
		p.unexpected("function arguments expected")
	}
	var arguments []Expr
	if p.token.kind != ")" {
		arguments = list(p, p.expression)
	}
	p.expectClosing(")", opening)
	return arguments
}

func (p *parser) table() Expr {
	opening := p.advance()
	table := &Table{Line: opening.line}
	for more := true; more && p.token.kind != "}"; more = p.accept(",") || p.accept(";") {
		var key Expr
		switch {
		case p.accept("["):
			key = p.expression()
			p.expect("]")
			p.expect("=")
		case p.token.kind == kindName && p.peek().kind == "=":
			key = &String{Value: p.name()}
			p.advance()
		}
		table.Fields = append(table.Fields, Field{key, p.expression()})
	}
	p.expectClosing("}", opening)
	return table
}

// functionLiteral parses from the parameter list to "end".
func (p *parser) functionLiteral(opening token, parameters ...string) Expr {
	function := &Function{Line: opening.line}
	p.expect("(")
	for more := p.token.kind != ")"; more; more = !function.Variadic && p.accept(",") {
		if function.Variadic = p.accept("..."); !function.Variadic {
			parameters = append(parameters, p.variable().Name)
		}
	}
	p.expect(")")
	p.functionBody(function, parameters)
	p.expectClosing("end", opening)
	return function
}
