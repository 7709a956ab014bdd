package reach

import (
	"slices"
	"strings"

	lists "lua-agent-builder/lib/text"
)

// These functions tell, from the text around a word, what part it plays. None parses.

// These have a bit for each ASCII byte that a word may hold.
const (
	inNameLow  uint64 = 1<<'+' | 1<<'-' | 1<<'.' | (1<<10-1)<<'0'
	inNameHigh uint64 = (1<<27-1)<<('@'-64) | 1<<('_'-64) | (1<<26-1)<<('a'-64)
)

func inName(c byte) bool { return c >= 128 || (inNameLow>>c|inNameHigh>>(c-64))&1 != 0 }

// at returns a byte of a text, or a line end outside it.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// nearby is how far around a word is looked at, so that a long line costs no more than its length.
const nearby = 400

func firstOf(text string) string { return text[:min(len(text), nearby)] }
func lastOf(text string) string  { return text[max(0, len(text)-nearby):] }

// startsCommand reports whether a command may start after some text.
func startsCommand(before string) bool {
	before = strings.TrimRight(before, " \t")
	previous := before[strings.LastIndexAny(before, " \t(")+1:]
	return previous == "" || isOneOf(previous[len(previous)-1], ";&|`{:\"'@") ||
		slices.Contains([]string{"do", "then", "else", "exec", "shell", "sudo", "time", "-"}, previous)
}

// isRead reports whether anything may read the output of a command, going by the text around its name.
func isRead(before, after string) bool {
	return lists.ContainsAny(after, "|", "-exec", " -x", " > ") || isOneOf(at(before, len(before)-1), "(`") ||
		strings.HasSuffix(before, "shell ")
}

// isRun reports whether the text before a slash in a word leaves that word where a shell runs it.
func isRun(before string) bool {
	start := strings.LastIndexAny(before, " \t") + 1
	if strings.ContainsAny(before[start:], "=:[") || len(before)-start < 2 || !strings.Contains(before[start:], "/") {
		return false
	}
	before = strings.TrimRight(before[:start], " \t")
	return startsCommand(before) || strings.HasSuffix(before, "sh") || strings.HasSuffix(before, "source") ||
		before == "." || strings.HasSuffix(before, " .")
}

// standsAsFolder reports whether the text around a word makes it the start of a path, an option's value, or cd's.
func standsAsFolder(before, after string) bool {
	before = strings.TrimSuffix(before, "./")
	if _, inPath := cutSlash(after); inPath {
		return startsWord(before)
	}
	before = strings.TrimRight(before, " \t\"'=")
	previous := before[strings.LastIndexAny(before, " \t(;&|")+1:]
	return lists.Listed("cd pushd -C --prefix --cwd --dir --directory", previous)
}

// cutSlash returns the text after a slash, if it starts with one. Quotes may stand on both sides.
func cutSlash(text string) (after string, found bool) {
	if c := at(text, 0); c == '"' || c == '\'' {
		text = text[1:]
	}
	if at(text, 0) != '/' {
		return "", false
	}
	if isOneOf(at(text, 1), `"'`) {
		return text[2:], true
	}
	return text[1:], true
}

// endingOf returns the literal ending of the path element that a text starts with, such as ".sh", or "".
func endingOf(text string) (ending string) {
	const longest = 64
	for i := 0; i < longest && at(text, i) > ' ' && !isOneOf(at(text, i), "/;"); i++ {
		if text[i] == '.' {
			end := i + 1
			for inName(at(text, end)) && at(text, end) != '.' {
				end++
			}
			ending = text[i:end]
		}
	}
	return strings.ToLower(strings.TrimSuffix(ending, "."))
}

// mayPickCode reports whether the pattern that a text starts with may match a folder or a file that is run.
func mayPickCode(text string) bool {
	text = firstOf(text)
	pattern := text[:strings.IndexAny(text+" ", " \t\r\n;")]
	ending := endingOf(pattern[strings.LastIndexByte(pattern, '/')+1:])
	return ending == "" || isCode(ending)
}

// leadingPath returns the literal path that a text starts with, up to the element in which a wildcard stands.
func leadingPath(text string) string {
	end := 0
	for end < min(len(text), nearby) && (inName(text[end]) || text[end] == '/') {
		end++
	}
	if isOneOf(at(text, end), "*?[${") {
		end = strings.LastIndexByte(text[:end], '/') + 1
	}
	return text[:end]
}

func startsWord(before string) bool {
	if isOneOf(at(before, len(before)-1), `"'`) {
		before = before[:len(before)-1]
	}
	return isOneOf(at(before, len(before)-1), " \t\n=:(<[,`!") || strings.HasSuffix(before, ":-")
}

// takesHiddenFiles reports whether the text around a dot may stand for a folder's hidden files, as in
// "cat .*" and "cp -r template/. .". In a regular expression, a slash or a quote follows.
func takesHiddenFiles(before, after string) bool {
	rest := after[:strings.IndexAny(after+" ", " \t\r\n;")]
	if rest == "" || rest == `"` {
		return strings.HasSuffix(before, "/") && lists.ContainsAny(before, "cp ", "rsync ")
	}
	return isOneOf(at(before, len(before)-1), " \t/") && isOneOf(rest[0], "*[?") && !strings.ContainsAny(rest, `/'"\`)
}

// namesHome reports whether the arguments of cd lead to the home folder.
func namesHome(args string) bool {
	target := strings.Trim(args[:strings.IndexAny(args+";", ";&|\r\n")], " \t")
	return target == "" || slices.Contains([]string{"~", "$HOME", "${HOME}"}, strings.Trim(target, `"/`))
}
