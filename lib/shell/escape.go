package shell

import (
	"strconv"
	"strings"
)

// Unescape decodes the backslash escapes of $'...', printf and echo -e.
func Unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(before)
		decoded, n := escape(after)
		out.WriteString(decoded)
		text = after[n:]
	}
}

// escape decodes what follows a backslash, and says how much of it that was.
func escape(text string) (string, int) {
	const names, codes = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	if i := strings.IndexByte(names, text[0]); i >= 0 {
		return codes[i : i+1], 1
	}
	start, base, most := 1, 16, 0
	switch c := text[0]; {
	case c == 'x':
		most = 2
	case c == 'u':
		most = 4
	case c == 'U':
		most = 8
	case '0' <= c && c <= '7':
		start, base, most = 0, 8, 3
	}
	for end := min(start+most, len(text)); end > start; end-- {
		if code, err := strconv.ParseUint(text[start:end], base, 32); err == nil {
			if most <= 3 {
				return string([]byte{byte(code)}), end
			}
			return string(rune(code)), end
		}
	}
	return `\`, 0
}
