// Package jsonedit changes a user's JSON file as text, so that every byte outside
// the change stays as it was saved: order, indentation, line ends and comments.
package jsonedit

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

const blanks = " \t\r\n"

// A Text is JSON without a byte order mark. It may have comments and trailing commas.
type Text string

// Strict returns the text with those blanked out. Every offset stays.
func (t Text) Strict() string { return string(pretty.Spec([]byte(t))) }

// At returns the value under a path of keys, with its Index in the text. Of two
// equal keys the last counts, as it does in JavaScript.
func (t Text) At(keys ...string) gjson.Result {
	strict := t.Strict()
	value := gjson.Parse(strings.TrimSpace(strict))
	value.Index = strings.Index(strict, value.Raw)
	for _, key := range keys {
		var found gjson.Result
		for k, v := range value.ForEach {
			if k.Str == key {
				found = v
			}
		}
		value = found
	}
	return value
}

// Add puts a key with its value at the end of an object.
func (t Text) Add(object gjson.Result, key string, value json.RawMessage) Text {
	colon := ": "
	if newline, _ := t.layout(); newline == "" {
		colon = ":"
	}
	return t.insert(object, strconv.Quote(key)+colon, value)
}

// Append puts one or more values at the end of a list.
func (t Text) Append(list gjson.Result, values ...json.RawMessage) Text {
	return t.insert(list, "", values...)
}

func (t Text) insert(container gjson.Result, lead string, values ...json.RawMessage) Text {
	s := string(t)
	closer := container.Index + len(container.Raw) - 1
	end := container.Index + len(strings.TrimRight(container.Raw[:len(container.Raw)-1], blanks))
	_, indent := t.layout()
	outer, empty, trail := t.marginAt(container.Index), end == container.Index+1, s[end:closer]
	margin := outer + indent
	switch {
	case strings.Contains(trail, "\n"):
	case empty || len(values) > 1:
		trail = strings.TrimRight(trail, blanks) + outer
	default: // a container that ends on its last item's line stays so
		margin = ""
	}
	var items []string
	if !empty {
		items = append(items, "") // for the comma after the last that is there
	}
	for _, value := range values {
		items = append(items, margin+lead+formatted(value, margin, indent))
	}
	return Text(s[:end] + strings.Join(items, ",") + trail + s[closer:])
}

// Remove takes a value, with its key if it has one, out of an object or a list. It undoes Add and Append.
func (t Text) Remove(container, value gjson.Result) Text {
	s, strict := string(t), t.Strict()
	start, end := value.Index, value.Index+len(value.Raw)
	for key, item := range container.ForEach {
		if item.Index == value.Index && container.IsObject() {
			start = key.Index
		}
	}
	previous := len(strings.TrimRight(strict[:start], blanks)) - 1
	next := len(strict) - len(strings.TrimLeft(strict[end:], blanks))
	// What stands between the value and its neighbours stays only if it holds a comment.
	lead, trail := s[previous+1:start], s[end:next]
	if strings.Trim(lead, blanks) == "" {
		lead = ""
	}
	switch {
	case strict[previous] == ',':
		return Text(s[:previous] + lead + s[end:])
	case strict[next] == ',':
		return Text(s[:previous+1] + lead + trail + s[next+1:])
	}
	if trail = strings.TrimPrefix(trail, ","); strings.Trim(trail, blanks) == "" {
		trail = ""
	}
	return Text(s[:previous+1] + lead + trail + s[next:])
}

// layout returns how the text is spread over lines. Both are empty if it is written on one.
func (t Text) layout() (newline, indent string) {
	newline = "\n"
	if strings.Contains(string(t), "\r\n") {
		newline = "\r\n"
	}
	root := t.At()
	inside := root.Raw[1 : len(root.Raw)-1]
	first := len(inside) - len(strings.TrimLeft(inside, blanks))
	switch {
	case first == len(inside):
		return newline, "  "
	case !strings.Contains(inside, "\n"):
		return "", ""
	case !strings.Contains(inside[:first], "\n"):
		_, second, _ := strings.Cut(inside, "\n")
		return newline, indentOf(strings.TrimLeft(second, "\r\n"))
	}
	return newline, indentOf(string(t[root.Index+1+strings.LastIndex(inside[:first], "\n")+1:]))
}

// marginAt returns a line end, and the indentation of the line that holds an offset.
func (t Text) marginAt(offset int) string {
	newline, _ := t.layout()
	if newline == "" {
		return ""
	}
	return newline + indentOf(string(t[strings.LastIndex(string(t[:offset]), "\n")+1:]))
}

func formatted(value json.RawMessage, margin, indent string) string {
	if margin == "" {
		return string(pretty.Ugly(value))
	}
	lines := pretty.PrettyOptions(value, &pretty.Options{Indent: indent})
	return strings.ReplaceAll(strings.TrimSpace(string(lines)), "\n", margin)
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
