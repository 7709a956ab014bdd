// Package survey is the first step of a QA run: it compiles the project, and
// saves the flow model with the outline and diagrams that the user confirms.
package survey

import (
	"context"
	"errors"
	"time"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/diagram"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// buildWait allows for a test that is using the compiled files.
const buildWait = time.Minute

// A Survey is a saved flow model.
type Survey struct {
	Outline string `json:"outline"`
	// Files holds the paths of the model, the outline and the diagrams.
	Files []string         `json:"files"`
	Model *discovery.Model `json:"model"`
}

// Take builds the model of the run's project.
func Take(ctx context.Context, run *store.Run, environ host.Env, stateDir string) (*discovery.Model, error) {
	unlock, err := store.LockBuild(ctx, run.Project, stateDir, buildWait)
	if err != nil {
		return nil, err
	}
	defer unlock()
	lua := luaexec.Runner{Environ: environ, Dir: run.Project}
	if _, err := lua.Run(ctx, luaexec.Compile()); err != nil {
		return nil, err
	}
	model, err := discovery.Read(run.Project)
	if err != nil {
		return nil, err
	}
	// Without the list the memory stays unknown, which the outline and the report both say.
	if features, err := lua.Run(ctx, luaexec.Features()); err == nil {
		model.Memory = discovery.ParseMemory(features.Stdout)
	}
	return model, ctx.Err()
}

// Save writes the model and its pictures into the run. A prompt may hold a secret, so it is redacted first.
func Save(run *store.Run, model *discovery.Model, environ host.Env) (Survey, error) {
	model, err := probe.Redacted(environ, run.Project, model)
	if err != nil {
		return Survey{}, err
	}
	file := store.FileIn[*discovery.Model](run, store.FlowModelFile)
	s, errs := Survey{diagram.Outline(model), []string{file.Path}, model}, []error{file.Save(model)}
	write := func(name, text string) {
		blob := run.Blob("discovery/" + name)
		s.Files, errs = append(s.Files, blob.Path), append(errs, blob.Write([]byte(text)))
	}
	write("outline.txt", s.Outline)
	for _, d := range diagram.All(model, nil) {
		write(d.File, d.SVG)
	}
	return s, errors.Join(errs...)
}
