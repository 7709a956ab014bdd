package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Discarded reports whether the command's standard output goes to /dev/null.
func (c *Command) Discarded() bool { return c.walker.stdout == nil && c.walker.discarded }

// Reader returns the simple command that the standard output is piped to, if it
// is. That command is not expanded yet, so only its bare words are known.
func (c *Command) Reader() (argv []Word) {
	if out := c.walker.stdout; out != nil && out.reader != nil {
		for _, word := range out.reader.Args {
			if bare := word.Lit(); bare != "" {
				argv = append(argv, Lit(bare))
			} else {
				argv = append(argv, Unknown("…"))
			}
		}
	}
	return argv
}

// newPipeTo returns the pipe into a statement.
func (w *walker) newPipeTo(reader *syntax.Stmt) *sink {
	pipe := w.newSink()
	pipe.reader, _ = reader.Cmd.(*syntax.CallExpr)
	return pipe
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
