// Package project reads a Lua agent's project folder: lua.skill.yaml, which
// lua-cli keeps, and the manifest that its compiler writes.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project/nearby"
	"lua-agent-builder/lib/text"
)

// ConfigFile is the file that makes a folder a project.
const ConfigFile = nearby.ConfigFile

// maxConfig is far above the few kilobytes that a large agent needs.
const maxConfig = 4 << 20

// The codes of this package's failures.
const (
	NoProject   fault.Code = "NO_PROJECT"
	NotCompiled fault.Code = "NOT_COMPILED"
	NotWritable fault.Code = "NOT_WRITABLE"
)

var (
	// ErrNotFound is behind the error for a folder that is no project.
	ErrNotFound = errors.New("no " + ConfigFile)
	// ErrNoAgent reports a project that is not linked to an agent yet.
	ErrNoAgent error = &fault.Error{
		Code: NoProject, Message: ConfigFile + " names no agent", Hint: "Link the project to one with `lua init`.",
		Exit: fault.ExitFailed,
	}
)

// A Project is a folder and what its lua.skill.yaml says.
type Project struct {
	Dir string `json:"dir"`
	// AgentID and OrgID are empty until `lua init` has linked the project.
	AgentID    string      `json:"agentId"`
	OrgID      string      `json:"orgId"`
	Primitives []Primitive `json:"primitives"`
	// BackupVersion numbers the last source backup. It is 0 before the first.
	BackupVersion int `json:"backupVersion"`
}

// A Primitive is one skill, webhook, job or the like, as lua-cli last left it.
type Primitive struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Version is the one last pushed or deployed from this folder.
	Version string `json:"version,omitempty"`
	// ID is empty until the platform knows the primitive.
	ID string `json:"id,omitempty"`
}

// Load reads the project in dir. Like lua-cli, it looks nowhere else.
func Load(dir string) (Project, error) {
	path := filepath.Join(dir, ConfigFile)
	data, err := host.ReadFile(path, maxConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return Project{}, fault.New(NoProject, "%w in %s", ErrNotFound, dir).
			Try("Change to the agent's project, or create one with `lua init`.")
	}
	if err != nil {
		return Project{}, err
	}
	p, err := ParseConfig(data)
	if err != nil {
		return Project{}, fault.New(fault.BadFile, "%s is damaged: %w", path, err)
	}
	p.Dir = dir
	return p, nil
}

// Root returns the folder of the nearest project at or above dir, or else dir.
func Root(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ConfigFile)); !errors.Is(err, fs.ErrNotExist) {
			return at
		}
		if filepath.Dir(at) == at {
			return dir
		}
	}
}

// Find reads the nearest project at or above dir.
func Find(dir string) (Project, error) { return Load(Root(dir)) }

// FindLinked is Find for work that needs an agent. It may return ErrNoAgent.
func FindLinked(dir string) (Project, error) {
	p, err := Find(dir)
	if err == nil && p.AgentID == "" {
		err = ErrNoAgent
	}
	return p, err
}

// Chosen is FindLinked for a command. Above other projects, its error names them.
func Chosen(dir string) (Project, error) {
	p, err := FindLinked(dir)
	if errors.Is(err, ErrNotFound) {
		failure := fault.Of(err)
		return p, failure.Try(cmp.Or(Choices(dir), failure.Hint))
	}
	return p, err
}

// OfKind returns the primitives of one kind, in the file's order.
func (p Project) OfKind(kind Kind) []Primitive {
	var found []Primitive
	for _, primitive := range p.Primitives {
		if primitive.Kind == kind {
			found = append(found, primitive)
		}
	}
	return found
}

// Primitive returns the primitive of that kind and name.
func (p Project) Primitive(kind Kind, name string) (Primitive, bool) {
	for _, primitive := range p.Primitives {
		if primitive.Kind == kind && primitive.Name == name {
			return primitive, true
		}
	}
	return Primitive{}, false
}

// Choices names the projects under a folder that is in none, and says how to work on one. It is "" if there are none.
func Choices(dir string) string {
	const shown = 20
	found := nearby.Projects(dir)
	if len(found) == 0 {
		return ""
	}
	var names []string
	for _, folder := range found[:min(len(found), shown)] {
		name, _ := host.Within(dir, folder)
		names = append(names, strconv.Quote(filepath.ToSlash(name)))
	}
	if more := len(found) - shown; more > 0 {
		names = append(names, strconv.Itoa(more)+" more")
	}
	return "This folder holds " + text.Count(len(found), "Lua project") + ": " + strings.Join(names, ", ") +
		". Work on one with `lua-builder -C DIR …` and `cd DIR && lua …`."
}
