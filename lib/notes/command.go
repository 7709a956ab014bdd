package notes

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// clockSlack covers a hook that starts late, and a file system's coarse clock.
const clockSlack = time.Minute

// Compiled counts what a run built, if it was a compile. A
// manifest from before the command began is of an earlier one: a pipe into tail
// hides a failure from the client.
func Compiled(run toolcall.Run, began time.Time) string {
	if !run.Known || run.Verb != "compile" {
		return ""
	}
	info, err := os.Stat(filepath.Join(run.Dir, project.OutputDir, "manifest.json"))
	if err != nil || info.ModTime().Before(began.Add(-clockSlack)) {
		return ""
	}
	manifest, err := project.LoadManifest(run.Dir)
	if err != nil {
		return ""
	}
	total, counts := 0, map[project.Kind]int{}
	for _, primitive := range manifest.Primitives {
		if primitive.Kind != "agent" {
			total++
			counts[primitive.Kind]++
		}
	}
	if total == 0 {
		return note("Compiled 0 primitives. Only what src/index.ts registers is compiled.")
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		if isWord(string(kind)) { // the file is the project's, and this text is the plugin's
			kinds = append(kinds, text.Count(counts[kind], string(kind)))
		}
	}
	return note(fmt.Sprintf("Compiled %s (%s).", text.Count(total, "primitive"), strings.Join(kinds, ", ")))
}

func isWord(kind string) bool {
	const longest = 24
	return kind != "" && len(kind) <= longest && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz-") == ""
}
