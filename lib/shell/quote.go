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

// Unquoted cuts text at blanks outside quotes, and drops the quotes. It expands nothing.
func Unquoted(text Word) (words []Word) {
	var field []byte
	quote, started := byte(0), false
	for i := 0; i <= len(text.text); i++ {
		c := byte(' ')
		if i < len(text.text) {
			c = text.text[i]
		}
		switch {
		case i == len(text.text) || quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				words = append(words, Word{text: string(field), splits: string(field) == hole})
			}
			field, started = nil, false
			continue
		case c == '\\' && quote != '\'' && i+1 < len(text.text):
			i++
			field = append(field, text.text[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote && quote != 0:
			quote = 0
		default:
			field = append(field, c)
		}
		started = true
	}
	return words
}
