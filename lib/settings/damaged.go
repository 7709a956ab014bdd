package settings

import (
	"slices"
	"strings"
)

// programsIn returns the programs named by text that cannot be read as rules.
//
// It trusts no quote or bracket, since any may be the one that is missing. The
// text is cut into fields at each of them, and a value belongs to the key before
// it. If no key is "program" or like it, the values of unknown keys stand in.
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
			key = word
		case strings.HasPrefix(key, "prog"):
			programs = append(programs, namesIn(field)...)
		case !slices.Contains(ruleKeys[:], key) && !slices.Contains(releaseKeys[:], key) && key != "version":
			others = append(others, namesIn(field)...)
		}
	}
	if programs == nil {
		programs = others
	}
	slices.Sort(programs)
	return slices.Compact(programs)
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
