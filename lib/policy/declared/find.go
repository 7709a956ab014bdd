package declared

import (
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/settings"
	"lua-agent-builder/lib/shell"
)

// maxFolders bounds how many folders of one command are searched for a file.
const maxFolders = 2000

// base returns the files that apply wherever the command goes.
func (s *Set) base(j *policy.Judgement) []*settings.Source {
	if s.fixed || s.started {
		return s.always
	}
	s.started = true
	s.always = s.above(nil, j.Dir)
	if j.ProjectDir != j.Dir && !strings.HasPrefix(j.Dir, j.ProjectDir+string(filepath.Separator)) {
		s.always = s.above(s.always, j.ProjectDir)
	}
	if own := settings.OwnPath(j.Environ); own != "" {
		s.always = s.at(s.always, own)
	}
	s.always = slices.Clip(s.always)
	return s.always
}

// sourcesFor returns the files that apply to a program: those of its own folder too.
func (s *Set) sourcesFor(j *policy.Judgement, c *shell.Command) []*settings.Source {
	dir, _ := c.Dir()
	if other, ok := workingFolder(c.Args); ok {
		dir = host.Under(dir, other)
	}
	if s.fixed || dir == j.Dir {
		return s.base(j)
	}
	files, known := s.byDir[dir]
	if known {
		return files
	}
	if files = s.base(j); len(s.byDir) == maxFolders {
		j.Add(c, policy.NotChecked("a declared rule", "it enters too many folders"))
		return files
	}
	files = s.above(files, dir)
	if target, err := host.Resolve(dir); err == nil && target != dir {
		files = s.above(files, target)
	}
	if s.byDir == nil {
		s.byDir = map[string][]*settings.Source{}
	}
	s.byDir[dir] = files
	return files
}

// workingFolder returns the folder that a program is told to work in, as by git -C.
func workingFolder(args []shell.Word) (string, bool) {
	for i, arg := range args[:min(len(args), 4)] {
		if folder, ok := arg.CutPrefix("-chdir="); ok {
			return folder.Literal()
		}
		if (arg.Is("-C") || arg.Is("--prefix") || arg.Is("--cwd")) && i+1 < len(args) {
			return args[i+1].Literal()
		}
	}
	return "", false
}

// above adds the files at or above a folder.
func (s *Set) above(files []*settings.Source, dir string) []*settings.Source {
	if filepath.IsAbs(dir) {
		for path := range settings.Paths(dir) {
			files = s.at(files, path)
		}
	}
	return files
}

// at adds the file at a path, if there is one. It is read only once.
func (s *Set) at(files []*settings.Source, path string) []*settings.Source {
	at := slices.IndexFunc(s.opened, func(source *settings.Source) bool { return source.Path == path })
	if at < 0 {
		source := settings.Open(path)
		if source == nil {
			return files
		}
		for i, head := range source.Heads {
			first, _, _ := strings.Cut(head.First, " ") // see splitAtBlanks
			source.Heads[i] = settings.Head{Program: nameIn(head.Program), First: first}
		}
		at, s.opened = len(s.opened), append(s.opened, source)
	}
	if slices.Contains(files, s.opened[at]) {
		return files
	}
	return append(files, s.opened[at])
}

// seen returns every file that has applied to some part of the command so far.
func (s *Set) seen(j *policy.Judgement) []*settings.Source {
	if files := s.base(j); s.fixed {
		return files
	}
	return s.opened
}
