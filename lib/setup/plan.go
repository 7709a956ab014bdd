package setup

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"lua-agent-builder/lib/host"
)

const (
	receiptName    = "installed.json"
	receiptVersion = 1
	maxFile        = 4 << 20
)

// A Change is what is done to one file.
type Change struct {
	Path string `json:"path"`
	// Action is "write" or "delete".
	Action string `json:"action"`

	content string
}

// A receipt says what Remove may take away. Its names have slashes, and start at the client's folder.
type receipt struct {
	// Files are wholly ours.
	Files []string `json:"files"`
	// Made are the user's files, and the places in them as FILE#KEY, that were
	// made to hold an entry of ours. They go again if that leaves them empty.
	Made []string `json:"made"`
}

// A plan is the changes that install the plugin in one client, or remove it.
type plan struct {
	Machine
	client  host.Client
	folder  string
	install bool

	before, after receipt
	changes       []Change
	notes         []string
}

func (p *plan) path(name string) string    { return filepath.Join(p.folder, filepath.FromSlash(name)) }
func (p *plan) ownName(name string) string { return path.Join(p.client.SetupName(), name) }
func (p *plan) ownPath(name string) string { return p.path(p.ownName(name)) }

func (p *plan) receipt() host.Stored[receipt] {
	return host.Stored[receipt]{Path: p.ownPath(receiptName), Version: receiptVersion}
}

func (p *plan) loadReceipt() (err error) {
	if p.before, err = p.receipt().Load(); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	p.before.Files = slices.DeleteFunc(p.before.Files, func(name string) bool { return !filepath.IsLocal(name) })
	p.after.Made = slices.Clone(p.before.Made)
	return err
}

// own plans a file that is wholly ours.
func (p *plan) own(name, content string) {
	if !p.install {
		p.before.Files = append(p.before.Files, name) // the receipt may have been lost
		return
	}
	p.after.Files = append(p.after.Files, name)
	if old, err := host.ReadFile(p.path(name), maxFile); err != nil || string(old) != content {
		p.changes = append(p.changes, Change{name, "write", content})
	}
}

// share plans an edit of one of the user's files. A missing one starts as blank.
func (p *plan) share(name, blank string, edit func(string) (string, error)) error {
	data, err := host.ReadFile(p.path(name), maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old := string(data)
	if old == "" {
		old = blank
	}
	edited, err := edit(old)
	switch {
	case err != nil || edited == old:
	case edited == blank && slices.Contains(p.before.Made, name):
		p.changes = append(p.changes, Change{Path: name, Action: "delete"})
	default:
		if _, err := os.Lstat(p.path(name)); err != nil { // a link whose target is missing is the user's
			p.made(name)
		}
		p.changes = append(p.changes, Change{name, "write", edited})
	}
	return err
}

func (p *plan) made(place string) {
	if !slices.Contains(p.after.Made, place) {
		p.after.Made = append(p.after.Made, place)
	}
}

// leftovers deletes the files of ours that are no longer wanted.
func (p *plan) leftovers() error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.before.Files))) {
		if _, err := os.Lstat(p.path(name)); err == nil && !slices.Contains(p.after.Files, name) {
			p.changes = append(p.changes, Change{Path: name, Action: "delete"})
		}
	}
	return nil
}

// apply saves the receipt first and deletes it last, so that a run that is cut short can be undone.
func (p *plan) apply() (Result, error) {
	result := Result{Client: p.client, Folder: p.folder, Changes: []Change{}, Notes: append([]string{}, p.notes...)}
	if p.install && (len(p.changes) > 0 || !slices.Equal(p.before.Files, p.after.Files)) {
		if err := p.receipt().Save(p.after); err != nil {
			return result, err
		}
	}
	for _, change := range p.changes {
		if err := p.make(change); err != nil {
			return result, err
		}
		result.Changes = append(result.Changes, change)
	}
	if p.install {
		return result, nil
	}
	if _, err := os.Stat(p.ownPath("")); errors.Is(err, fs.ErrNotExist) {
		return result, nil
	}
	err := os.RemoveAll(p.ownPath(""))
	p.prune(p.ownName(""))
	return result, err
}

func (p *plan) make(change Change) error {
	if change.Action == "delete" {
		defer p.prune(change.Path)
		return os.Remove(p.path(change.Path))
	}
	target, err := host.Resolve(p.path(change.Path)) // a link into a dotfiles repository stays a link
	if err != nil {
		return err
	}
	return host.WriteFile(target, []byte(change.content), host.Private)
}

// prune removes the folders above a name that are empty.
func (p *plan) prune(name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(p.path(dir)); err != nil || !info.IsDir() || os.Remove(p.path(dir)) != nil {
			return
		}
	}
}
