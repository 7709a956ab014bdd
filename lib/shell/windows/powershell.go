package windows

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
)

// PowerShell translates a PowerShell command or script.
func PowerShell(text string) string {
	r := reader{text: strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), arrays: map[string]bool{}}
	return r.statements(0)
}

// Decode returns the text of an -EncodedCommand.
func Decode(encoded string) string {
	data, _ := base64.StdEncoding.DecodeString(encoded) // what did decode is still worth reading
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// statements translates up to a closing bracket, or the end.
func (r *reader) statements(closer byte) string {
	const maxDepth = 200
	if r.depth++; r.depth > maxDepth {
		// Text that the analysis cannot parse, and so treats as unchecked.
		rest := r.text[r.at:]
		r.at = len(r.text)
		return "\n) " + rest
	}
	defer func() { r.depth-- }()
	var out strings.Builder
	for {
		tokens, end := r.tokens(closer)
		out.WriteString(r.statement(tokens))
		switch end {
		case endOfBlock:
			return out.String() + "\n"
		case endOfStage:
			out.WriteString(" | ")
		default:
			out.WriteString("\n")
		}
	}
}

// statement translates one command or expression. Its blocks follow it.
func (r *reader) statement(tokens []token) string {
	var blocks []string
	tokens = slices.DeleteFunc(tokens, func(t token) bool {
		if t.kind == block {
			blocks = append(blocks, `[ "$?" ] && { `+t.shell+"}")
		}
		return t.kind == block
	})
	command := r.command(tokens)
	if len(blocks) == 0 {
		return command
	}
	return "{ " + command + "\n" + strings.Join(blocks, "\n") + "\n}"
}

func (r *reader) command(tokens []token) string {
	if len(tokens) == 0 {
		return ":"
	}
	first := tokens[0]
	switch {
	case first.kind == variable && len(tokens) > 2 && (tokens[1].text == "=" || tokens[1].text == "in"):
		return r.assignment(first.text, tokens[1].text == "in", tokens[2:])
	case first.kind == bare && first.text == "&":
		return words(tokens[1:])
	case first.kind == bare && first.text == ".":
		return "pwsh -File " + words(tokens[1:])
	case first.kind == group && len(tokens) == 1:
		return "{ " + first.inner + "}"
	case first.kind != bare:
		return "echo " + words(tokens)
	}
	args := tokens[1:]
	switch strings.ToLower(first.text) {
	case "if", "elseif", "while", "foreach", "for", "switch", "until", "do", "else", "try", "catch", "finally",
		"function", "param", "exit":
		var conditions []string
		for _, t := range args {
			if t.kind == group {
				conditions = append(conditions, t.inner)
			}
		}
		return "{ :\n" + strings.Join(conditions, "") + "}"
	case "return", "-not", "!":
		return r.command(args)
	case "set-location", "sl", "cd", "chdir", "push-location":
		return "pushd " + words(operands(args))
	case "pop-location":
		return "popd"
	case "write-output", "write-host", "write", "echo", "write-warning", "write-error":
		return "echo " + words(operands(args))
	case "get-content", "gc", "type", "cat":
		return "cat " + words(operands(args))
	case "select-string", "sls":
		return "grep " + words(operands(args))
	case "get-childitem", "gci", "get-item", "test-path", "new-item", "get-command", "get-help", "resolve-path":
		return "ls " + words(operands(args))
	case "remove-item", "ri":
		return "rm " + words(operands(args))
	case "set-content", "add-content", "out-file":
		redirect, tee := " >", "tee "
		if strings.EqualFold(first.text, "add-content") || strings.Contains(strings.ToLower(words(args)), "-append") {
			redirect, tee = " >>", "tee -a "
		}
		if paths := operands(args); len(paths) > 1 {
			return "echo " + words(paths[1:]) + redirect + paths[0].shell
		}
		return tee + words(operands(args))
	case "invoke-expression", "iex":
		if len(args) == 0 {
			return "pwsh -Command -"
		}
		return "pwsh -Command " + words(operands(args))
	case "start-process", "start", "saps":
		return startProcess(args)
	}
	return words(tokens)
}

func (r *reader) assignment(name string, eachOf bool, value []token) string {
	prefix := ""
	if rest, ok := strings.CutPrefix(name, "env:"); ok {
		prefix, name = "export ", strings.ToUpper(rest)
	}
	if !isName(name) {
		return r.command(value)
	}
	if value[0].kind == bare && !strings.ContainsAny(value[0].text[:1], "0123456789") {
		return prefix + name + `="$( ` + r.command(value) + "\n)\""
	}
	if len(value) == 1 && value[0].kind == group && value[0].list != nil {
		value = value[0].list
	} else if !slices.ContainsFunc(value, func(t token) bool { return t.text == "," }) {
		joined := slices.DeleteFunc(value, func(t token) bool { return t.kind == bare && t.text == "+" })
		parts := make([]string, len(joined))
		for i, t := range joined {
			parts[i] = t.shell
		}
		if len(value) != 1 || !r.arrays[value[0].text] {
			return prefix + name + "=" + strings.Join(parts, "")
		}
	}
	assigned := name + "=(" + words(value) + ")"
	if eachOf {
		return assigned + "; " + name + `="${` + name + `[$?]}"`
	}
	r.arrays[name] = true
	return assigned
}

// startProcess translates Start-Process, which splits its argument list at blanks.
func startProcess(args []token) string {
	var program, list []token
	for i := 0; i < len(args); i++ {
		switch option := strings.ToLower(args[i].text); {
		case args[i].kind != bare || !strings.HasPrefix(option, "-"):
			if program == nil {
				program = args[i : i+1]
			} else {
				list = append(list, args[i])
			}
		case strings.HasPrefix(option, "-f") && i+1 < len(args):
			i++
			program = args[i : i+1]
		case strings.HasPrefix(option, "-wo") || strings.HasPrefix(option, "-wi") || strings.HasPrefix(option, "-r") ||
			option == "-verb":
			i++
		}
	}
	return "eval " + quote(words(program)) + " " + words(list)
}

// operands drops a cmdlet's parameter names.
func operands(tokens []token) []token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t token) bool {
		return t.kind == bare && strings.HasPrefix(t.text, "-")
	})
}

func words(tokens []token) string {
	var out []string
	for _, t := range tokens {
		switch {
		case t.kind == group && t.list != nil:
			out = append(out, words(t.list))
		case t.kind == bare && (t.text == "," || t.text == "--%"):
		default:
			out = append(out, t.shell)
		}
	}
	if len(out) == 0 {
		return `"$?"`
	}
	return strings.Join(out, " ")
}
