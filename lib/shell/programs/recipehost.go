package programs

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/shell/recipes"
)

// A recipeHost lets a file of recipes act through a process.
type recipeHost struct{ *process }

func marked(s string) word   { return shell.Marked(s, recipes.Unknown) }
func unmarked(w word) string { return w.Text(recipes.Unknown) }

func allMarked(texts []string) (words []word) {
	for _, s := range texts {
		words = append(words, marked(s))
	}
	return words
}

func allUnmarked(words []word) (texts []string) {
	for _, w := range words {
		texts = append(texts, unmarked(w))
	}
	return texts
}

func (h recipeHost) Read(path string) (name, content string, ok bool) {
	file, ok := h.process.Read(marked(path))
	if !ok {
		return "", "", false
	}
	h.From(file)
	content = unmarked(file.Text) + "\n" + unmarked(file.Text.Origin())
	return file.Name, strings.TrimPrefix(content, "\uFEFF"), true
}

func (h recipeHost) YAML(path string) (name string, root *document.Node, ok bool) {
	file, ok := h.process.Read(marked(path))
	if !ok {
		return "", nil, false
	}
	h.From(file)
	root, ok = h.process.YAML(file)
	return file.Name, root, ok
}

func (h recipeHost) Search(path string) {
	if file, ok := h.process.Read(marked(path)); ok {
		h.process.Search(file)
	}
}

func (h recipeHost) Glob(pattern string) []string {
	var paths []string
	for _, path := range h.process.Glob(pattern) {
		if !path.Known() || h.process.Exists(path) {
			paths = append(paths, unmarked(path))
		}
	}
	return paths
}

// MayGuess allows one guess for each file, and none for what may be prose, such as "make sure that it is there".
func (h recipeHost) MayGuess(file string) bool { return !h.MayBeProse() && h.First(file) }

func (h recipeHost) Exists(path string) bool { return h.process.Exists(marked(path)) }

func (h recipeHost) IsUpToDate(path string, sources []string) bool {
	return h.process.IsUpToDate(marked(path), allMarked(sources))
}

func (h recipeHost) Getenv(name string) (string, bool) {
	value, ok := h.process.Getenv(name)
	if !ok && name == "HOME" {
		return h.Home()
	}
	return unmarked(value), ok
}

func (h recipeHost) Run(step recipes.Step) {
	if step.Guessed {
		h.Guess(func() { h.start(step) })
	} else {
		h.Within(func() { h.start(step) })
	}
}

func (h recipeHost) Output(step recipes.Step) string {
	return strings.TrimRight(unmarked(h.process.Output(func() { h.Run(step) })), "\r\n")
}

func (h recipeHost) start(step recipes.Step) {
	for _, label := range step.Route {
		h.Via(text(marked(label)))
	}
	for name, value := range step.Env {
		h.Setenv(name, marked(value))
	}
	if step.Dir != "" {
		h.Chdir(marked(step.Dir))
	}
	code, args := marked(step.Code), allMarked(step.Args)
	switch {
	case step.Script:
		h.Start(prepend(args, h.TempFile(code))...)
	case step.Program != nil:
		h.Start(slices.Concat(allMarked(step.Program), []word{code, lit("sh")}, args)...)
	default:
		h.Shell(shell.Bash, code, prepend(args, lit("sh"))...)
	}
}
