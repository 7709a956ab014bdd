package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lua-agent-builder/lib/permissions"
)

func (m Machine) rules(context.Context) Check {
	missing, err := permissions.Missing(permissions.Folder(m.Dir))
	if err != nil {
		return failed(err.Error(), "Repair the file: Claude Code cannot use the settings in it.")
	}
	var details, fixes []string
	if missing.Len() > 0 {
		details = append(details, fmt.Sprintf("%s lacks %d of the plugin's rules (%d allow, %d ask, %d deny)",
			permissions.File, missing.Len(), len(missing.Allow), len(missing.Ask), len(missing.Deny)))
		fixes = append(fixes, "Run `lua-builder permissions merge`, so that daily work needs no prompts.")
	}
	if own := m.conflicts(permissions.Admits, permissions.Blocks, permissions.Hides); len(own) > 0 {
		details = append(details, "rules of your own work against the gate: "+list(own))
		fixes = append(fixes, "Remove your rules that `lua-builder permissions diff` names.")
	}
	if len(details) > 0 {
		return warned(strings.Join(details, "; "), strings.Join(fixes, " "))
	}
	return passed(permissions.File + " has the plugin's rules")
}

func (m Machine) hooks(context.Context) Check {
	if off := m.conflicts(permissions.Disables); len(off) > 0 {
		return failed(list(off), permissions.Disables.Explain())
	}
	for _, harm := range [...]permissions.Harm{permissions.Answers, permissions.Unreadable} {
		if found := m.conflicts(harm); len(found) > 0 {
			return warned(list(found), harm.Explain())
		}
	}
	return passed("no user or project setting switches hooks off")
}

func (m Machine) conflicts(harms ...permissions.Harm) []permissions.Conflict {
	all := permissions.Review(permissions.Folder(m.Dir), m.Environ)
	return slices.DeleteFunc(all, func(c permissions.Conflict) bool { return !slices.Contains(harms, c.Harm) })
}

// list names the first few conflicts.
func list(conflicts []permissions.Conflict) string {
	const most = 3
	var names []string
	for _, c := range conflicts[:min(len(conflicts), most)] {
		if c.Harm == permissions.Unreadable {
			names = append(names, c.Setting)
		} else {
			names = append(names, fmt.Sprintf("%q in %s", c.Setting, c.File))
		}
	}
	if more := len(conflicts) - most; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return strings.Join(names, ", ")
}
