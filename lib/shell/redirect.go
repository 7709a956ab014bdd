package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirect puts redirections in force. args is the command that they are for.
// It returns a mark for finish.
func (w *walker) redirect(redirects []*syntax.Redirect, args []Word) (readers int) {
	readers = len(w.readers)
	for _, r := range redirects {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			w.feed(fd, fixed(w.heredoc(r)))
		case syntax.WordHdoc:
			w.feed(fd, fixed(Concat(w.word(r.Word), Lit("\n"))))
		case syntax.RdrIn, syntax.RdrInOut:
			path := w.target(r.Word)
			w.Observer.File(w.describe(args, Inert), FileUse{path, Reads})
			if r.Op == syntax.RdrInOut {
				w.Observer.File(w.describe(args, Inert), FileUse{path, Writes})
			}
			if !path.Is("/dev/null") {
				w.feed(fd, w.open(path))
			} else if fd == "" || fd == "0" {
				w.stdin = nil
			}
		case syntax.DplIn:
			if from := w.word(r.Word); !from.Is("-") && !from.Is("0") {
				w.feed(fd, w.open(Concat(Lit("/dev/fd/"), from)))
			}
		default:
			w.redirectOutput(r, fd, args)
		}
	}
	return readers
}

func (w *walker) target(word *syntax.Word) Word {
	if paths := w.fields([]*syntax.Word{word}); len(paths) > 0 {
		return paths[0]
	}
	return Word{}
}

func (w *walker) feed(fd string, text stream) {
	if fd == "" || fd == "0" {
		w.stdin = text
	} else {
		w.create("/dev/fd/"+fd, false).parts = []stream{text}
	}
}

func (w *walker) redirectOutput(r *syntax.Redirect, fd string, args []Word) {
	path := w.target(r.Word)
	if _, err := strconv.Atoi(path.text); r.Op == syntax.DplOut && (err == nil || path.Is("-")) {
		if (fd == "" || fd == "1") && !path.Is("1") {
			w.stdout, w.captured, w.discarded = nil, false, false
		}
		return
	}
	w.Observer.File(w.describe(args, Inert), FileUse{path, Writes})
	adds := strings.Contains(r.Op.String(), ">>") || w.disk.isPipe(path)
	mayClobber := func(setting value) bool { return setting.state != assigned }
	refused := (r.Op == syntax.RdrOut || r.Op == syntax.RdrAll) &&
		!slices.ContainsFunc(w.store.get(noClobberKey), mayClobber)
	if !adds && !refused {
		w.Observer.File(w.describe(args, Inert), FileUse{path, Replaces})
	}
	if path.Is("/dev/stdout") || fd != "" && fd != "1" {
		return
	}
	w.stdout, w.discarded = w.create(w.place(path), adds), path.Is("/dev/null")
	if path.Is("/dev/stderr") || path.Is("/dev/tty") {
		w.captured = false
	}
}

func (w *walker) heredoc(r *syntax.Redirect) Word {
	if r.Hdoc == nil {
		return Word{}
	}
	quoted := strings.ContainsAny(w.source.of(r.Word), `'"\`)
	b := builder{w: w, whole: true}
	for _, part := range r.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		switch {
		case !ok:
			b.part(part, true)
		case quoted:
			b.source(lit.Value, true)
		default:
			b.source(unescape(lit.Value, "$`\\"), true)
		}
	}
	body := b.one()
	if r.Op == syntax.DashHdoc {
		lines := strings.Split(body.text, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimLeft(line, "\t")
		}
		body.text = strings.Join(lines, "\n")
	}
	return body
}

// A reader is a >(...) that waits for the command that writes to it.
type reader struct {
	stmts []*syntax.Stmt
	input *sink
	scope scope
}

// processSubstitution follows <(...) or notes >(...), and returns its path.
func (w *walker) processSubstitution(subst *syntax.ProcSubst) Word {
	path := w.disk.newPipe()
	pipe := w.create(path, false)
	if subst.Op == syntax.CmdOut {
		w.readers = append(w.readers, reader{subst.Stmts, pipe, w.scope})
	} else {
		w.substitution(subst.Stmts, pipe)
	}
	return Lit(path)
}

// finish follows the >(...) that were noted since a mark.
func (w *walker) finish(mark int) {
	for len(w.readers) > mark {
		r := w.readers[len(w.readers)-1]
		w.readers = w.readers[:len(w.readers)-1]
		halt := w.halt
		w.halt = running
		w.apart(func() status {
			w.scope = r.scope
			w.stdin, w.nested = w.once(r.input.text), true
			return w.list(r.stmts)
		})
		w.halt = halt
	}
}

// substitution follows the statements of $(...) or <(...).
func (w *walker) substitution(stmts []*syntax.Stmt, out *sink) {
	w.descend()
	defer w.ascend()
	w.apart(func() status {
		w.stdout, w.captured, w.nested, w.alone = out, true, true, false
		return w.list(stmts)
	})
}
