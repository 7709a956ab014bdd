package discovery

import (
	"fmt"
	"html"
	"strings"

	"golang.org/x/text/width"

	"lua-agent-builder/lib/text"
)

// The pictures carry their own styling and no IDs, so the same bytes serve as a
// file and inline in a page. Colour only repeats what a box's text says.

// Sizes, in pixels. No font is measured: a column is a generous average glyph.
const (
	margin      = 12
	padding     = 9
	lineHeight  = 16
	titleColumn = 8
	noteColumn  = 6.4
	// maxLines bounds each text in a box.
	maxLines = 3
)

// A paint is the fill and the outline of a box.
type paint struct{ fill, stroke string }

var (
	plain   = paint{"#ffffff", "#8a94a3"}
	muted   = paint{"#f1f3f6", "#8a94a3"}
	primary = paint{"#e8f0fd", "#2f62b8"}
	caution = paint{"#fff5dc", "#a86b00"}
	danger  = paint{"#fdebea", "#b3352b"}
)

// A box is a title and notes, already broken into lines.
type box struct {
	width        int
	title, notes []string
	paint        paint
	dashed       bool
}

func newBox(width int, p paint, title string, notes ...string) box {
	inner := float64(width - 2*padding)
	b := box{width: width, paint: p, title: wrap(title, int(inner/titleColumn))}
	for _, note := range notes {
		b.notes = append(b.notes, wrap(note, int(inner/noteColumn))...)
	}
	return b
}

func (b box) height() int { return (len(b.title)+len(b.notes))*lineHeight + 2*padding }

// wrap breaks words into at most maxLines lines of so many columns.
func wrap(words string, columns int) []string {
	var lines []string
	for rest := text.Line(words); rest != ""; {
		end := fitting(rest, columns)
		if end < len(rest) && len(lines) == maxLines-1 {
			return append(lines, rest[:fitting(rest, columns-1)]+"…")
		}
		if space := strings.LastIndexByte(rest[:min(end+1, len(rest))], ' '); end < len(rest) && space > 0 {
			end = space
		}
		lines, rest = append(lines, rest[:end]), strings.TrimLeft(rest[end:], " ")
	}
	return lines
}

// fitting returns the length of the longest prefix that fits in so many columns.
func fitting(text string, columns int) int {
	for i, r := range text {
		if columns--; width.LookupRune(r).Kind() == width.EastAsianWide {
			columns--
		}
		if columns < 0 {
			return i
		}
	}
	return len(text)
}

type canvas struct{ body strings.Builder }

// box draws b with its top left corner at x, y.
func (c *canvas) box(x, y int, b box) {
	dash := ""
	if b.dashed {
		dash = ` stroke-dasharray="5 3"`
	}
	fmt.Fprintf(&c.body, `<rect x="%d" y="%d" width="%d" height="%d" rx="6" fill="%s" stroke="%s"%s/>`+"\n",
		x, y, b.width, b.height(), b.paint.fill, b.paint.stroke, dash)
	c.text(x+b.width/2, y+padding, b.title, `font-size="13" font-weight="600" fill="#1b2330"`)
	c.note(x+b.width/2, y+padding+len(b.title)*lineHeight, b.notes)
}

func (c *canvas) note(centre, top int, lines []string) {
	c.text(centre, top, lines, `font-size="11" fill="#46505f"`)
}

func (c *canvas) text(centre, top int, lines []string, style string) {
	for i, line := range lines {
		fmt.Fprintf(&c.body, `<text x="%d" y="%d" %s>%s</text>`+"\n", centre, top+(i+1)*lineHeight-4, style,
			html.EscapeString(line))
	}
}

// line draws SVG path data.
func (c *canvas) line(format string, coordinates ...any) {
	fmt.Fprintf(&c.body, `<path d="%s" fill="none" stroke="#6b7585" stroke-width="1.2"/>`+"\n",
		fmt.Sprintf(format, coordinates...))
}

func (c *canvas) arrowDown(x, from, to int) { c.line("M%d %dV%dm-4 -6l4 6l4 -6", x, from, to) }

// svg frames what has been drawn between the origin and w, h.
func (c *canvas) svg(label string, w, h int) string {
	w, h = w+2*margin, h+2*margin
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="%s" width="%d" height="%d" `+
		`viewBox="%d %d %[2]d %[3]d" `+
		`font-family="system-ui, sans-serif" text-anchor="middle">`+"\n"+
		`<rect x="%[4]d" y="%[5]d" width="%[2]d" height="%[3]d" fill="#ffffff"/>`+"\n%[6]s</svg>\n",
		html.EscapeString(text.Line(label)), w, h, -margin, -margin, c.body.String())
}
