// Package windows turns PowerShell and cmd text into shell text that starts the
// same programs, so that one analysis serves all three. Control flow is
// flattened: every block is taken to run. A NUL in the text is an unknown stretch.
package windows

import "strings"

// Batch translates a command line or batch file of cmd.exe.
func Batch(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.NewReplacer("^\r\n", "", "^\n", "").Replace(text)) {
		line = strings.TrimLeft(strings.TrimSpace(line), "@")
		if first, _, _ := strings.Cut(strings.ToLower(line), " "); first != "rem" && !strings.HasPrefix(line, ":") {
			batchLine(&out, line)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func batchLine(out *strings.Builder, line string) {
	var words []string
	var word strings.Builder
	quoted, started := false, false
	endWord := func() {
		if started {
			words = append(words, word.String())
		}
		word.Reset()
		started = false
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted, started = !quoted, true
		case !quoted && (c == ' ' || c == '\t'):
			endWord()
		case !quoted && strings.IndexByte("&|()", c) >= 0 && (i == 0 || line[i-1] != '>'):
			endWord()
			if len(words) > 0 && c == '|' && !strings.HasPrefix(line[i:], "||") {
				out.WriteString(batchCommand(words) + " | ")
			} else if len(words) > 0 {
				out.WriteString(batchCommand(words) + "; ")
			}
			words = nil
		default:
			if c == '^' && !quoted && i+1 < len(line) {
				i++
			}
			word.WriteByte(line[i])
			started = true
		}
	}
	endWord()
	out.WriteString(batchCommand(words))
}

func batchCommand(words []string) string {
	if len(words) == 0 {
		return ":"
	}
	drop := func(n int) string { return batchCommand(words[min(n, len(words)):]) }
	switch name := strings.ToLower(strings.TrimLeft(words[0], "@")); name {
	case "call", "start", "do", "else", "not", "":
		return drop(1)
	case "/b", "/wait", "/min", "/i":
		return drop(1)
	case "if":
		return drop(1)
	case "exist", "defined", "errorlevel":
		return drop(2)
	case "set":
		name, value, _ := strings.Cut(strings.Join(words[1:], " "), "=")
		return `[ "$?" ] && export ` + batchWord(strings.ToUpper(name)+"="+value, true)
	case "cd", "chdir":
		return "cd " + batchWord(words[len(words)-1], true)
	case "type":
		words[0] = "cat"
	case "exit", "goto": // it may be on a branch
		return ":"
	default:
		if strings.Contains(name, "==") { // the condition of an if
			return drop(1)
		}
	}
	translated := make([]string, len(words))
	for i, word := range words {
		translated[i] = batchWord(word, false)
	}
	return strings.Join(translated, " ")
}

// batchWord quotes a word, and turns %NAME% and %1 into the shell's forms.
func batchWord(word string, whole bool) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(word, "%")
		if before != "" || word == "" && out.Len() == 0 {
			out.WriteString(quote(strings.ReplaceAll(before, `\`, "/")))
		}
		if !found || after == "" {
			return out.String()
		}
		name, rest, closed := strings.Cut(after, "%")
		switch {
		case after[0] == '*' || '0' <= after[0] && after[0] <= '9':
			name, rest = after[:1], after[1:]
		case strings.HasPrefix(after, "~dp0"):
			out.WriteString(`"${0%/*}/"`)
			word = after[len("~dp0"):]
			continue
		case !closed || !isName(name):
			name, rest = "unknown", ""
		}
		if expansion := "${" + strings.ToUpper(name) + "}"; whole {
			out.WriteString(`"` + expansion + `"`)
		} else {
			out.WriteString(expansion)
		}
		word = rest
	}
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func isName(s string) bool { return s != "" && nameLength(s) == len(s) && (s[0] < '0' || s[0] > '9') }

func nameLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(s)
}
