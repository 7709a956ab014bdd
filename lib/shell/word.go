package shell

import "strings"

// hole stands for a stretch of text that is only known at run time. No real
// argument can hold a NUL, so the mark cannot be forged.
const hole = "\x00"

// A Word is one argument after expansion: known, unknown or partly known.
// The zero value is the known, empty word.
type Word struct {
	text string
	// splits is set when the shell may turn the word into any number of
	// arguments, as with an unquoted $X or a glob.
	splits bool
	// matched is set when it is a path that a wildcard matched.
	matched bool
	// source is how a word that is not literal was written.
	source string
	// origin is known text that the unknown stretches were made from, as the
	// input of a filter is. If the word is run, that text may be what runs.
	origin string
}

// Lit returns the known word s.
func Lit(s string) Word { return Word{text: strings.ReplaceAll(s, hole, "")} }

// Matched reports whether a word is a path that a wildcard matched.
func (w Word) Matched() bool { return w.matched }

// Lits returns one known word for each string.
func Lits(texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, s := range texts {
		words[i] = Lit(s)
	}
	return words
}

// Unknown returns exactly one argument of unknown text, as "$X" is. Messages
// show it as source.
func Unknown(source string) Word { return Word{text: hole, source: source} }

// UnknownWords returns any number of unknown arguments, as an unquoted $X is.
func UnknownWords(source string) Word { return Word{text: hole, splits: true, source: source} }

// MadeFrom returns unknown text that was made from the given text.
func MadeFrom(from Word) Word {
	if from.origin != "" {
		from.text += "\n" + from.origin
	}
	if strings.Trim(from.text, hole+"\n") == "" {
		return Word{text: hole}
	}
	return Word{text: hole, origin: from.text}
}

// Origin returns the text that the word's unknown stretches were made from.
func (w Word) Origin() Word { return Word{text: w.origin} }

// Text returns the word with mark in place of each unknown stretch.
func (w Word) Text(mark string) string { return strings.ReplaceAll(w.text, hole, mark) }

// Marked is the reverse of Text: each mark in s is an unknown stretch.
func Marked(s, mark string) Word { return Word{text: strings.ReplaceAll(s, mark, hole)} }

// Edit returns the word with its text changed by edit, which must leave NUL
// characters, the unknown stretches, as they are or drop them.
func (w Word) Edit(edit func(string) string) Word {
	w.text = edit(w.text)
	return w
}

// Split cuts the word at each sep in its known text.
func (w Word) Split(sep string) []Word { return w.pieces(strings.Split(w.text, sep)) }

// Fields cuts the word at blanks, as an unquoted expansion does.
func (w Word) Fields() []Word {
	w.splits = true
	return w.pieces(strings.Fields(w.text))
}

func (w Word) pieces(texts []string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		if words[i].text = text; !words[i].Known() {
			words[i].splits, words[i].origin = w.splits, w.origin
		}
	}
	return words
}

// Concat joins words into one, with nothing between them.
func Concat(words ...Word) Word { return Join(words, "") }

// Join joins words into one, with sep between them.
func Join(words []Word, sep string) Word {
	if len(words) == 1 {
		return words[0]
	}
	var joined Word
	var origins []string
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
		joined.splits = joined.splits || w.splits
		if w.origin != "" && (origins == nil || origins[len(origins)-1] != w.origin) {
			origins = append(origins, w.origin)
		}
	}
	joined.origin = strings.Join(origins, "\n")
	if joined.text = strings.Join(texts, sep); !joined.Known() {
		for i, w := range words {
			texts[i] = w.String()
		}
		joined.source = strings.Join(texts, sep)
	}
	return joined
}

// Known reports whether all of the word's text is known.
func (w Word) Known() bool { return !strings.Contains(w.text, hole) }

// Literal returns the word's text, if all of it is known.
func (w Word) Literal() (string, bool) {
	if !w.Known() {
		return "", false
	}
	return w.text, true
}

// Is reports whether the word is known to be s.
func (w Word) Is(s string) bool { return w.text == s }

// Splits reports whether the word may become no argument or several.
func (w Word) Splits() bool { return w.splits }

// Prefix returns the known text before the first unknown stretch.
func (w Word) Prefix() string {
	prefix, _, _ := strings.Cut(w.text, hole)
	return prefix
}

// Suffix returns the known text after the last unknown stretch.
func (w Word) Suffix() string { return w.text[strings.LastIndex(w.text, hole)+1:] }

// CutPrefix returns the word without prefix, if it is known to start with it.
func (w Word) CutPrefix(prefix string) (Word, bool) {
	rest, ok := strings.CutPrefix(w.text, prefix)
	if !ok {
		return w, false
	}
	w.text, w.source = rest, strings.TrimPrefix(w.source, prefix)
	return w, true
}

// Could reports whether the word, as a single argument, may turn out to be s.
func (w Word) Could(s string) bool {
	first, rest, open := strings.Cut(w.text, hole)
	if !open {
		return first == s
	}
	s, ok := strings.CutPrefix(s, first)
	for ok {
		var piece string
		if piece, rest, open = strings.Cut(rest, hole); !open {
			return strings.HasSuffix(s, piece)
		}
		_, s, ok = strings.Cut(s, piece)
	}
	return false
}

// Base returns the last element of the word as a path, if that much is known:
// "$PWD/bin/heylua" names heylua. Both kinds of slash separate.
func (w Word) Base() (string, bool) {
	base := w.text[strings.LastIndexAny(w.text, `/\`)+1:]
	if strings.Contains(base, hole) {
		return "", false
	}
	return base, true
}

// String returns the word for a message: its text, or how it was written.
func (w Word) String() string {
	if w.source != "" && !w.Known() {
		return w.source
	}
	return strings.ReplaceAll(w.text, hole, "…")
}

// Equal reports whether two words stand for the same arguments.
func (w Word) Equal(other Word) bool { return w.text == other.text && w.splits == other.splits }

// Pieces returns the known stretches of the word, between the unknown ones.
func (w Word) Pieces() []string { return strings.Split(w.text, hole) }
