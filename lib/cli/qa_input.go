package cli

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/secret"
)

// maxDocument bounds what is read from standard input.
const maxDocument = 4 << 20

// A document is text that comes in a flag, so that a model needs no leave to write a file, or in a file.
type document struct {
	app              *App
	what, flag       string
	inline, fileName *string
}

func (a *App) documentFlags(cmd *cobra.Command, what string) document {
	return a.textFlags(cmd, what, "data", "file")
}

func (a *App) textFlags(cmd *cobra.Command, what, inlineFlag, fileFlag string) document {
	d := document{a, what, inlineFlag,
		cmd.Flags().String(inlineFlag, "", what+", as `text`"),
		cmd.Flags().String(fileFlag, "", what+", in a `file` of the project (- for standard input)")}
	cmd.MarkFlagsMutuallyExclusive(inlineFlag, fileFlag)
	return d
}

func (d document) given() bool { return *d.inline != "" || *d.fileName != "" }

// read refuses a file of secrets, since the helper runs unprompted and its input may be sent or shown.
func (d document) read(run *store.Run) ([]byte, error) {
	switch name := *d.fileName; {
	case !d.given():
		return nil, fault.New(fault.Usage, "give %s with --%s", d.what, d.flag)
	case name == "":
		return []byte(*d.inline), nil
	case name == "-":
		text, err := io.ReadAll(io.LimitReader(d.app.Stdin, maxDocument+1))
		if len(text) > maxDocument {
			return nil, fault.New(fault.Usage, "%s is over %d MB", d.what, maxDocument>>20)
		}
		return bytes.TrimPrefix(text, []byte("\uFEFF")), err
	}
	file := run.ProjectFile(*d.fileName)
	target, err := filepath.EvalSymlinks(file.Path)
	if err != nil {
		return nil, fault.New(fault.Usage, "%s cannot be read: %v", d.what, err)
	}
	if secret.IsEnvName(filepath.Base(target)) || secret.KindOf(file.Path, run.Project, d.app.Environ) != secret.None {
		return nil, fault.New(fault.BadFile, "%s may hold secrets, so it was not read", *d.fileName).Try("Put " + d.what + " in a file of its own.")
	}
	text, err := file.Read()
	if errors.Is(err, project.ErrNotWritable) {
		return nil, fault.New(fault.BadFile, "%s is not one of the project's own files", *d.fileName).Try("Move it into the project, or give it on standard input.")
	}
	return text, err
}

func decodeDocument[T any](d document, run *store.Run) (T, error) {
	text, err := d.read(run)
	if err != nil {
		return *new(T), err
	}
	return store.Decode[T](d.what, text)
}
