package deploy

import (
	"context"

	"lua-agent-builder/lib/check"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
)

// compileAndCheck compiles the project, with `lua-builder check` beside it.
func (p *preparation) compileAndCheck(ctx context.Context) error {
	checking, stop := context.WithCancel(ctx)
	defer stop()
	pending := check.Start(checking, p.environ, p.project.Dir)
	if err := p.compile(ctx); err != nil {
		return err
	}
	p.code, p.codeErr = pending.Finish(check.Compile{Manifest: p.current.Manifest, Output: p.compileOutput})
	return nil
}

// checkCode fails for an error in the code that was asked for. One elsewhere must not hold up a fix.
func (p *preparation) checkCode(context.Context) []Check {
	const name = "code"
	if p.codeErr != nil {
		return []Check{finding(name, Unknown, "the code was not checked: %v", p.codeErr)}
	}
	if errors := p.errorsIn(p.asked); len(errors) > 0 {
		return []Check{finding(name, Failed, "`lua-builder check` finds %s in what would ship: %s",
			text.Count(len(errors), "error"), abridge(errors))}
	}
	checks := []Check{finding(name, Passed, "`lua-builder check` finds no error in this code")}
	for _, what := range p.code.Unchecked {
		checks = append(checks, finding(name, Unknown, "not checked: %s", what))
	}
	return checks
}

// brokenWork explains why other staged work cannot go along with a release, if its code has an error.
func (p *preparation) brokenWork(c Change) *fault.Error {
	errors := p.errorsIn(c.forward())
	if len(errors) == 0 {
		return nil
	}
	return fault.New(OtherWork, "a new agent version would make the %s live, whose code has an error: %s",
		c.label(), errors[0]).Try("Fix what `lua-builder check` finds.")
}

func (p *preparation) errorsIn(t Target) (errors []string) {
	isShipped := func(kind project.Kind, name string) bool {
		switch {
		case t.isWhole():
			return luaexec.Stageable(kind)
		case t.Kind == Persona:
			return kind == project.Agent
		}
		return kind == t.Kind && (name == t.Name || name == "")
	}
	for _, f := range p.code.Errors(isShipped) {
		errors = append(errors, f.String())
	}
	return errors
}
