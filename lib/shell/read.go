package shell

import "strings"

// read follows the builtins that set variables from input. It does not keep
// track of how much was read: a variable may hold any line.
func (w *walker) read(builtin string, args []Word) {
	input, names, asArray, plain := w.readOptions(args)
	text := unknownText()
	if input != nil {
		if text = w.lineEnds(input()); !plain {
			text = MadeFrom(text)
		}
	}
	lines := []Word{MadeFrom(text)}
	if strings.Count(text.text, "\n") <= MaxMatches {
		lines = text.Edit(func(s string) string { return strings.TrimSuffix(s, "\n") }).Split("\n")
	}
	if builtin != "read" {
		for i := range lines {
			lines[i].splits = !lines[i].Known()
		}
		w.assign(append(names, "MAPFILE")[0], array(lines))
		return
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	columns := make([][]Word, len(names))
	var rows []value
	for _, line := range lines {
		fields, separator := w.splitLine(line)
		rows = append(rows, array(fields))
		for i := range names {
			field := element(fields, i).first()
			if i == len(names)-1 && i < len(fields) {
				field = Join(fields[i:], separator)
			}
			columns[i] = append(columns[i], field)
		}
	}
	if asArray {
		w.assign(names[0], rows...)
		return
	}
	for i, name := range names {
		w.assignAny(name, columns[i])
	}
}

// readOptions returns the input and the variables of a read. plain is set when
// it reads whole lines.
func (w *walker) readOptions(args []Word) (input stream, names []string, asArray, plain bool) {
	input, plain = w.stdin, true
	for ; len(args) > 0; args = args[1:] {
		option, isOption := strings.CutPrefix(args[0].text, "-")
		if !isOption || option == "" {
			names = append(names, args[0].text)
			continue
		}
		asArray = asArray || strings.ContainsAny(option, "aA")
		plain = plain && !strings.ContainsAny(option, "dnN")
		if last := option[len(option)-1]; strings.IndexByte("dinNpu", last) >= 0 && len(args) > 1 {
			if args = args[1:]; last == 'u' {
				input = w.open(Concat(Lit("/dev/fd/"), args[0]))
			}
		} else if last == 't' && len(args) > 1 && strings.Trim(args[1].text, "0123456789.") == "" {
			args = args[1:]
		}
	}
	return input, names, asArray, plain
}

// splitLine cuts a line by IFS, and returns a separator to join fields again.
func (w *walker) splitLine(line Word) ([]Word, string) {
	ifs := w.pick(variable("IFS"))
	separators := ifs.first().text
	switch {
	case ifs.state != assigned || strings.Contains(separators, " "):
		line.splits = true // Fields would also cut at a CR
		return line.pieces(strings.FieldsFunc(line.text, func(r rune) bool { return r == ' ' || r == '\t' })), " "
	case separators == "":
		return []Word{line}, ""
	}
	line.splits = true
	return line.Split(separators[:1]), separators[:1]
}

// lineEnds returns a file's text as it was meant or as it was saved, with CRLF
// or a byte order mark. A shell keeps both in the values that it reads.
func (w *walker) lineEnds(text Word) Word {
	clean := text.Edit(func(s string) string {
		return strings.ReplaceAll(strings.TrimPrefix(s, byteOrderMark), "\r\n", "\n")
	})
	if len(clean.text) == len(text.text) {
		return text
	}
	i, ok := w.choose(2)
	if !ok {
		return MadeFrom(clean)
	}
	return [...]Word{clean, text}[i]
}
