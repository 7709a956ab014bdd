package redact

import (
	"encoding/base64"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"lua-agent-builder/lib/secret"
)

// shortestPart is the least length at which a part of a known secret is redacted.
const shortestPart = 12

// Any part that long holds one of the grams that start at every stride-th byte of
// a text. So the search costs the same for any number of secrets.
const (
	gramSize = 8
	stride   = shortestPart - gramSize + 1
)

// known is a set of secrets, with a hash table of all their grams. It never
// changes, and nil is the empty set.
type known struct {
	values []string
	// randomFrom holds randomStart of each value.
	randomFrom []int
	// chains holds, for each hash, the place in grams of the last gram that has it, or 0.
	chains []int32
	grams  []gram
}

type gram struct {
	bytes                   uint64
	value, offset, previous int32
}

// with returns a set that has these secrets too.
func (k *known) with(secrets []secret.Value) *known {
	var values []string
	if k != nil {
		values = slices.Clip(k.values)
	}
	had, seen := len(values), map[string]bool{}
	for _, value := range values {
		seen[value] = true
	}
	for _, s := range secrets {
		value := string(s)
		if len(value) < shortest || seen[value] || secret.IsPlaceholder(value) {
			continue
		}
		values, seen[value] = append(values, value), true
		if id := apiKeyID(value); id > 0 {
			values = append(values, value[id:])
		}
		values = append(append(values, inBase64(value)...), asEscaped(value)...)
	}
	if len(values) == had {
		return k
	}
	return index(values)
}

// inBase64 returns a key as a Basic header or a Kubernetes secret shows it. There are three
// forms, by how many bytes come before it, each without the characters that depend on its neighbours.
func inBase64(value string) (forms []string) {
	if len(value) < shortestPart || strings.ContainsAny(value, " \n") {
		return nil
	}
	for before := range 3 {
		whole := value[before : before+(len(value)-before)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole)))
	}
	return forms
}

// asEscaped returns a password as JSON, a shell's trace and a URL show it, where that differs.
func asEscaped(value string) (forms []string) {
	const longest = 128 // a longer one has telling parts between its escapes
	if len(value) > longest || skip(value, 0, isWord) == len(value) {
		return nil
	}
	for _, style := range [...]struct{ special, format string }{
		{`"\`, `\%c`},                            // JSON
		{"\"\\$`", `\%c`},                        // declare -p and export -p
		{" !\"$&'()*,;<>?[\\]^`{|}", `\%c`},      // printf %q
		{`'`, `'\%c'`},                           // set -x
		{" \"#$%&+,/:;<=>?@[\\]^`{|}", "%%%02X"}, // encodeURIComponent
	} {
		var form []byte
		for _, b := range []byte(value) {
			if strings.IndexByte(style.special, b) >= 0 {
				form = fmt.Appendf(form, style.format, b)
			} else {
				form = append(form, b)
			}
		}
		if len(form) > len(value) && !slices.Contains(forms, string(form)) {
			forms = append(forms, string(form))
		}
	}
	return forms
}

func index(values []string) *known {
	size := 0
	for _, value := range values {
		size += len(value)
	}
	// With a sparse table, nearly every gram of a text is rejected by one load.
	k := &known{values: values, chains: make([]int32, 16<<bits.Len(uint(size))), grams: make([]gram, 1, size)}
	for i, value := range values {
		k.randomFrom = append(k.randomFrom, randomStart(value))
		for offset := range len(value) - gramSize + 1 {
			bytes := gramAt(value, offset)
			chain := k.chain(bytes)
			k.grams = append(k.grams, gram{bytes, int32(i), int32(offset), *chain})
			*chain = int32(len(k.grams) - 1)
		}
	}
	return k
}

func gramAt(text string, at int) uint64 {
	b := text[at : at+gramSize]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func (k *known) chain(bytes uint64) *int32 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return &k.chains[int(bytes*goldenRatio>>33)&(len(k.chains)-1)]
}

// find returns the places of the secrets, and of their telling parts.
func (k *known) find(text string) (spans []span) {
	if k == nil {
		return nil
	}
	for _, value := range k.values {
		if len(value) < shortestPart {
			whole := func(at int) (span, int) { return span{at, at + len(value)}, at }
			spans = append(spans, scan(text, value, whole)...)
		}
	}
	for at := 0; at+gramSize <= len(text); {
		bytes, next := gramAt(text, at), at+stride
		for i := *k.chain(bytes); i != 0; i = k.grams[i].previous {
			g := k.grams[i]
			if g.bytes != bytes {
				continue
			}
			s := sharedAround(text, at, k.values[g.value], int(g.offset))
			if shift := int(g.offset) - at; k.isTelling(g.value, span{s.start + shift, s.end + shift}) {
				spans, next = append(spans, s), max(next, s.end-gramSize+1)
			}
		}
		at = next
	}
	return spans
}

// sharedAround extends a gram that text and value share, in both directions.
func sharedAround(text string, at int, value string, offset int) span {
	s, shift := span{at, at + gramSize}, offset-at
	for s.start > 0 && s.start+shift > 0 && text[s.start-1] == value[s.start+shift-1] {
		s.start--
	}
	for s.end < len(text) && s.end+shift < len(value) && text[s.end] == value[s.end+shift] {
		s.end++
	}
	return s
}

// isTelling reports whether a part gives a secret away. What other texts have
// too, such as sk-ant-api03- or the first line of a private key, does not.
func (k *known) isTelling(i int32, part span) bool {
	const leastRandom = 7
	value, length := k.values[i], part.end-part.start
	isMost, pastPrefix := 3*length >= 2*len(value), part.end-k.randomFrom[i] >= leastRandom
	return length >= shortestPart && (isMost || pastPrefix || randomBytes(value[part.start:part.end]) >= leastRandom)
}

// randomStart returns where a key's own characters follow its vendor's prefix.
// For a value of another form, such as a phrase or a PEM block, that is its end.
func randomStart(value string) (start int) {
	if skip(value, 0, isToken) < len(value) || secret.IsWords(value) {
		return len(value)
	}
	for {
		end := skip(value, start, func(b byte) bool { return 'a' <= b && b <= 'z' || isDigit(b) })
		if end == start || end == len(value) || isLetter(value[end]) || randomBytes(value[start:end]) > 0 {
			return start
		}
		start = end + 1
	}
}

// randomBytes counts the letters and digits that are not in a word such as BEGIN or api03.
func randomBytes(part string) (random int) {
	const longestWord = 11
	for start := 0; start < len(part); start++ {
		end := skip(part, start, func(b byte) bool { return isLetter(b) || isDigit(b) })
		piece := part[start:end]
		word := strings.TrimRight(piece, "0123456789")
		isPlain := len(word) <= longestWord && len(piece)-len(word) <= 2 && digitsIn(word) == 0 && isOneWord(word)
		if !isPlain {
			random += len(piece)
		}
		start = end
	}
	return random
}

// isOneWord reports whether letters have one case, but for a first capital.
func isOneWord(letters string) bool {
	return letters == strings.ToUpper(letters) || letters[1:] == strings.ToLower(letters[1:])
}

// unfinished returns how many bytes at the end of text are the start of a secret.
func (k *known) unfinished(text string) (length int) {
	const shortestStart = 4
	if k == nil {
		return 0
	}
	for _, value := range k.values {
		tail := text[max(len(text)-len(value)+1, 0):]
		for at := strings.Index(tail, value[:shortestStart]); at >= 0; at = strings.Index(tail, value[:shortestStart]) {
			if tail = tail[at:]; strings.HasPrefix(value, tail) {
				length = max(length, len(tail))
				break
			}
			tail = tail[1:]
		}
	}
	return length
}
