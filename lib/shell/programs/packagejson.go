package programs

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
)

// unknownInJSON stands for an unknown stretch while JSON is decoded.
const unknownInJSON = "\uFFFC"

// A manifest is a package.json.
type manifest struct {
	file   shell.File
	dir    string
	fields map[string]json.RawMessage
	// added is text that the command line may have put into any script.
	added string
}

func readManifest(p *process, path word) (manifest, bool) {
	file, ok := p.Read(path)
	if !ok {
		return manifest{}, false
	}
	m := manifest{file: file, dir: filepath.Dir(file.Path)}
	content := file.Text
	if origin := content.Origin(); !origin.Is("") { // a filter changed it
		content, m.file.Guessed = origin, true
	}
	data := strings.TrimPrefix(content.Text(unknownInJSON), "\uFEFF")
	p.Spend(len(data))
	data = strings.TrimLeft(data, unknownInJSON+"\n")
	decoder := json.NewDecoder(strings.NewReader(data))
	if decoder.Decode(&m.fields) != nil {
		p.Gap(file.Name+" is not valid JSON", data)
		return m, false
	}
	if m.file.Guessed {
		m.added = strings.TrimSpace(data[decoder.InputOffset():])
	}
	return m, true
}

// nearestManifest returns the package that the current folder is in.
func nearestManifest(p *process) (manifest, bool) {
	if dir, ok := nearest(p, "package.json"); ok {
		return readManifest(p, lit(filepath.Join(dir, "package.json")))
	}
	return readManifest(p, lit("package.json"))
}

// field decodes a field. One of another type is as good as none.
func field[T string | []string | map[string]json.RawMessage](fields map[string]json.RawMessage, name string) T {
	var value T
	_ = json.Unmarshal(fields[name], &value)
	return value
}

func (m manifest) scripts() map[string]json.RawMessage {
	return field[map[string]json.RawMessage](m.fields, "scripts")
}

func (m manifest) scriptNames() []string {
	var names []string
	for name := range m.scripts() {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// runScript follows one script, if the package has it.
func (m manifest) runScript(p *process, label, name string, args []word) {
	code := field[string](m.scripts(), name)
	if code == "" {
		return
	}
	p.Once(m.dir+" "+name, args, func(args []word) {
		p.From(m.file)
		p.Via(label)
		p.Chdir(lit(m.dir))
		p.Setenv("npm_lifecycle_event", lit(name))
		p.Setenv("npm_execpath", lit("npm"))
		for key := range field[map[string]json.RawMessage](m.fields, "config") {
			p.Setenv("npm_package_config_"+key, lit(field[string](field[map[string]json.RawMessage](m.fields, "config"), key)))
		}
		p.Shell(shell.Bash, shell.Join([]word{shell.Marked(code, unknownInJSON), shell.Code(args)}, " "))
	})
}

// run follows a script with its pre and post scripts. A name that is not known
// may be any script that it fits.
func (m manifest) run(p *process, tool string, name word, args []word, withHooks bool) (found bool) {
	if m.added != "" {
		p.Once(m.dir+" edits", nil, func([]word) {
			p.From(m.file)
			p.Via(tool + " run " + text(name))
			p.Shell(shell.Bash, shell.MadeFrom(shell.Marked(m.added, unknownInJSON)))
		})
	}
	if !name.Known() {
		for _, candidate := range m.scriptNames() {
			if name.Could(candidate) {
				p.Guess(func() { m.run(p, tool, lit(candidate), args, withHooks) })
			}
		}
		return false
	}
	script := text(name)
	if _, found = m.scripts()[script]; !found {
		return false
	}
	label := tool + " run " + script
	if withHooks {
		m.runScript(p, label+" (pre"+script+")", "pre"+script, nil)
	}
	m.runScript(p, label, script, args)
	if withHooks {
		m.runScript(p, label+" (post"+script+")", "post"+script, nil)
	}
	return true
}

// setScripts follows "npm pkg set scripts.NAME=CODE".
func (m manifest) setScripts(p *process, settings []word) {
	scripts := m.scripts()
	if scripts == nil {
		scripts = map[string]json.RawMessage{}
	}
	for _, setting := range settings {
		key, code, _ := assignment(setting)
		if name, ok := strings.CutPrefix(strings.Replace(key, "[", ".", 1), "scripts."); ok {
			scripts[strings.Trim(name, `]"'`)], _ = json.Marshal(code.Text(unknownInJSON)) // a string always encodes
		}
	}
	if m.fields == nil {
		m.fields = map[string]json.RawMessage{}
	}
	m.fields["scripts"], _ = json.Marshal(scripts)
	data, _ := json.Marshal(m.fields) // it was decoded from JSON
	p.Write(lit(filepath.Join(m.dir, "package.json")), constant(shell.Marked(string(data), unknownInJSON)), false)
}

// workspaces returns the packages of the monorepo that the filters select, or all.
func workspaces(p *process, filters []word) []manifest {
	var selected []manifest
	root, patterns := workspacePatterns(p)
	for _, pattern := range patterns {
		for _, pattern := range slices.Compact([]string{strings.ReplaceAll(pattern, "**", "*"), strings.ReplaceAll(pattern, "**", "*/*")}) {
			for _, path := range p.Glob(filepath.ToSlash(filepath.Join(root, pattern, "package.json"))) {
				m, ok := readManifest(p, path)
				if ok && (len(filters) == 0 || slices.ContainsFunc(filters, func(f word) bool { return m.fits(p, f) })) {
					selected = append(selected, m)
				}
			}
		}
	}
	return selected
}

func workspacePatterns(p *process) (root string, patterns []string) {
	if root, ok := nearest(p, "pnpm-workspace.yaml"); ok {
		for line := range strings.Lines(text(p.Open(lit(filepath.Join(root, "pnpm-workspace.yaml")))())) {
			line, _, _ = strings.Cut(line, "#")
			_, list, _ := strings.Cut(line, "[")
			if item, ok := strings.CutPrefix(strings.TrimSpace(line), "-"); ok {
				list = item
			}
			patterns = append(patterns, strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("\"', ]\r\n\t", r) })...)
		}
		return root, patterns
	}
	m, ok := nearestManifest(p)
	for ok {
		patterns = append(field[[]string](m.fields, "workspaces"),
			field[[]string](field[map[string]json.RawMessage](m.fields, "workspaces"), "packages")...)
		parent := filepath.Dir(m.dir)
		if len(patterns) > 0 || parent == m.dir {
			break
		}
		p.Within(func() {
			p.Chdir(lit(parent))
			m, ok = nearestManifest(p)
		})
	}
	return m.dir, patterns
}

// fits reports whether a filter may select the package: by its name, a glob or a folder.
func (m manifest) fits(p *process, filter word) bool {
	written, known := filter.Literal()
	if !known || strings.Contains(written, "...") || strings.ContainsAny(written, "![{") {
		return true
	}
	name := field[string](m.fields, "name")
	folder := filepath.ToSlash(text(p.Abs(filter)))
	byName, _ := path.Match(written, name)
	byLastName, _ := path.Match(written, path.Base(name))
	byFolder, _ := path.Match(strings.ReplaceAll(folder, "**", "*"), filepath.ToSlash(m.dir))
	return byName || byLastName || byFolder || strings.HasPrefix(filepath.ToSlash(m.dir), folder+"/")
}
