package pattern

import (
	"errors"
	"strings"
)

// A set tells which bytes belong to a class.
type set [256]bool

// add adds ranges, each given by its first and last byte.
func (s *set) add(ranges string) {
	for ; ranges != ""; ranges = ranges[2:] {
		for b := int(ranges[0]); b <= int(ranges[1]); b++ {
			s[b] = true
		}
	}
}

// addEscape adds what % and a byte stand for.
func (s *set) addEscape(letter byte) {
	i := strings.IndexByte("acdglpsuwxzACDGLPSUWXZ", letter)
	if i < 0 {
		s[letter] = true
		return
	}
	classes := [...]string{
		"azAZ", "\x00\x1f\x7f\x7f", "09", "!~", "az", "!/:@[`{~", "\t\r  ", "AZ", "azAZ09", "09afAF", "\x00\x00",
	}
	var class set
	class.add(classes[i%len(classes)])
	for b, in := range class {
		s[b] = s[b] || in != (i >= len(classes))
	}
}

func (c *compiler) take() byte {
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *compiler) class() (*set, error) {
	s := new(set)
	switch b := c.take(); {
	case b == '.':
		s.add("\x00\xff")
	case b == '[':
		return c.bracket()
	case b != '%':
		s[b] = true
	case c.rest == "":
		return nil, errors.New("malformed pattern (ends with '%')")
	default:
		s.addEscape(c.take())
	}
	return s, nil
}

// bracket reads a set, after its [.
func (c *compiler) bracket() (*set, error) {
	negated := c.skip("^")
	// As in Lua, the end is found first, and with no thought of ranges.
	end := 0
	for end < len(c.rest) && (end == 0 || c.rest[end] != ']') {
		if c.rest[end] == '%' {
			end++
		}
		end++
	}
	if end >= len(c.rest) {
		return nil, errors.New("malformed pattern (missing ']')")
	}
	s, text := new(set), c.rest
	for i := 0; i < end; i++ {
		switch {
		case text[i] == '%':
			i++
			s.addEscape(text[i])
		case i+2 < end && text[i+1] == '-':
			s.add(string([]byte{text[i], text[i+2]}))
			i += 2
		default:
			s[text[i]] = true
		}
	}
	for b := range s {
		s[b] = s[b] != negated
	}
	c.rest = text[end+1:]
	return s, nil
}
