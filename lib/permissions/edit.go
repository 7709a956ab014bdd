package permissions

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A layout is how a file is spread over lines. Both parts are empty for a file
// that is written on one line.
type layout struct {
	newline, indent string
}

func (s settings) layout() layout {
	l := layout{"\n", "  "}
	if strings.Contains(s.text, "\r\n") {
		l.newline = "\r\n"
	}
	root := s.at()
	switch inside := root.Raw[1 : len(root.Raw)-1]; {
	case strings.TrimSpace(inside) == "":
	case !strings.Contains(inside, "\n"):
		return layout{}
	default:
		_, second, _ := strings.Cut(inside, "\n")
		l.indent = indentOf(strings.TrimLeft(second, "\r\n"))
	}
	return l
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// with returns the settings with rules at the ends of their lists.
func (s settings) with(rules Rules) settings {
	l := s.layout()
	member := func(key, value string) string {
		if l.newline == "" {
			return strconv.Quote(key) + ":" + value
		}
		return strconv.Quote(key) + ": " + value
	}
	if !s.at("permissions").Exists() {
		s = s.appendTo(s.at(), l, member("permissions", "{}"))
	}
	for _, list := range rules.lists() {
		if len(*list.rules) == 0 {
			continue
		}
		if !s.at("permissions", list.key).Exists() {
			s = s.appendTo(s.at("permissions"), l, member(list.key, "[]"))
		}
		var items []string
		for _, rule := range *list.rules {
			items = append(items, strconv.Quote(rule)) // the template is printable ASCII, which Go quotes as JSON does
		}
		s = s.appendTo(s.at("permissions", list.key), l, items...)
	}
	return s
}

// appendTo puts items at the end of an object or a list, each on a line of its own.
func (s settings) appendTo(container gjson.Result, l layout, items ...string) settings {
	closer := container.Index + len(container.Raw) - 1
	end := len(strings.TrimRight(s.text[:closer], " \t\r\n"))
	empty := end == container.Index+1

	var outer string
	if l.newline != "" {
		outer = indentOf(s.text[strings.LastIndex(s.text[:container.Index], "\n")+1:])
	}
	lead, trail := l.newline+outer+l.indent, s.text[end:closer]
	if !strings.Contains(trail, "\n") {
		trail = l.newline + outer
	}
	added := lead + strings.Join(items, ","+lead)
	if !empty {
		added = "," + added
	}
	s.text = s.text[:end] + added + trail + s.text[closer:]
	return s
}
