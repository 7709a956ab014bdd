// Package setup registers the plugin in Copilot CLI, Gemini CLI and Codex.
//
// Each client gets a folder of ours inside its configuration folder, with the
// hook's script and a launcher that names the plugin. The client's own files name
// only that folder. So they need no change when the plugin moves, and the script
// can still answer when the plugin is gone.
//
// All changes are worked out before the first is made, so a file that cannot be
// read leaves everything as it was.
package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell"
)

// Refused is the code of a setup that changed nothing.
const Refused fault.Code = "SETUP_REFUSED"

// A Machine is where a client is set up.
type Machine struct {
	Environ host.Env
	// Plugin is the plugin's own folder.
	Plugin string
	// Projects are the folders whose own settings are checked for an obstacle too.
	Projects []string
}

// A Result says what was done.
type Result struct {
	Client host.Client `json:"client"`
	// Folder is the client's configuration folder. The paths of Changes are inside it.
	Folder  string   `json:"folder"`
	Changes []Change `json:"changes"`
	// Notes are what the user must still know or do.
	Notes []string `json:"notes"`
}

// Install registers the guards, the MCP servers and the knowledge. A second call changes nothing.
func (m Machine) Install(client host.Client) (Result, error) {
	p, err := m.plan(client, true)
	if err != nil {
		return Result{}, err
	}
	result, err := p.apply()
	if obstacle := p.obstacle(); obstacle != "" {
		result.Notes = append(result.Notes, obstacle)
	}
	return result, err
}

// Remove undoes Install.
func (m Machine) Remove(client host.Client) (Result, error) {
	p, err := m.plan(client, false)
	if err != nil {
		return Result{}, err
	}
	return p.apply()
}

// A Status is how a client stands.
type Status struct {
	Installed bool
	// Outdated is set when Install would change something.
	Outdated bool
	// Obstacle says why the client does not run the hooks, and what to do.
	Obstacle string
}

// Status changes nothing.
func (m Machine) Status(client host.Client) (Status, error) {
	if _, err := os.Stat(m.Environ.SetupDir(client)); errors.Is(err, fs.ErrNotExist) || m.isTaken(client) {
		return Status{}, nil
	}
	p, err := m.plan(client, true)
	if err != nil {
		return Status{Installed: true}, err
	}
	return Status{Installed: true, Outdated: len(p.changes) > 0, Obstacle: p.obstacle()}, nil
}

func (m Machine) plan(client host.Client, install bool) (*plan, error) {
	folder := m.Environ.ClientDir(client)
	switch {
	case runtime.GOOS == "windows":
		return nil, fault.New(Refused, "the hooks for %s need sh", client.Title()).
			Try("Run the client and this command in WSL.")
	case !filepath.IsAbs(folder):
		return nil, fault.New(fault.NoHome, "the environment names no absolute folder for %s", client.Title()).
			Try("Set HOME, or make the client's own variable for that folder an absolute path.")
	case strings.ContainsFunc(folder, unicode.IsControl) || client == host.Gemini && strings.Contains(folder, "$"):
		return nil, fault.New(Refused, "%s would misread the path %q in a hook", client.Title(), folder).
			Try("Give the client a folder whose path has no $ and no control character.")
	case m.isTaken(client):
		return nil, fault.New(Refused, "nothing was changed: setup did not make %s", m.Environ.SetupDir(client)).
			Try("Move that folder elsewhere, and run this again.")
	}
	p := &plan{Machine: m, client: client, folder: folder, install: install}
	err := p.loadReceipt()
	for _, step := range []func() error{p.scripts, p.registration, p.knowledge, p.leftovers} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		return nil, fault.New(Refused, "nothing was changed: %w", err)
	}
	return p, nil
}

// isTaken reports whether our folder's name is that of one of the user's, such as a clone of the
// plugin. Install would overwrite files in it, and Remove would delete it.
func (m Machine) isTaken(client host.Client) bool {
	entries, _ := os.ReadDir(m.Environ.SetupDir(client)) // usually there is none
	isOurs := func(entry fs.DirEntry) bool { return entry.Name() == receiptName || entry.Name() == launcher }
	return len(entries) > 0 && !slices.ContainsFunc(entries, isOurs)
}

func (p *plan) registration() error {
	switch p.client {
	case host.Copilot:
		return p.copilot()
	case host.Gemini:
		return p.gemini()
	}
	return p.codex()
}

func (p *plan) obstacle() string {
	switch p.client {
	case host.Copilot:
		return p.copilotObstacle()
	case host.Gemini:
		return p.geminiObstacle()
	}
	return p.codexObstacle()
}

// settingsFiles returns the client's own file of a name, and that in a subfolder of each project.
func (p *plan) settingsFiles(name, inProject string) []string {
	paths := []string{p.path(name)}
	for _, project := range p.Projects {
		paths = append(paths, filepath.Join(project, inProject, name))
	}
	return paths
}

// scripts gives our folder the layout of the plugin's hooks folder.
func (p *plan) scripts() error {
	if !p.install {
		return nil
	}
	names := []string{hookScript, fallbackScript}
	if p.client == host.Codex {
		names = append(names, confirmScript)
	}
	for _, name := range names {
		script, err := host.ReadFile(filepath.Join(p.Plugin, "hooks", name), maxFile)
		if err != nil {
			return err
		}
		p.own(p.ownName(name), string(script))
	}
	p.own(p.ownName(launcher), "#!/bin/sh\nexec "+shell.Quote(filepath.Join(p.Plugin, "hooks", launcher))+` "$@"`+"\n")
	return nil
}

// knowledge copies the plugin's skills, except one whose name the user has taken.
func (p *plan) knowledge() error {
	if !p.install {
		return nil
	}
	home := "skills/"
	if p.client == host.Gemini {
		home = p.ownName("skills") + "/"
	}
	const root = "${CLAUDE_PLUGIN_ROOT}"
	paths := strings.NewReplacer(root+"/skills", p.path(home), root, p.Plugin)
	skills := os.DirFS(filepath.Join(p.Plugin, "skills"))
	return fs.WalkDir(skills, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && name != "." && !strings.Contains(name, "/") && p.isUsers(home+name):
			p.notes = append(p.notes, "You have a skill named "+name+", so ours was left out.")
			return fs.SkipDir
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		page, err := fs.ReadFile(skills, name)
		p.own(home+name, paths.Replace(string(page)))
		return err
	})
}

func (p *plan) isUsers(dir string) bool {
	_, err := os.Lstat(p.path(dir))
	isInside := func(name string) bool { return strings.HasPrefix(name, dir+"/") }
	return err == nil && !slices.ContainsFunc(p.before.Files, isInside)
}
