package qa

import (
	"cmp"
	"context"
	"errors"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
)

// Discovered is a saved flow model.
type Discovered struct {
	Outline string `json:"outline"`
	// Files holds the paths of the model, the outline and the diagrams.
	Files []string         `json:"files"`
	Model *discovery.Model `json:"model"`
}

// Discover compiles the project, and saves its flow model with the outline and the
// diagrams that the user confirms. With redraw it takes the saved model as it is.
func (r *Run) Discover(ctx context.Context, redraw bool) (Discovered, error) {
	var model *discovery.Model
	var err error
	if redraw {
		model, err = r.loadModel()
	} else {
		model, err = r.compileModel(ctx)
	}
	if err == nil {
		model, err = probe.Redacted(r.caller.Env, r.Project, model) // a prompt may hold a secret
	}
	if err != nil {
		return Discovered{}, err
	}
	file := store.FileIn[*discovery.Model](r.Run, store.FlowModelFile)
	d, errs := Discovered{discovery.Outline(model), []string{file.Path}, model}, []error{file.Save(model)}
	write := func(name, content string) {
		blob := r.Blob("discovery/" + name)
		d.Files, errs = append(d.Files, blob.Path), append(errs, blob.Write([]byte(content)))
	}
	write("outline.txt", d.Outline)
	for _, diagram := range discovery.Diagrams(model, nil) {
		write(diagram.File, diagram.SVG)
	}
	return d, errors.Join(errs...)
}

func (r *Run) compileModel(ctx context.Context) (*discovery.Model, error) {
	r.caller.Progress("Compiling the project.")
	lua, unlock, err := luaexec.Runner{Environ: r.caller.Env, Dir: r.Project}.LockBuild(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := lua.Run(ctx, luaexec.Compile()); err != nil {
		return nil, err
	}
	model, errModel := discovery.Read(r.Project)
	state, errState := r.State()
	if err := cmp.Or(errModel, errState); err != nil {
		return nil, err
	}
	// Without the list the memory stays unknown, which the outline and the report both say.
	features, _ := r.agentOf(state).Features(ctx)
	switch on, listed := features[memoryFeature]; {
	case on:
		model.Memory = discovery.Memory{State: store.MemoryOn, Features: []string{memoryFeature}}
	case listed:
		model.Memory.State = store.MemoryOff
	}
	return model, ctx.Err()
}
