package parse

import "strings"

// lengthen rewrites one of zsh's short forms in a line, which the parser's zsh
// variant lacks, into the long form.
func lengthen(line string) (string, bool) {
	if before, after, ok := strings.Cut(line, "} always {"); ok {
		return before + "}; {" + after, true
	}
	for _, keyword := range [...]string{"for ", "foreach ", "repeat ", "if ", "while "} {
		for from := 0; ; {
			at := strings.Index(line[from:], keyword)
			if at < 0 {
				break
			}
			at += from
			from = at + len(keyword)
			if at > 0 && !strings.ContainsRune(" \t;&|({", rune(line[at-1])) {
				continue
			}
			if long, ok := longForm(keyword, line[from:]); ok {
				return line[:at] + long, true
			}
		}
	}
	return "", false
}

// longForm returns the long form of a keyword and the rest of its line.
func longForm(keyword, rest string) (string, bool) {
	switch keyword {
	case "repeat ":
		_, body, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
		return withBody("for _ in 1 2", body), true
	case "if ", "while ":
		for _, closer := range [...]string{"]]", "))"} {
			condition, body, ok := strings.Cut(rest, closer)
			if ok && strings.HasPrefix(strings.TrimLeft(body, " "), "{") {
				// Running the else branch as well can only find more.
				return condition + closer + " && " + strings.Replace(body, "} else {", "} || {", 1), true
			}
		}
		return "", false
	}
	name, list, _ := strings.Cut(rest, " ")
	if items, ok := strings.CutPrefix(list, "in "); ok {
		items, body, _ := strings.Cut(items, ";")
		if body = strings.TrimLeft(body, " "); body == "" || firstField(body) == "do" {
			return "", false
		}
		return withBody("for "+name+" in "+items, body), true
	}
	end := closing(list, '(', ')')
	if !strings.HasPrefix(list, "(") || end < 0 {
		return "", false
	}
	head, body := "for "+name+" in "+list[1:end], list[end+1:]
	if keyword == "foreach " {
		body = strings.Replace(body, "; end", "", 1)
		return head + "; do " + strings.TrimLeft(body, "; ") + "; done", true
	}
	return withBody(head, body), true
}

// withBody makes the first command of body the body of a loop.
func withBody(head, body string) string {
	body = strings.TrimLeft(body, "; \t")
	if body == "" || firstField(body) == "do" {
		return head + "; " + body
	}
	end := closing(body, 0, ';')
	if end < 0 {
		end = len(body)
	}
	return head + "; do " + body[:end] + "; done" + body[end:]
}

// closing returns the index of the first unquoted closer that is outside any
// brackets other than opener, or -1. A bracket that closes an outer one counts.
func closing(s string, opener, closer byte) int {
	depth := 0
	if opener != 0 {
		depth = -1
	}
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '\'' || c == '"':
			end := strings.IndexByte(s[i+1:], c)
			if end < 0 {
				return -1
			}
			i += end + 1
		case c == '(' || c == '{':
			depth++
		case depth == 0 && (c == closer || c == ')' || c == '}'):
			return i
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}
