package qa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/probe"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// Discovered sums up a saved flow model, which is too long to print.
type Discovered struct {
	Summary string `json:"summary"`
	// MayWrite names the tools and workflows that are not proven to have no effect.
	MayWrite []string `json:"mayWrite"`
	// Outline is cut short if it is long. Its file is whole.
	Outline string `json:"outline"`
	// Files holds the paths of the model, the outline and the diagrams.
	Files []string `json:"files"`
}

const longestOutline = 6000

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
	outline, errs := discovery.Outline(model), []error{file.Save(model)}
	d := Discovered{summarise(model), model.Writers(), outline, []string{file.Path}}
	if len(outline) > longestOutline {
		d.Outline = outline[:strings.LastIndexByte(outline[:longestOutline], '\n')+1] + "… outline.txt has the rest.\n"
	}
	write := func(name, content string) {
		blob := r.Blob("discovery/" + name)
		d.Files, errs = append(d.Files, blob.Path), append(errs, blob.Write([]byte(content)))
	}
	write("outline.txt", outline)
	for _, diagram := range discovery.Diagrams(model, nil) {
		write(diagram.File, diagram.SVG)
	}
	return d, errors.Join(errs...)
}

func summarise(m *discovery.Model) string {
	return fmt.Sprintf("%s has %s, %s and %s; %d of the tools and workflows may write.", text.Line(m.Agent.Name),
		text.Count(len(m.Skills), "skill"), text.Count(len(m.Tools), "tool"), text.Count(len(m.Workflows), "workflow"),
		len(m.Writers()))
}

// compile returns the model of the project in dir, whose memory is unknown.
func (c Caller) compile(ctx context.Context, dir string) (*discovery.Model, error) {
	c.Progress("Compiling the project.")
	lua, unlock, err := luaexec.Runner{Environ: c.Env, Dir: dir}.LockBuild(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := lua.Run(ctx, luaexec.Compile()); err != nil {
		return nil, err
	}
	return discovery.Read(dir)
}

func (r *Run) compileModel(ctx context.Context) (*discovery.Model, error) {
	model, errModel := r.caller.compile(ctx, r.Project)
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
