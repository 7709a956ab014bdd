package redact

import (
	"strconv"
	"strings"
)

// A dump is the bytes that the lines of xxd, hexdump -C or od -c stand for. A model
// turns to those when it suspects a stray character in a key.
type dump struct {
	bytes []byte
	// places has, for each byte, where its code is, and where the line shows it as text.
	places [][2]span
}

// inDumps finds the secrets in such lines, which start with an offset.
func (k *known) inDumps(text string) (spans []span) {
	if k == nil {
		return nil
	}
	const offsetStart, longestLine = "000", 160
	var d dump
	for at := 0; at < len(text); {
		length := strings.IndexByte(text[at:], '\n')
		if length < 0 {
			length = len(text) - at
		}
		if length <= longestLine && strings.HasPrefix(text[at:], offsetStart) {
			d.addLine(strings.TrimSuffix(text[:at+length], "\r"), at)
		}
		at += length + 1
	}
	for _, found := range k.find(string(d.bytes)) {
		for _, places := range d.places[found.start:found.end] {
			spans = append(spans, places[:]...)
		}
	}
	return spans
}

func (d *dump) add(b byte, code span) {
	d.bytes, d.places = append(d.bytes, b), append(d.places, [2]span{code, code})
}

// addLine reads the line from start to the end of text.
func (d *dump) addLine(text string, start int) {
	const odOffset, odCell, hexOffset = 7, 4, 8
	switch at := skip(text, start, isHex); at - start {
	case odOffset:
		for ; at+odCell <= len(text); at += odCell {
			d.add(text[at+odCell-1], span{at, at + odCell})
		}
	case hexOffset:
		d.addHex(text, at)
	}
}

func (d *dump) addHex(text string, at int) {
	// xxd has a colon after the offset, and two blanks before the text. hexdump has bars around the text.
	codes, textEnd := text[at:], len(text)
	if strings.HasPrefix(codes, ":") {
		at++
		codes, _, _ = strings.Cut(codes[1:], "  ")
	} else {
		codes, _, _ = strings.Cut(codes, "|")
		textEnd--
	}
	first, end := len(d.bytes), at+len(codes)
	for {
		code := skip(text[:end], at, func(b byte) bool { return b == ' ' })
		b, err := strconv.ParseUint(text[code:min(code+2, end)], 16, 8)
		if err != nil || code+2 > end {
			break
		}
		d.add(byte(b), span{at, code + 2})
		at = code + 2
	}
	if column := textEnd - (len(d.bytes) - first); column > end {
		for i := range d.places[first:] {
			d.places[first+i][1] = span{column + i, column + i + 1}
		}
	}
}
