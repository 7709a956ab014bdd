package stdlib

import (
	"math"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/pattern"
	"lua-agent-builder/lib/lua/vm"
	"lua-agent-builder/lib/text"
)

// patterns is the functions that search, for Lua's patterns or for regular expressions.
type patterns struct {
	isRegexp bool
	// latest keeps compiled patterns, since a loop uses the same few.
	latest map[patternKey]*pattern.Pattern
}

func searchFunctions(isRegexp bool) vm.Funcs {
	p := patterns{isRegexp, map[patternKey]*pattern.Pattern{}}
	return vm.Funcs{"find": p.find, "gmatch": p.gmatch, "gsub": p.gsub, "match": p.match}
}

// RegexModule returns the string library's four searches, for regular expressions in Go's syntax.
func RegexModule() *vm.Table {
	p := patterns{true, map[patternKey]*pattern.Pattern{}}
	return vm.Funcs{
		"escape": func(c vm.Call) int { return c.ReturnString(regexp.QuoteMeta(c.String(1))) },
		"split":  p.split,
	}.Into(searchFunctions(true).Table())
}

type patternKey struct {
	text    string
	anchors bool
}

// compile returns the pattern that is the second argument.
func (p patterns) compile(c vm.Call, anchors bool) *pattern.Pattern {
	const kept = 512
	key := patternKey{c.String(2), anchors}
	compiled := p.latest[key]
	if compiled == nil {
		if len(p.latest) == kept {
			clear(p.latest)
		}
		if p.isRegexp {
			var err error
			compiled, err = pattern.Regexp(key.text)
			c.Check(err)
		} else {
			compiled = pattern.Compile(key.text, anchors)
		}
		p.latest[key] = compiled
	}
	return compiled
}

func found(c vm.Call, search *pattern.Search, start int) bool {
	ok := search.From(start)
	c.Check(search.Err)
	return ok
}

// capture returns a capture by its index from 0. Without any, the match is the first.
func capture(c vm.Call, search *pattern.Search, i int) lua.LValue {
	span := search.Whole
	if len(search.Captures) > 0 {
		span = search.Captures[i]
	}
	switch span.End {
	case pattern.Position:
		return lua.LNumber(span.Start + 1)
	case pattern.Absent:
		return lua.LFalse
	case pattern.Unfinished:
		c.Fail("unfinished capture")
	}
	return lua.LString(search.Text(span))
}

func returnCaptures(c vm.Call, search *pattern.Search, atLeast int) int {
	count := max(len(search.Captures), atLeast)
	for i := range count {
		c.Return(capture(c, search, i))
	}
	return count
}

// origin returns the offset at which the third argument starts a search.
func origin(c vm.Call, s string) int { return min(max(absolute(c.OptInt(3, 1), s)-1, 0), len(s)) }

func (p patterns) find(c vm.Call) int {
	s, sought := c.String(1), c.String(2)
	start := origin(c, s)
	if lua.LVAsBool(c.Arg(4)) || !p.isRegexp && pattern.IsPlain(sought) {
		if at := strings.Index(s[start:], sought); at >= 0 {
			return c.ReturnInt(start+at+1) + c.ReturnInt(start+at+len(sought))
		}
	} else if search := p.compile(c, true).In(s); found(c, search, start) {
		return c.ReturnInt(search.Whole.Start+1) + c.ReturnInt(search.Whole.End) + returnCaptures(c, search, 0)
	}
	return c.Return(lua.LNil)
}

func (p patterns) match(c vm.Call) int {
	s := c.String(1)
	if search := p.compile(c, true).In(s); found(c, search, origin(c, s)) {
		return returnCaptures(c, search, 1)
	}
	return c.Return(lua.LNil)
}

// after returns where to look for the next match: an empty one must not repeat.
func after(match pattern.Span) int { return max(match.End, match.Start+1) }

func (p patterns) gmatch(c vm.Call) int {
	s := c.String(1)
	search, start := p.compile(c, false).In(s), 0
	return c.Return(vm.Func(func(c vm.Call) int {
		if !found(c, search, start) {
			return 0
		}
		start = after(search.Whole)
		return returnCaptures(c, search, 1)
	}).Value())
}

// split returns the list of what lies between the matches. An empty match at either end splits nothing off.
func (p patterns) split(c vm.Call) int {
	s, parts, start := c.String(1), vm.List(), 0
	for search := p.compile(c, false).In(s); found(c, search, start); start = search.Whole.End {
		if search.Whole.Start == len(s) {
			break
		} else if search.Whole.End > 0 {
			parts.SetAt(parts.Len()+1, lua.LString(s[start:search.Whole.Start]))
		}
	}
	parts.SetAt(parts.Len()+1, lua.LString(s[start:]))
	return c.Return(parts)
}

// foreignGroup matches how other languages name a group in a replacement.
var foreignGroup = text.Pattern(`[$\\][1-9]|\$\{\w+\}`)

func (p patterns) gsub(c vm.Call) int {
	s, compiled, most := c.String(1), p.compile(c, true), c.OptInt(4, math.MaxInt)
	if compiled.Anchored {
		most = min(most, 1)
	}
	template, _ := c.Arg(3).(lua.LString)
	if p.isRegexp && compiled.Captures > 0 && foreignGroup().MatchString(string(template)) {
		c.Note(`In regex.gsub's replacement, $1 and \1 are plain text. Write %1 for a group.`)
	}
	search := compiled.In(s)
	var out strings.Builder
	replace := replacer(c, search, &out)
	count, copied := 0, 0
	for start := 0; count < most && found(c, search, start); count++ {
		if count == 0 {
			out.Grow(len(s))
		}
		out.WriteString(s[copied:search.Whole.Start])
		replace()
		c.Fit(out.Len())
		start, copied = after(search.Whole), search.Whole.End
	}
	if count > 0 {
		out.WriteString(s[copied:])
		s = out.String()
	}
	return c.ReturnString(s) + c.ReturnInt(count)
}

// replacer returns a function that writes what the third argument makes of the latest match.
func replacer(c vm.Call, search *pattern.Search, out *strings.Builder) func() {
	write := func(value lua.LValue) {
		text, ok := c.ToString(value)
		if lua.LVIsFalse(value) {
			text = search.Text(search.Whole)
		} else if !ok {
			c.Fail("invalid replacement value (a %s)", value.Type())
		}
		out.WriteString(text)
	}
	switch with := c.Arg(3).(type) {
	case *vm.Table:
		return func() { write(c.Index(with, capture(c, search, 0))) }
	case *lua.LFunction:
		captures := make([]lua.LValue, max(len(search.Captures), 1))
		return func() {
			for i := range captures {
				captures[i] = capture(c, search, i)
			}
			write(c.Invoke(with, captures...))
		}
	}
	template, ok := c.ToString(c.Arg(3))
	if !ok {
		c.BadArg(3, "string/function/table expected")
	}
	return func() { expand(c, template, search, out) }
}

func expand(c vm.Call, template string, search *pattern.Search, out *strings.Builder) {
	for {
		plain, rest, escaped := strings.Cut(template, "%")
		out.WriteString(plain)
		switch {
		case !escaped:
			return
		case rest == "":
			c.Fail("invalid use of '%%' in replacement string")
		case rest[0] < '0' || rest[0] > '9':
			out.WriteByte(rest[0])
		case rest[0] == '0':
			out.WriteString(search.Text(search.Whole))
		case int(rest[0]-'0') > max(len(search.Captures), 1):
			c.Fail("invalid capture index")
		default:
			text, _ := c.ToString(capture(c, search, int(rest[0]-'1')))
			out.WriteString(text)
		}
		c.Fit(out.Len())
		template = rest[1:]
	}
}
