// Package typescript reads a project with the project's own TypeScript compiler. It gives the type errors, and a
// syntax tree in which each name is linked to its declaration. It judges nothing.
//
// The tree holds what runs: types, parentheses and casts are left out.
package typescript

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/install"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/text"
)

// The ways in which a project cannot be read.
const (
	NotInstalled fault.Code = "TYPESCRIPT_MISSING"
	Failed       fault.Code = "TYPESCRIPT_FAILED"
)

const (
	// maxSource is some 250,000 lines. The largest public agents have 10,000.
	maxSource = 10 << 20
	timeLimit = 5 * time.Minute

	exitNotInstalled = 40
	exitRefused      = 41
)

//go:embed read.cjs
var script string

// A Request names the files to read beside those of tsconfig.json. Tests are never read.
type Request struct {
	// Entries are type-checked, if they exist.
	Entries []string `json:"entries"`
	// Untyped holds patterns, as in tsconfig's "include", for files that are only parsed.
	Untyped []string `json:"untyped"`
	// Globals are the SDK's exports that work without an import.
	Globals []string `json:"globals"`
}

// A Program is a project's own source.
type Program struct {
	Files       []*File
	Diagnostics []Diagnostic
}

// A File is one source file.
type File struct {
	// Path is relative to the project, with slashes.
	Path  string
	Lines []string
	Root  *Node `json:"-"`
}

// A Diagnostic is one of the compiler's errors.
type Diagnostic struct {
	// Statement is the top-level statement that holds it.
	Statement  *Node `json:"-"`
	Line, Code int
	// Message has one line for each step from the error to its cause.
	Message string
	// InType says that it is in a type, which never runs, and InPartOfUnion that it is about a member which only some
	// of a union's types have.
	InType, InPartOfUnion bool
}

// Load reads the project in dir.
func Load(ctx context.Context, env host.Env, dir string, r Request) (*Program, error) {
	if install.Package(dir, "lua-cli") == "" {
		return nil, notInstalled("lua-cli")
	}
	node := install.Program(env.Get("PATH"), "node")
	if node == "" {
		return nil, fault.New(NotInstalled, "Node.js is not on the PATH").Try("Install it, as lua-cli needs it too.")
	}
	argument, err := json.Marshal(struct {
		Request
		MaxSource        int `json:"maxSource"`
		ExitNotInstalled int `json:"exitNotInstalled"`
		ExitRefused      int `json:"exitRefused"`
	}{r, maxSource, exitNotInstalled, exitRefused})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	// With a larger young generation, the compiler spends much less time in the collector.
	cmd := exec.CommandContext(ctx, node,
		"--min-semi-space-size=64", "--max-semi-space-size=64", "-", string(argument))
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = dir, withoutSecrets(env), strings.NewReader(script), time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, explain(cmp.Or(ctx.Err(), err))
	}
	return decode(out)
}

// withoutSecrets keeps credentials from the compiler, which is code that the project chose.
func withoutSecrets(env host.Env) host.Env {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return secret.IsName(name)
	})
}

func notInstalled(name string) error {
	return fault.New(NotInstalled, "the project's node_modules lacks %s", name).Try("Run `npm install` in the project.")
}

func explain(err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(Failed, "TypeScript did not finish in time").Try("Narrow `include` in tsconfig.json.")
	case !exited:
		return fault.New(Failed, "TypeScript did not run: %w", err)
	case exit.ExitCode() == exitNotInstalled:
		return notInstalled("TypeScript")
	case exit.ExitCode() == exitRefused:
		return fault.New(Failed, "%s", text.Line(string(exit.Stderr))).
			Try("The project needs a tsconfig.json that covers the agent's own code.")
	}
	return fault.New(Failed, "TypeScript failed (%w): %s", err, text.Brief(string(exit.Stderr), 400)).
		Try("Run `npx tsc --noEmit` to see why.")
}

// decode links the script's list of nodes, which has each parent before its children.
func decode(out []byte) (*Program, error) {
	var wire struct {
		Files []*File
		Nodes []struct {
			Node
			Parent int
			Decl   *int
		}
		Diagnostics []struct {
			Diagnostic
			Node int
		}
	}
	// A preload of the user's may have printed before the script.
	if err := json.Unmarshal(out[max(0, bytes.Index(out, []byte(`{"files":`))):], &wire); err != nil {
		return nil, fault.New(Failed, "TypeScript's answer cannot be read: %w", err)
	}
	nodes := make([]*Node, len(wire.Nodes))
	for i := range nodes {
		nodes[i] = &wire.Nodes[i].Node
	}
	files := wire.Files
	for i, n := range nodes {
		n.index = i
		if parent := wire.Nodes[i].Parent; parent >= 0 {
			n.Parent, n.File = nodes[parent], nodes[parent].File
			n.Parent.Children = append(n.Parent.Children, n)
		} else {
			n.File, files = files[0], files[1:]
			n.File.Root = n
		}
		if decl := wire.Nodes[i].Decl; decl != nil {
			n.Decl = nodes[*decl]
			n.Decl.Uses = append(n.Decl.Uses, n)
		}
	}
	for i, n := range slices.Backward(nodes) {
		end := i + 1
		if len(n.Children) > 0 {
			last := n.Children[len(n.Children)-1]
			end = last.index + len(last.subtree)
		}
		n.subtree = nodes[i:end:end]
		if n.Decl != nil && (n.IsAssigned() || n.Field == "name" && n.Parent.IsAssigned()) {
			n.Decl.reassigned = true
		}
	}
	program := &Program{Files: wire.Files}
	for _, d := range wire.Diagnostics {
		d.Statement = nodes[d.Node]
		program.Diagnostics = append(program.Diagnostics, d.Diagnostic)
	}
	return program, nil
}
