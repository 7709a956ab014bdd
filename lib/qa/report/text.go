package report

import (
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/verdict"
	"lua-agent-builder/lib/text"
)

// maxExcerpt bounds a tool's input or output on a page. results.json has all of it.
const maxExcerpt = 400

func functions() template.FuncMap {
	return template.FuncMap{
		"md":      func(value any) string { return markdownText(fmt.Sprint(value)) }, // templates pass named strings
		"join":    func(list []string) string { return strings.Join(list, ", ") },
		"excerpt": excerpt,
		"json":    func(raw json.RawMessage) string { return excerpt(string(pretty.Ugly(raw))) },
		"seconds": seconds,
		"when":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"word":    statusWord,
		"sign":    statusSign,
		"svg":     func(d discovery.Diagram) template.HTML { return template.HTML(d.SVG) }, // diagram escapes its text
	}
}

func seconds(ms int64) string { return fmt.Sprintf("%.1f s", float64(ms)/1000) }

func excerpt(s string) string { return text.Clip(s, maxExcerpt) }

func statusWord(s verdict.Status) string { return strings.ReplaceAll(string(s), "-", " ") }

// statusSign tells the statuses apart on a printer without colour.
func statusSign(s verdict.Status) string {
	switch s {
	case verdict.Pass:
		return "✓"
	case verdict.Fail:
		return "✗"
	case verdict.Partial:
		return "◐"
	case verdict.Void:
		return "∅"
	case verdict.Ungraded, verdict.Inconclusive:
		return "?"
	}
	return "–"
}

// markdownText makes text inert in a paragraph, a list item or a table's cell.
// It escapes only what could take effect, so that the source stays readable.
func markdownText(text string) string {
	runes := []rune(strings.TrimSpace(text))
	wordAt := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	numeric := true // so far it could number a list
	for i, r := range runes {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case r == '\r':
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			out.WriteByte(' ')
		case strings.ContainsRune("\\`*[]<>|&~#$@", r),
			r == '_' && (!wordAt(i-1) || !wordAt(i+1)),
			numeric && strings.ContainsRune("-+=.)", r) && !wordAt(i+1),
			r == ':' && i+1 < len(runes) && runes[i+1] == '/', // a bare URL becomes a link
			r == '.' && i >= 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteRune(r)
		}
		numeric = numeric && unicode.IsDigit(r)
	}
	return out.String()
}
