package hook

import (
	"strings"

	"lua-agent-builder/lib/toolcall"
)

// patched returns the accesses of a patch in the apply_patch format, which Codex and Copilot share.
func patched(patch string) (files []toolcall.FileAccess) {
	var old, replacement strings.Builder
	endHunk := func() {
		if len(files) > 0 && old.Len()+replacement.Len() > 0 {
			if file := &files[len(files)-1]; file.Kind == toolcall.Write {
				file.Content += replacement.String()
			} else {
				file.Edits = append(file.Edits, toolcall.Replacement{Old: old.String(), New: replacement.String()})
			}
		}
		old.Reset()
		replacement.Reset()
	}
	var moves []toolcall.FileAccess
	for line := range strings.Lines(strings.ReplaceAll(patch, "\r\n", "\n")) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		file := toolcall.FileAccess{Kind: toolcall.Write, Path: strings.TrimSpace(path)}
		switch {
		case header == "*** Update File":
			file.Kind = toolcall.Edit
			fallthrough
		case header == "*** Add File", header == "*** Delete File":
			endHunk()
			files = append(files, file)
		case header == "*** Move to":
			moves = append(moves, file)
		case line[0] == '-':
			old.WriteString(line[1:])
		case line[0] == '+':
			replacement.WriteString(line[1:])
		default:
			endHunk()
		}
	}
	endHunk()
	return append(files, moves...)
}
