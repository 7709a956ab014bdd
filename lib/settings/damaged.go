package settings

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/text"
)

// programsIn returns the programs named by text that cannot be read as rules.
//
// It trusts no quote or bracket, since any may be the one that is missing. The
// text is cut into fields at each of them, and a value belongs to the key before
// it. If no key is "program" or like it, unknown keys and their values stand in.
func programsIn(source string) []string {
	source = strings.ReplaceAll(source, "\x00", "") // what UTF-16 puts between the letters
	fields := strings.FieldsFunc(strings.ReplaceAll(source, ":", ",:,"), func(r rune) bool {
		return strings.ContainsRune("{}[],=\"'`“”‘’\r\n", r)
	})
	fields = slices.DeleteFunc(fields, func(field string) bool { return strings.TrimSpace(field) == "" })

	var programs, others []string
	key := ""
	for i, field := range fields {
		word := strings.Trim(strings.ToLower(field), "- \t")
		switch {
		case word == ":":
		case i+1 < len(fields) && fields[i+1] == ":" || slices.Contains(ruleKeys[:], word):
			if key = word; !isKnownKey(key) {
				others = append(others, namesIn(key)...)
			}
		case namesProgram(key):
			programs = append(programs, namesIn(field)...)
		case !isKnownKey(key) || key == "rules":
			others = append(others, namesIn(field)...)
		}
	}
	if programs == nil {
		programs = others
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

func isKnownKey(key string) bool {
	return slices.Contains(slices.Concat(fileKeys[:], ruleKeys[:], releaseKeys[:]), key)
}

// namesProgram reports whether a key is "program", a slip for it, or what another format may call it.
func namesProgram(key string) bool {
	return strings.HasPrefix(key, "prog") || strings.HasSuffix(key, "gram") ||
		text.Listed("command commands cmd tool binary executable", key)
}

// namesIn returns the program that a value names, as in "git push", or those of "npm|pnpm".
func namesIn(value string) []string {
	var names []string
	for choice := range strings.SplitSeq(value, "|") {
		if words := strings.Fields(strings.ReplaceAll(choice, "*", " ")); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}
