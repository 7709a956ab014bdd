package syntax

func (p *parser) functionBody(function *Function, parameters []string) {
	p.function = &functionScope{outer: p.function, variadic: function.Variadic}
	for _, name := range parameters {
		function.Parameters = append(function.Parameters, &Variable{Name: name})
	}
	p.declare(function.Parameters...)
	function.Body = p.block()
	function.LastLine = p.token.line
	p.function = p.function.outer
}

// block parses statements in a scope of their own, which starts with variables.
func (p *parser) block(variables ...*Variable) []Stmt {
	p.openBlock()
	p.declare(variables...)
	body := p.statements()
	p.closeBlock()
	return body
}

// loopBody parses "do ... end".
func (p *parser) loopBody(opening token, variables ...*Variable) []Stmt {
	p.expect("do")
	p.function.loops++
	body := p.block(variables...)
	p.function.loops--
	p.expectClosing("end", opening)
	return body
}

func (p *parser) atBlockEnd() bool {
	switch p.token.kind {
	case "end", "else", "elseif", "until", kindEnd:
		return true
	}
	return false
}

func (p *parser) statements() []Stmt {
	defer p.nest()()
	var body []Stmt
	for !p.atBlockEnd() {
		switch {
		case p.accept(";"):
		case p.token.kind == "::":
			body = append(body, p.labels()...)
		case p.accept("return"):
			return append(body, p.returnValues())
		default:
			body = append(body, p.statement())
		}
	}
	return body
}

func (p *parser) statement() Stmt {
	opening := p.token
	switch {
	case p.accept("local"):
		return p.declaration(opening)
	case p.accept("function"):
		return p.functionStatement(opening)
	case p.accept("if"):
		return p.ifStatement(opening)
	case p.accept("for"):
		return p.forStatement(opening)
	case p.accept("repeat"):
		return p.repeatStatement(opening)
	case p.accept("while"):
		return &While{Branch: Branch{p.expression(), p.loopBody(opening)}}
	case p.accept("do"):
		body := p.block()
		p.expectClosing("end", opening)
		return &Do{Body: body}
	case p.accept("break"):
		if p.function.loops == 0 {
			fail(opening.line, "no loop to break")
		}
		return &Break{}
	case opening.text == "goto" && p.peek().kind == kindName:
		p.advance()
		jump := &Goto{}
		p.function.block.bind(p.name(), pendingGoto{jump, opening.line, len(p.function.locals)})
		return jump
	}
	return p.callOrAssignment()
}

// labels parses a run of labels, all of which end the block if the last does.
func (p *parser) labels() []Stmt {
	var names []token
	for p.token.kind == "::" || p.token.kind == ";" {
		if p.advance().kind == "::" {
			names = append(names, p.expect(kindName))
			p.expect("::")
		}
	}
	labels := make([]Stmt, len(names))
	for i, name := range names {
		labels[i] = p.defineLabel(name, p.atBlockEnd() && p.token.kind != "until")
	}
	return labels
}

func (p *parser) returnValues() Stmt {
	statement := &Return{}
	if !p.atBlockEnd() && p.token.kind != ";" {
		statement.Values = list(p, p.expression)
	}
	p.accept(";")
	return statement
}

func (p *parser) variable() *Variable { return &Variable{Name: p.name()} }

func (p *parser) declaration(opening token) Stmt {
	statement := &Declare{Line: opening.line}
	if keyword := p.token; p.accept("function") {
		statement.Variables, statement.Recursive = []*Variable{{Name: p.name(), isFunction: true}}, true
		p.declare(statement.Variables...)
		statement.Values = []Expr{p.functionLiteral(keyword)}
		return statement
	}
	statement.Variables = list(p, func() *Variable {
		variable := p.variable()
		if variable.constant = p.accept("<"); variable.constant {
			if attribute := p.name(); attribute != "const" {
				unsupported(opening.line, "the attribute <"+attribute+">", "leave it out, and call close yourself")
			}
			p.expect(">")
			p.chunk.ExpectsIntegers = true
		}
		return variable
	})
	if p.accept("=") {
		statement.Values = list(p, p.expression)
	}
	p.declare(statement.Variables...)
	return statement
}

func (p *parser) functionStatement(opening token) Stmt {
	target := p.resolve(p.expect(kindName))
	var self []string
	for links := 0; self == nil && (p.token.kind == "." || p.token.kind == ":"); links++ {
		p.limitChain(links)
		if p.advance().kind == ":" {
			self = []string{"self"}
		}
		target = &Index{Line: opening.line, Object: target, Key: &String{Value: p.name()}}
	}
	return &Assign{Targets: []Expr{p.assignable(target)}, Values: []Expr{p.functionLiteral(opening, self...)}}
}

func (p *parser) ifStatement(opening token) Stmt {
	statement := &If{}
	for more := true; more; more = p.accept("elseif") {
		condition := p.expression()
		p.expect("then")
		statement.Branches = append(statement.Branches, Branch{condition, p.block()})
	}
	if p.accept("else") {
		statement.Else = p.block()
	}
	p.expectClosing("end", opening)
	return statement
}

func (p *parser) forStatement(opening token) Stmt {
	variables := list(p, p.variable)
	if len(variables) > 1 || !p.accept("=") {
		p.expect("in")
		values := list(p, p.expression)
		body := p.loopBody(opening, variables...)
		return &GenericFor{Line: opening.line, Variables: variables, Values: values, Body: body}
	}
	loop := &NumericFor{Line: opening.line, Variable: variables[0], Start: p.expression(), Step: &Number{Value: 1}}
	p.expect(",")
	loop.Limit = p.expression()
	if p.accept(",") {
		loop.Step = p.expression()
	}
	loop.Body = p.loopBody(opening, loop.Variable)
	return loop
}

func (p *parser) repeatStatement(opening token) Stmt {
	p.function.loops++
	p.openBlock()
	body := p.statements()
	p.expectClosing("until", opening)
	condition := p.expression() // sees the body's locals
	p.closeBlock()
	p.function.loops--
	return &Repeat{Branch: Branch{condition, body}}
}

func (p *parser) callOrAssignment() Stmt {
	opening := p.token
	targets := list(p, p.suffixed)
	if call, ok := targets[0].(*Call); ok && len(targets) == 1 && p.token.kind != "=" {
		return call
	}
	switch kind := p.token.kind; {
	case kind == "=":
	case opening.text == "continue":
		unsupported(opening.line, "'continue'", "write goto continue, and ::continue:: at the end of the loop")
	case binaryPower(kind) > 0 && p.peek().kind == "=":
		unsupported(p.token.line, "'"+kind+"='", "write x = x "+kind+" y")
	}
	for _, target := range targets {
		p.assignable(target)
	}
	p.expect("=")
	return &Assign{Targets: targets, Values: list(p, p.expression)}
}

func (p *parser) assignable(target Expr) Expr {
	switch target := target.(type) {
	case *Index:
	case *Global:
		p.chunk.ExpectsEnv = p.chunk.ExpectsEnv || target.Name == "_ENV"
	case *Local:
		if target.Variable.constant {
			fail(p.token.line, "attempt to assign to const variable '%s'", target.Variable.Name)
		}
		target.Variable.assigned = true
	default:
		p.unexpected("syntax error")
	}
	return target
}
