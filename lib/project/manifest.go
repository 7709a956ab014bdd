package project

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

// OutputDir is the folder of a project that `lua compile` writes.
const OutputDir = "dist-v2"

const maxManifest = 64 << 20

// ErrNotCompiled is behind the error for a project that has no manifest.
var ErrNotCompiled = errors.New("the project is not compiled")

// A Manifest is the result of the last `lua compile`.
type Manifest struct {
	Primitives []Compiled `json:"primitives"`
}

// Compiled is one primitive of a manifest.
type Compiled struct {
	Kind        Kind   `json:"kind"`
	Name        string `json:"name"`
	Description string `json:"description"`
	SourcePath  string `json:"sourcePath"`
	// Path is the bundle, below OutputDir.
	Path string `json:"path"`
	// Hash identifies the bundled code.
	Hash string `json:"hash"`
	// Tools names a skill's tools.
	Tools []string `json:"tools"`
	// Raw is the whole entry, for the fields that only one kind has. That of a
	// webhook or an MCP server may hold a secret.
	Raw json.RawMessage `json:"-"`
}

// UnmarshalJSON decodes an entry and keeps its text.
func (c *Compiled) UnmarshalJSON(data []byte) error {
	type fields Compiled
	if err := json.Unmarshal(data, (*fields)(c)); err != nil {
		return err
	}
	switch c.Kind { // the compiler has its own words for two kinds
	case "mcp-server":
		c.Kind = MCP
	case "web-app":
		c.Kind = WebApp
	}
	return c.Raw.UnmarshalJSON(data)
}

// LoadManifest reads the manifest of the project in dir.
func LoadManifest(dir string) (Manifest, error) {
	path := filepath.Join(dir, OutputDir, "manifest.json")
	data, err := host.ReadFile(path, maxManifest)
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, fault.New(NotCompiled, "%w", ErrNotCompiled).Try("Run `lua compile --ci`.")
	}
	if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return Manifest{}, fault.New(fault.BadFile, "%s is damaged: %w", path, err).Try("Run `lua compile --ci` again.")
	}
	return m, nil
}

// OfKind returns the compiled primitives of one kind.
func (m Manifest) OfKind(kind Kind) []Compiled {
	var found []Compiled
	for _, c := range m.Primitives {
		if c.Kind == kind {
			found = append(found, c)
		}
	}
	return found
}

// Primitive returns the compiled primitive of that kind and name.
func (m Manifest) Primitive(kind Kind, name string) (Compiled, bool) {
	for _, c := range m.Primitives {
		if c.Kind == kind && c.Name == name {
			return c, true
		}
	}
	return Compiled{}, false
}
