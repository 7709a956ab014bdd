package shell

// A stream is text that flows through a pipe or into a file. It is worked out
// only if something runs it, so that "cat big.log | wc" reads nothing.
type stream = func() Word

func unknownText() Word { return Word{text: hole} }

func fixed(text Word) stream { return func() Word { return text } }

// once remembers a stream's text. A pipeline's streams nest, so it counts depth.
func (w *walker) once(text stream) stream {
	const maxNesting = 1000
	var result Word
	return func() Word {
		if text != nil {
			if w.streamDepth == maxNesting {
				panic(limit{why: "its pipeline is too long"})
			}
			compute := text
			text, result = nil, unknownText() // a file may be made from itself
			w.streamDepth++
			result = compute()
			w.streamDepth--
			w.spend(len(result.text) + len(result.origin))
		}
		return result
	}
}

// A sink gathers what is printed into a pipe, a substitution or a file.
type sink struct {
	parts []stream
	// branch is where the sink was opened. What a deeper branch prints may or
	// may not be there.
	branch *branch
	spend  func(int)
	// readers are the stages after a pipe.
	readers []operand

	// lines is what madeFromLines has made of so many joined parts.
	lines   Word
	joined  int
	joining bool
}

func (w *walker) newSink() *sink { return &sink{branch: w.branch, spend: w.spend} }

func (s *sink) text() Word { return joinStreams(s.parts, s.spend) }

// madeFromLines returns unknown text made from the lines of a sink, each once. The sink may hold that text in turn.
func (w *walker) madeFromLines(s *sink) Word {
	if s.joining {
		return unknownText()
	}
	if s.joined != len(s.parts) || s.joined == 0 {
		s.joining = true
		defer func() { s.joining = false }()
		values := []value{scalar(s.lines)}
		for _, part := range s.parts[s.joined:] {
			values = append(values, scalar(part()))
		}
		s.lines, s.joined = w.store.summary(values).first(), len(s.parts)
	}
	return s.lines
}

func joinStreams(parts []stream, spend func(int)) Word {
	texts := make([]Word, len(parts))
	for i, part := range parts {
		texts[i] = part()
		spend(len(texts[i].text) + len(texts[i].origin))
	}
	text := Concat(texts...)
	text.splits, text.source = false, ""
	return text
}

func (w *walker) print(text stream) {
	switch {
	case w.stdout == nil:
	case w.stdout.branch == w.branch:
		w.stdout.parts = append(w.stdout.parts, text)
	default:
		w.stdout.parts = append(w.stdout.parts, func() Word { return MadeFrom(text()) })
	}
}

func (w *walker) printInput() {
	if w.stdin != nil {
		w.print(w.stdin)
	}
}

// printUnknown stands for the output of a program that may pass its input on.
func (w *walker) printUnknown() {
	if input := w.stdin; input != nil && w.stdout != nil {
		w.print(func() Word { return MadeFrom(input()) })
	} else {
		w.print(unknownText)
	}
}
