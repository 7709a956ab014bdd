package qa

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/secret"
)

// The helper runs unprompted, and what it reads may be sent or shown. So it
// reads no file of secrets, and writes only inside the project.

// maxInput bounds what is read from standard input.
const maxInput = 4 << 20

// An Input is text that comes in a flag, so that a model needs no leave to write a file, or in a file.
type Input struct {
	// What names it in messages, and Flag is the flag for Text.
	What, Flag string
	// File is a file of the project, or "-" for standard input.
	Text, File string
}

// Given reports whether there is anything to read.
func (in Input) Given() bool { return in.Text != "" || in.File != "" }

func (r *Run) read(in Input) ([]byte, error) {
	switch {
	case !in.Given():
		return nil, fault.New(fault.Usage, "give %s with --%s", in.What, in.Flag)
	case in.File == "":
		return []byte(in.Text), nil
	case in.File == "-":
		data, err := io.ReadAll(io.LimitReader(r.caller.Stdin, maxInput+1))
		if len(data) > maxInput {
			return nil, fault.New(fault.Usage, "%s is over %d MB", in.What, maxInput>>20)
		}
		return bytes.TrimPrefix(data, []byte("\uFEFF")), err
	}
	file := r.ProjectFile(in.File)
	target, err := filepath.EvalSymlinks(file.Path)
	if err != nil {
		return nil, fault.New(fault.Usage, "%s cannot be read: %v", in.What, err)
	}
	if secret.IsEnvName(filepath.Base(target)) || secret.KindOf(file.Path, r.Project, r.caller.Env) != secret.None {
		return nil, fault.New(fault.BadFile, "%s may hold secrets, so it was not read", in.File).
			Try("Put " + in.What + " in a file of its own.")
	}
	data, err := file.Read()
	if errors.Is(err, project.ErrNotWritable) {
		return nil, fault.New(fault.BadFile, "%s is not one of the project's own files", in.File).
			Try("Move it into the project, or give it on standard input.")
	}
	return data, err
}

func decode[T any](r *Run, in Input) (value T, err error) {
	data, err := r.read(in)
	if err != nil {
		return value, err
	}
	return store.Decode[T](in.What, data)
}

// outputPath resolves the name of a file to write, which must be in the project.
func (c Caller) outputPath(name string) (string, error) {
	path, err := project.Writable(c.root(), host.Under(c.Dir, name))
	if err != nil {
		return "", fault.New(fault.Usage, "%v", err)
	}
	return path, nil
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}
