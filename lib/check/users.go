package check

import (
	"slices"

	ts "lua-agent-builder/lib/check/typescript"
	"lua-agent-builder/lib/project"
)

// findUsers works out whose code each top-level statement is: a primitive's code is its own statement, and every
// statement that it names, however indirectly. The agent's code stops at what it lists, since those ship by themselves.
func (p *pass) findUsers() {
	names := map[*ts.Node][]*ts.Node{}
	for _, n := range p.nodes {
		if n.Decl != nil && !n.Decl.Is(ts.SourceFile) && !n.Top().Is(ts.Import) {
			names[n.Top()] = append(names[n.Top()], n.Decl.Top())
		}
	}
	p.users = map[*ts.Node][]*primitive{}
	for _, user := range p.primitives {
		if p.agent != nil && user != p.agent && p.agent.node.Contains(user.node) {
			continue // written in place, it is never compiled, and its statement is the agent's
		}
		seen := map[*ts.Node]bool{}
		pending := []*ts.Node{user.node.Top()}
		for _, m := range user.members {
			if top := m.node.Top(); user.kind != project.Agent {
				pending = append(pending, top, m.entry.Top())
			} else if top != pending[0] {
				seen[top] = true
			}
		}
		for ; len(pending) > 0; pending = pending[1:] {
			if top := pending[0]; !seen[top] {
				seen[top], p.users[top] = true, append(p.users[top], user)
				pending = append(pending, names[top]...)
			}
		}
	}
}

// affected returns the primitives that a fault at a node touches. A statement that nothing names, such as an import,
// is loaded with the rest of its file, and a page is its web app's.
func (p *pass) affected(at *ts.Node) []*primitive {
	if users := p.users[at.Top()]; users != nil {
		return users
	}
	return p.usersOfFile(at.File.Path)
}

func (p *pass) usersOfFile(path string) []*primitive {
	users := p.appsShowing(path)
	i := slices.IndexFunc(p.program.Files, func(file *ts.File) bool { return file.Path == path })
	if i < 0 {
		return users
	}
	for _, statement := range p.program.Files[i].Root.Children {
		for _, user := range p.users[statement] {
			if !slices.Contains(users, user) {
				users = append(users, user)
			}
		}
	}
	return users
}

// runsOnPlatform reports whether a node is in a primitive's code, and not in a script or a page beside it.
func (p *pass) runsOnPlatform(n *ts.Node) bool { return p.users[n.Top()] != nil }

// ships reports whether a push could send the primitive. Without an agent, lua-cli takes every one that it finds.
func (p *pass) ships(it *primitive) bool {
	return it.listed || p.agent == nil || len(p.compiled(it)) > 0
}
