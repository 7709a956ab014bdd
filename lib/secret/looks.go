package secret

import (
	"iter"
	"slices"
	"strings"
)

// IsWords reports whether a value is made of words, as a name in code, a path or
// a phrase is. A few other pieces may stand among them, as in sha256HexDigest.
func IsWords(value string) bool {
	const mostOthers = 3
	var wordBytes, otherBytes, others int
	for piece := range pieces(value) {
		if isWord(piece) {
			wordBytes += len(piece)
		} else {
			otherBytes, others = otherBytes+len(piece), others+1
		}
	}
	if wordBytes == 0 || others > mostOthers || 2*otherBytes > wordBytes {
		return false
	}
	// Random letters can be spoken now and then, but are not spread as in a language.
	letters := wordBytes + otherBytes
	return 6*count(value, "aeiouAEIOU") >= letters && count(value, "jqxzJQXZ") <= 1+letters/12
}

func count(value, letters string) (n int) {
	for i := range len(value) {
		if strings.IndexByte(letters, value[i]) >= 0 {
			n++
		}
	}
	return n
}

// IsPath reports whether a value says where a secret is kept. Base64 may start with a slash too.
func IsPath(value string) bool {
	const starts = `./ ../ ~/ C:\ /Users/ /home/ /root/ /etc/ /run/ /var/ /opt/ /srv/ /mnt/ /tmp/ /usr/ /app/ /secrets/`
	if !strings.ContainsAny(value, `/\`) {
		return false
	}
	for start := range strings.FieldsSeq(starts) {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	return IsWords(value)
}

// The words that give a made-up value away. People also use selfNaming ones in real passwords.
const (
	madeUp     = "test fake dummy mock stub sample demo dev local fixture invalid wrong change replace insecure foo not"
	selfNaming = "secret signing password token key"
)

// IsFixture reports whether a value was made up for a test or a guide, as
// test-secret-123 and mySigningSecret2 were.
func IsFixture(value string) bool { return isMadeOf(value, madeUp+" "+selfNaming) }

// isMadeOf reports whether a value has one of the telling words, and next to nothing random.
func isMadeOf(value, telling string) bool {
	const mostRandom = 6
	told, random := false, 0
	for piece := range pieces(value) {
		lower := strings.ToLower(piece)
		switch {
		case hasWord(lower, telling):
			told = true
		case !isWord(piece) && !isRun(lower):
			if random += len(piece); random > mostRandom {
				return false
			}
		}
	}
	return told
}

// hasWord also finds the longer words inside a piece, as in testsecret.
func hasWord(piece, words string) bool {
	for word := range strings.FieldsSeq(words) {
		if piece == word || len(word) > 3 && strings.Contains(piece, word) {
			return true
		}
	}
	return false
}

// IsCounting reports whether a value only counts, as 0123456789abcdef does.
func IsCounting(value string) bool {
	for piece := range pieces(value) {
		if !isRun(strings.ToLower(piece)) {
			return false
		}
	}
	return true
}

// isRun is true of 1234567890, abcdef and 0000.
func isRun(piece string) bool {
	const digits, letters = "012345678901234567890123456789012", "abcdefghijklmnopqrstuvwxyz"
	return len(piece) > 2 &&
		(strings.Contains(digits, piece) || strings.Contains(letters, piece) || strings.Trim(piece, piece[:1]) == "")
}

// pieces yields a value's runs of digits and its runs of letters, which camelCase divides.
func pieces(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(value); {
			end := pieceEnd(value, start)
			if end > start && !yield(value[start:end]) {
				return
			}
			start = max(end, start+1)
		}
	}
}

func pieceEnd(value string, start int) int {
	run := func(from int, first, last byte) int {
		for from < len(value) && first <= value[from] && value[from] <= last {
			from++
		}
		return from
	}
	if digits := run(start, '0', '9'); digits > start {
		return digits
	}
	capitals := run(start, 'A', 'Z')
	end := run(capitals, 'a', 'z')
	if capitals-start > 1 && end > capitals { // the last capital starts the next word, as in HMACKey
		return capitals - 1
	}
	return end
}

// isWord reports whether a piece can be spoken, or is an abbreviation that names often have.
func isWord(piece string) bool {
	const longest, mostConsonants = 16, 4
	if len(piece) > longest {
		return false
	}
	piece = strings.ToLower(piece)
	if slices.Contains([]string{"id", "my", "db", "to", "of", "is", "jwt", "cfg", "ssh", "tls", "sms", "src"}, piece) {
		return true
	}
	consonants := 0
	for i := range len(piece) {
		if consonants++; strings.IndexByte("aeiouy", piece[i]) >= 0 {
			consonants = 0
		}
		if consonants > mostConsonants {
			return false
		}
	}
	return len(piece) > 2 && consonants < len(piece)
}
