package shell

import (
	"maps"
	"os"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Discarded reports whether the command's standard output goes to /dev/null.
func (c *Command) Discarded() bool { return c.walker.stdout == nil && c.walker.discarded }

// Readers returns the rest of the pipeline that the standard output goes into, as far as its stages are
// simple commands that pass it on. They are not expanded yet, so only their bare words are known.
func (c *Command) Readers() (stages [][]Word) {
	const most = 8
	if c.walker.stdout == nil {
		return nil
	}
	for _, stage := range c.walker.stdout.readers {
		call, simple := stage.stmt.Cmd.(*syntax.CallExpr)
		if !simple || len(call.Args) == 0 || len(stages) == most {
			break
		}
		argv := make([]Word, len(call.Args))
		for i, word := range call.Args {
			if argv[i] = Lit(word.Lit()); argv[i].Is("") {
				argv[i] = Unknown("…")
			}
		}
		if stages = append(stages, argv); len(stage.stmt.Redirs) > 0 {
			break
		}
	}
	return stages
}

func (w *walker) exists(path Word) bool {
	_, err := os.Stat(w.place(path))
	return err == nil
}

// reportWritten gives Options.Written each text that a written file may hold in the end.
func (w *walker) reportWritten() {
	if w.Written == nil || len(w.disk.written) == 0 {
		return
	}
	for _, place := range slices.Sorted(maps.Keys(w.disk.written)) {
		if path := (Word{text: place}); path.Known() {
			w.readings(func() status {
				w.Written(place, func() Word { return w.writtenText(place, w.disk.written[place])() })
				return unsure
			})
		}
	}
}
