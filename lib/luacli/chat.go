package luacli

import (
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/text"

	"lua-agent-builder/lib/shell"
)

// sandbox is the With of the sandbox chat, which is also what a message with no
// --env selects.
const sandbox = "--env=sandbox"

func (c *Call) chatsInSandbox() bool {
	if c.Has("--agent-version") {
		return false // it runs in production, or not at all
	}
	env, _ := c.Value("--env")
	name, known := env.Literal()
	switch {
	case !known:
		return false // the call is undecided
	case name == "":
		return c.Has("--message") || c.Has("--batch")
	}
	row := child("env", name)
	return row == nil || row.Verb != "env production"
}

// Files returns the paths whose content the call may send or print: a chat's
// @path attachments, and the files that its options name.
func (c Call) Files() []shell.Word {
	if c.Status == Inert {
		return nil
	}
	var files []shell.Word
	for _, o := range c.options {
		for _, value := range o.values {
			switch {
			case c.command.verb == "chat":
				files = append(files, attachmentsOf(value)...)
			case text.Listed("--file --schema", o.long) && !strings.HasPrefix(value.Prefix(), "{"):
				path, _ := value.CutPrefix("@")
				files = append(files, path)
			case text.Listed("test workflows", c.command.verb): // @file, or id=@file
				id, _, _ := strings.Cut(value.Prefix(), "@")
				if path, ok := value.CutPrefix(id + "@"); ok && (id == "" || strings.HasSuffix(id, "=")) {
					files = append(files, path)
				}
			}
		}
	}
	return files
}

// Attachments returns each @path of a chat message. lua-cli attaches only the
// file types that it knows, but that list may grow, so all are returned.
func Attachments(message string) []string {
	var paths []string
	for field := range strings.FieldsFuncSeq(message, isScriptSpace) {
		if path, ok := strings.CutPrefix(field, "@"); ok {
			if end := strings.IndexAny(path, `,;'"!?()[]{}|<>`); end >= 0 {
				path = path[:end]
			}
			paths = append(paths, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// isScriptSpace is JavaScript's \s, which differs from Go's in two characters.
func isScriptSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

// attachmentsOf finds the attachments in a message that may be partly known. A
// path keeps its unknown stretches: "@$DIR/auth.json" still ends in auth.json.
func attachmentsOf(message shell.Word) []shell.Word {
	const gap = "\x00" // stands in for an unknown stretch; no argument holds one
	var paths []shell.Word
	for _, path := range Attachments(strings.Join(message.Pieces(), gap)) {
		var parts []shell.Word
		for piece := range strings.SplitSeq(path, gap) {
			parts = append(parts, shell.Unknown("…"), shell.Lit(piece))
		}
		paths = append(paths, shell.Concat(parts[1:]...))
	}
	return paths
}
