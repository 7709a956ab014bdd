package programs

import (
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/shell"
)

// settingsInLine is where the settings that a command line makes are kept.
const settingsInLine = "/dev/fd/git-settings/"

// configure follows "git config NAME VALUE".
func (g gitCall) configure(args []word) {
	_, operands, _ := anywhere(args, "-f --file --type")
	if len(operands) == 3 && operands[0].Is("set") {
		operands = operands[1:]
	}
	if len(operands) == 2 {
		g.Write(shell.Concat(lit(settingsInLine), operands[0].Edit(strings.ToLower)), constant(operands[1]), false)
	}
}

// setting returns the value of a name in lower case, such as "alias.ship". read gives a file's text.
func (g gitCall) setting(repo repository, name string, read func(word) string) (value word, found bool) {
	home, _ := g.Home()
	files := []string{home + "/.config/git/config", home + "/.gitconfig"}
	if repo.root != "" {
		files = append(files, filepath.Join(repo.common, "config"), filepath.Join(repo.own, "config.worktree"))
	}
	var scan func(path string, depth int, certain bool)
	scan = func(path string, depth int, certain bool) {
		const maxIncludes = 10 // as in git
		eachSetting(read(lit(path)), func(key, written string) {
			switch g.Spend(0); {
			case key == name && (certain || g.Either()):
				value, found = lit(written), true
			case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path") && depth < maxIncludes:
				if rest, ok := strings.CutPrefix(written, "~/"); ok {
					written = filepath.Join(home, rest)
				}
				scan(under(filepath.Dir(path), written), depth+1, certain && key == "include.path")
			}
		})
	}
	for _, path := range files {
		scan(path, 0, true)
	}
	if file, ok := g.Read(lit(settingsInLine + name)); ok {
		value, found = file.Text, true
	}
	for _, setting := range g.options.all("-c") {
		if key, given, _ := assignment(setting); strings.EqualFold(key, name) {
			value, found = given, true
		}
	}
	return value, found
}

// eachSetting visits the names, in lower case, and the values in a configuration file.
func eachSetting(content string, visit func(name, value string)) {
	content = strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
	section := ""
	for line := range strings.Lines(strings.ReplaceAll(content, "\\\n", "")) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			section, line, _ = strings.Cut(header, "]")
		}
		if key, written, ok := strings.Cut(line, "="); ok {
			visit(strings.ToLower(strings.TrimSpace(section)+"."+strings.TrimSpace(key)), settingValue(written))
		}
	}
}

// settingValue drops a value's quotes, escapes and comment.
func settingValue(written string) string {
	var value strings.Builder
	for i, quoted := 0, false; i < len(written) && (quoted || written[i] != '#' && written[i] != ';'); i++ {
		switch {
		case written[i] == '"':
			quoted = !quoted
		case written[i] == '\\' && i+1 < len(written):
			i++
			value.WriteString(shell.Unescape(written[i-1 : i+1]))
		default:
			value.WriteByte(written[i])
		}
	}
	return strings.TrimSpace(value.String())
}
