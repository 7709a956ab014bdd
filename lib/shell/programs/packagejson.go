package programs

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"lua-agent-builder/lib/shell"
)

// unknownInJSON stands for an unknown stretch while JSON is decoded.
const unknownInJSON = "\uFFFC"

// A manifest is a package.json.
type manifest struct {
	settings
	dir string
	// data is its JSON, and added is text that the command line may have put into any script.
	data, added string
}

func readManifest(p *process, path word) (manifest, bool) {
	file, ok := p.Read(path)
	if !ok {
		return manifest{}, false
	}
	m := manifest{settings: settings{file: file}, dir: filepath.Dir(file.Path)}
	content := file.Text
	if origin := content.Origin(); !origin.Is("") { // a filter changed it
		content, m.file.Guessed = origin, true
	}
	m.data = strings.TrimLeft(strings.TrimPrefix(content.Text(unknownInJSON), "\uFEFF"), unknownInJSON+"\n")
	var first json.RawMessage
	if m.file.Guessed && json.NewDecoder(strings.NewReader(m.data)).Decode(&first) == nil {
		p.Spend(len(m.data))
		_, rest, _ := strings.Cut(m.data, string(first))
		m.data, m.added = string(first), strings.TrimSpace(rest)
	}
	var err error
	if m.Node, err = p.JSON(m.data); err != nil {
		p.Gap(file.Name+" is not valid JSON", m.data)
	}
	return m, err == nil
}

// nearestManifest returns the package that the current folder is in.
func nearestManifest(p *process) (manifest, bool) {
	if dir, ok := nearest(p, "package.json"); ok {
		return readManifest(p, lit(filepath.Join(dir, "package.json")))
	}
	return readManifest(p, lit("package.json"))
}

func (m manifest) scriptNames() (names []string) {
	for _, script := range m.Get("scripts").Entries() {
		names = append(names, script.Key)
	}
	return names
}

// runScript follows one script, if the package has it.
func (m manifest) runScript(p *process, label, name string, args []word) {
	code := m.Get("scripts", name).String()
	if code == "" {
		return
	}
	p.Once(m.dir+" "+name, args, func(args []word) {
		p.From(m.file)
		p.Via(label)
		p.Chdir(lit(m.dir))
		p.Setenv("npm_lifecycle_event", lit(name))
		p.Setenv("npm_execpath", lit("npm"))
		for _, setting := range m.Get("config").Entries() {
			p.Setenv("npm_package_config_"+setting.Key, lit(setting.Text))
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
	if m.Get("scripts", script) == nil {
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
func (m manifest) setScripts(p *process, assignments []word) {
	fields, scripts := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(m.data), &fields) // one of another type is as good as none
	_ = json.Unmarshal(fields["scripts"], &scripts)
	if fields == nil || scripts == nil { // JSON's null
		fields, scripts = map[string]json.RawMessage{}, map[string]json.RawMessage{}
	}
	for _, setting := range assignments {
		key, code, _ := assignment(setting)
		if name, ok := strings.CutPrefix(strings.Replace(key, "[", ".", 1), "scripts."); ok {
			scripts[strings.Trim(name, `]"'`)], _ = json.Marshal(code.Text(unknownInJSON)) // a string always encodes
		}
	}
	fields["scripts"], _ = json.Marshal(scripts)
	data, _ := json.Marshal(fields) // it was decoded from JSON
	p.Write(lit(filepath.Join(m.dir, "package.json")), constant(shell.Marked(string(data), unknownInJSON)), false)
}
