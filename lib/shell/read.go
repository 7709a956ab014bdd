package shell

import "strings"

// read follows the builtins that set variables from input. It does not keep
// track of how much was read: a variable may hold any line.
func (w *walker) read(builtin string, args []Word) {
	if builtin == "getopts" {
		for _, name := range append(Lits("OPTIND", "OPTARG"), args[min(1, len(args)):min(2, len(args))]...) {
			w.assign(name.text, scalar(MadeFrom(Join(w.params(), "\n"))))
		}
		return
	}
	input, names, asArray, plain := w.readOptions(args)
	text := unknownText()
	if input != nil {
		if text = input(); !plain {
			text = MadeFrom(text)
		}
	}
	lines := []Word{common([]Word{text})}
	if strings.Count(text.text, "\n") <= MaxMatches {
		lines = text.Edit(func(s string) string { return strings.TrimSuffix(strings.ReplaceAll(s, "\r\n", "\n"), "\n") }).Split("\n")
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
		return line.Fields(), " "
	case separators == "":
		return []Word{line}, ""
	}
	line.splits = true
	return line.Split(separators[:1]), separators[:1]
}
