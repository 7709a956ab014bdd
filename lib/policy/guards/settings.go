package guards

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/release"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// The keys of Claude Code's settings that can switch the plugin off.
const (
	hooksOff  = "disableAllHooks"
	pluginsOn = "enabledPlugins"
)

func configDir(env host.Env) string {
	return cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(env.Home(), ".claude"))
}

// settingsFiles returns those that a session reads.
func settingsFiles(call toolcall.Call, env host.Env) []string {
	project := filepath.Join(cmp.Or(call.ProjectDir, call.Dir), ".claude")
	return []string{
		filepath.Join(configDir(env), "settings.json"),
		filepath.Join(project, "settings.json"), filepath.Join(project, "settings.local.json"),
	}
}

// isSettings reports whether a path is a settings file of any session, or leads to one.
func isSettings(j *policy.Judgement, path string) bool {
	const endings = "/.claude/settings.json /.claude/settings.local.json /managed-settings.json"
	target := j.Resolved(path)
	if !strings.EqualFold(filepath.Ext(target), ".json") && !strings.EqualFold(filepath.Ext(path), ".json") {
		return false
	}
	for _, name := range [...]string{filepath.Clean(path), target} {
		for ending := range strings.FieldsSeq(endings) {
			if strings.HasSuffix(strings.ToLower(filepath.ToSlash(name)), ending) {
				return true
			}
		}
	}
	return slices.ContainsFunc(settingsFiles(j.Call, j.Environ), func(file string) bool {
		return j.Resolved(file) == target
	})
}

// Wrote judges the text that is left in a settings file. If only the command's
// run can tell, it goes by the words that the command uses.
func (s *Set) Wrote(j *policy.Judgement, path string, text func() shell.Word) {
	if !isSettings(j, path) {
		return
	}
	before, written := read(path), text()
	after, known := written.Literal()
	after = strings.TrimPrefix(after, "\uFEFF")
	dropped := known && !enablesPlugin(after)
	if !known {
		words := strings.Join(append(s.edits, j.Command), "\n")
		after, dropped = words+"\n"+written.Text(" ")+"\n"+written.Origin().Text(" "), dropsPlugin(words)
	}
	if switchesOff(after) && !switchesOff(before) || dropped && enablesPlugin(before) {
		j.Add(nil, denied(path))
	}
}

// judgeLink judges a link in the place of a settings file, by the text that it leads to.
func judgeLink(j *policy.Judgement, c *shell.Command) {
	sources, targets := j.Transfer(c)
	if len(sources) != 1 {
		return
	}
	dir, _ := c.Dir()
	link := j.ChangeAt(dir, targets[len(targets)-1]).Path
	// A symbolic link starts from its own folder, and a hard one from the command's.
	for _, from := range [...]string{filepath.Dir(link), dir} {
		if isSettings(j, link) && switchesOff(read(j.ChangeAt(from, sources[0]).Path)) {
			j.Add(c, denied(filepath.Clean(link)))
		}
	}
}

func denied(path string) policy.Finding {
	return OffDenied.On(path, "would no longer let this plugin's hooks run, "+unguarded).
		Try("Leave that setting as it is. If the user wants the guards off, they make the edit themselves.")
}

// read returns "" for a file that cannot be read, which sets nothing.
func read(path string) string {
	data, _ := host.ReadFile(path, shell.MaxText)
	return string(data)
}

func isPlugin(id string) bool {
	name, _, _ := strings.Cut(id, "@")
	return strings.EqualFold(name, release.Name)
}

func enablesPlugin(settings string) bool {
	for id, on := range gjson.Get(settings, pluginsOn).ForEach {
		if isPlugin(id.Str) && on.Bool() {
			return gjson.Valid(settings) // the client skips a damaged file
		}
	}
	return false
}

// switchesOff reports whether settings, or code that edits them, give a switch the value that ends the guards.
func switchesOff(settings string) bool {
	if gjson.Valid(settings) { // undo escapes, and leave out rules and commands that only mention a switch
		var plain strings.Builder
		for key, value := range gjson.Parse(settings).ForEach {
			for id, on := range value.ForEach {
				if key.Str == hooksOff || key.Str == pluginsOn {
					fmt.Fprintln(&plain, cmp.Or(id.Str, key.Str), on.Raw)
				}
			}
		}
		settings = plain.String()
	}
	last := ""
	for word := range wordsOf(settings) {
		if last == hooksOff && strings.EqualFold(word, "true") || isPlugin(last) && strings.EqualFold(word, "false") {
			return true
		}
		last = word
	}
	return false
}

// dropsPlugin reports whether code removes this plugin's entry, or removes or switches off all of them.
func dropsPlugin(code string) bool {
	words := slices.Collect(wordsOf(code))
	namesOne := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "@") })
	deletes := slices.ContainsFunc(words, func(word string) bool { return text.Listed("del delete pop d", word) })
	packed := strings.NewReplacer(" ", "", `"`, "", "'", "", "]", "").Replace(code)
	deletes = deletes || strings.Contains(packed, pluginsOn+"={}") || strings.Contains(packed, pluginsOn+"=null") ||
		strings.Contains(packed, "map_values(false)") || strings.Contains(packed, pluginsOn+"[=false")
	return deletes && (slices.ContainsFunc(words, isPlugin) || slices.Contains(words, pluginsOn) && !namesOne)
}

func wordsOf(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_@", r)
	})
}
