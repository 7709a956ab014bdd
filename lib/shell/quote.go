package shell

import "strings"

// Quote returns s as one word of a POSIX command line, quoted only if it must be.
func Quote(s string) string {
	if s != "" && s[0] != '=' && !strings.ContainsFunc(s, needsQuotes) { // zsh expands a leading =
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Line returns the command line that runs exactly argv.
func Line(argv ...string) string {
	quoted := make([]string, len(argv))
	for i, s := range argv {
		quoted[i] = Quote(s)
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	return !isNameRune(r) && !strings.ContainsRune("@%+=:,./-", r)
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// Code returns shell text that expands to the given words again.
func Code(words []Word) Word {
	quoted := make([]Word, len(words))
	for i, word := range words {
		if quoted[i] = word; !word.splits || word.text != hole {
			quoted[i].text = Quote(word.text)
		}
	}
	return Join(quoted, " ")
}
