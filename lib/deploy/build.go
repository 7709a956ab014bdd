package deploy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/project"
)

// maxCompiles bounds the earlier commits that one command compiles. The record keeps each result.
const maxCompiles = 6

// A build is what a version of a primitive was made from, as far as that is known.
type build struct {
	Target
	// Fingerprint is what release 0.1.0 noted in place of Code. It also covers the project's folder.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Code identifies all that a push sends, wherever it is compiled.
	Code   string `json:"code,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Assumed is set if Commit is only the first to list the version in lua.skill.yaml,
	// or was compiled with other packages than it names. Equal code then proves nothing.
	Assumed bool            `json:"assumed,omitempty"`
	Outline *review.Outline `json:"outline,omitempty"`
}

// A match says whether two builds have the same code.
type match int

const (
	unknownCode match = iota
	sameCode
	otherCode
)

// against compares a pushed build with one of the project as it is now.
func (b build) against(current build) match {
	switch {
	case b.Fingerprint != "" && b.Fingerprint == current.Fingerprint:
		return sameCode
	case b.Code == "" || current.Code == "":
		return unknownCode
	case b.Code != current.Code:
		return otherCode
	case b.Assumed:
		return unknownCode
	}
	return sameCode
}

// A compilation is a compiled project.
type compilation struct {
	project.Manifest
	// builds has an entry for each primitive, under its target without a version.
	builds map[Target]build
}

func (a *Agent) readCompilation(dir string) (compilation, error) {
	manifest, err := project.LoadManifest(dir)
	if err != nil {
		return compilation{}, err
	}
	sources, err := project.Sources(dir)
	if err != nil {
		return compilation{}, err
	}
	c := compilation{manifest, map[Target]build{}}
	outliner := review.NewOutliner(dir, sources, a.redact)
	for _, compiled := range c.releasable() {
		parts := partsOf(manifest, compiled)
		b := build{Target: Target{Kind: compiled.Kind, Name: compiled.Name}, Outline: outliner.Outline(parts)}
		b.Code, b.Fingerprint = identify(dir, sources, parts)
		c.builds[b.Target] = b
	}
	return c, nil
}

// releasable returns the primitives that are pushed by themselves, unlike a tool or the agent's settings.
func (c compilation) releasable() []project.Compiled {
	return slices.DeleteFunc(slices.Clone(c.Primitives), func(p project.Compiled) bool {
		return p.Kind == project.Tool || p.Kind == project.Agent
	})
}

func (c compilation) build(kind project.Kind, name string) (build, bool) {
	b, ok := c.builds[Target{Kind: kind, Name: name}]
	return b, ok
}

// setting returns a field of the compiled agent.
func (c compilation) setting(field string) gjson.Result {
	for _, agent := range c.OfKind(project.Agent) {
		return gjson.GetBytes(agent.Raw, field)
	}
	return gjson.Result{}
}

// partsOf returns a compiled primitive and, for a skill, its tools.
func partsOf(manifest project.Manifest, compiled project.Compiled) []project.Compiled {
	parts := []project.Compiled{compiled}
	for _, tool := range manifest.OfKind(project.Tool) {
		if slices.Contains(compiled.Tools, tool.Name) {
			parts = append(parts, tool)
		}
	}
	return parts
}

// identify returns a build's Code and Fingerprint. It has neither if a push takes values along from the environment.
func identify(dir string, sources []string, parts []project.Compiled) (code, fingerprint string) {
	if gjson.GetBytes(parts[0].Raw, "envTemplateKeys.#").Int() > 0 {
		return "", ""
	}
	anywhere, here := sha256.New(), sha256.New()
	for _, part := range parts {
		portable, _ := sjson.DeleteBytes(part.Raw, "sourcePath") // it is an object
		anywhere.Write(portable)
		here.Write(part.Raw)
	}
	if parts[0].Kind == project.WebApp { // the manifest does not cover its pages
		pages, err := project.FingerprintOf(dir, slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
			return !strings.HasPrefix(name, project.AppsDir+"/")
		}))
		if err != nil {
			return "", ""
		}
		anywhere.Write([]byte(pages))
	}
	return fmt.Sprintf("%x", anywhere.Sum(nil)[:16]), fmt.Sprintf("%x", here.Sum(nil)[:16])
}

// buildOf finds out what a pushed version was made from. The record knows what was
// staged on this machine. For any other version, its commit is looked up and, if
// the survey has compiled the project, compiled too.
func (s *survey) buildOf(ctx context.Context, t Target) build {
	noted, found := s.record.build(t)
	if found && !noted.Assumed && noted.Outline != nil || t.Version == "" || t.Version == unknown {
		return noted
	}
	b := s.origin(ctx, t)
	if noted.Commit != "" && !noted.Assumed { // only its outline is gone
		b = noted
	}
	if found && b.Commit == noted.Commit && noted.Outline != nil {
		return noted
	}
	b.Fingerprint = noted.Fingerprint
	if earlier, exact := s.compilationAt(ctx, b.Commit); earlier.builds != nil {
		if made, ok := earlier.build(t.Kind, t.Name); ok {
			b.Code, b.Outline, b.Assumed = made.Code, made.Outline, b.Assumed || !exact
			s.record.update(ctx, func(n *notes) { n.Builds = append(n.Builds, b) })
		}
	}
	return b
}

// origin returns a build with only its commit, if the platform or Git names one.
func (s *survey) origin(ctx context.Context, t Target) build {
	if commit := s.now.stampedCommit(t); commit != "" {
		return build{Target: t, Commit: commit}
	}
	for _, config := range slices.Backward(s.configs(ctx)) {
		if p, _ := config.Primitive(t.Kind, t.Name); p.Version == t.Version {
			return build{Target: t, Commit: config.commit, Assumed: true}
		}
	}
	return build{Target: t}
}

// compilationAt returns the project as compiled at a commit of this checkout's history.
// It is exact unless packages or shared code have changed since, which are taken as they are now.
func (s *survey) compilationAt(ctx context.Context, commit string) (c compilation, exact bool) {
	if s.current.builds == nil || !s.repository.contains(ctx, commit) {
		return compilation{}, false
	}
	changed, err := s.repository.changedFiles(ctx, commit)
	changed = slices.DeleteFunc(changed, func(name string) bool { return !slices.Contains(s.sources, name) })
	switch c, done := s.compiled[commit]; {
	case err != nil:
		return compilation{}, false
	case len(changed) == 0:
		return s.current, true
	case !done && len(s.compiled) < maxCompiles:
		s.tell("Compiling the commit " + short(commit) + ", to compare with it.")
		// A commit that does not compile leaves its builds unknown, which the review says.
		if files, err := s.repository.filesAt(ctx, commit, s.sources); err == nil {
			_ = s.lua.CompileCopy(ctx, files, func(dir string) (err error) {
				c, err = s.readCompilation(dir)
				return err
			})
		}
		s.compiled[commit] = c
	}
	return s.compiled[commit], !slices.ContainsFunc(changed, func(name string) bool {
		return !filepath.IsLocal(name) || slices.Contains(project.DependencyFiles, path.Base(name))
	})
}

// short abbreviates a commit's hash.
func short(commit string) string { return commit[:min(len(commit), 7)] }
