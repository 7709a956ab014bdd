package syntax

import "slices"

// maxLocals bounds the locals of one function that are in scope together.
const maxLocals = 200

type functionScope struct {
	outer    *functionScope
	variadic bool
	locals   []*Variable // those in scope
	block    *blockScope
	loops    int
}

type blockScope struct {
	outer  *blockScope
	locals int // how many were in scope before the block
	labels map[string]*Label
	// pending holds the gotos of the block, and of the blocks that it has
	// closed, whose label is still to come.
	pending map[string][]pendingGoto
}

type pendingGoto struct {
	statement    *Goto
	line, locals int
}

func (p *parser) declare(variables ...*Variable) {
	f := p.function
	if f.locals = append(f.locals, variables...); len(f.locals) > maxLocals {
		fail(p.token.line, "function has more than %d local variables", maxLocals)
	}
}

// resolve returns the expression that a name stands for.
func (p *parser) resolve(name token) Expr {
	underEnv := false
	for f := p.function; f != nil; f = f.outer {
		for _, variable := range slices.Backward(f.locals) {
			if variable.Name == name.text {
				variable.captured = variable.captured || f != p.function
				return &Local{Variable: variable}
			}
			underEnv = underEnv || variable.Name == "_ENV"
		}
	}
	p.chunk.ExpectsEnv = p.chunk.ExpectsEnv || underEnv
	return &Global{Line: name.line, Name: name.text}
}

func (p *parser) openBlock() {
	f := p.function
	f.block = &blockScope{f.block, len(f.locals), map[string]*Label{}, map[string][]pendingGoto{}}
}

// closeBlock ends the scope of a block's locals, and hands its pending gotos
// to the block around it.
func (p *parser) closeBlock() {
	f := p.function
	closed := f.block
	f.block, f.locals = closed.outer, f.locals[:closed.locals]
	for name, jumps := range closed.pending {
		for _, jump := range jumps {
			if f.block == nil {
				fail(jump.line, "undefined label '%s'", name)
			}
			jump.locals = closed.locals
			f.block.bind(name, jump)
		}
	}
}

// bind ties a goto to an earlier label of the block, or leaves it pending.
func (b *blockScope) bind(name string, jump pendingGoto) {
	if jump.statement.Label = b.labels[name]; jump.statement.Label == nil {
		b.pending[name] = append(b.pending[name], jump)
	}
}

// defineLabel places a label. At the end of its block, the block's own locals
// are out of scope, which is what lets "goto continue" jump over them.
func (p *parser) defineLabel(name token, endsBlock bool) *Label {
	f, label := p.function, &Label{Name: name.text}
	locals := len(f.locals)
	if endsBlock {
		locals = f.block.locals
	}
	if f.block.labels[name.text] != nil {
		fail(name.line, "duplicate label '%s'", name.text)
	}
	f.block.labels[name.text] = label
	for _, jump := range f.block.pending[name.text] {
		if jump.locals < locals {
			fail(jump.line, "<goto %s> jumps into the scope of local '%s'", name.text, f.locals[jump.locals].Name)
		}
		jump.statement.Label = label
	}
	delete(f.block.pending, name.text)
	return label
}
