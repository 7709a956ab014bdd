package worker

import (
	"fmt"
	"slices"
	"strings"
)

// A writer generates a program that mixes what a compiler can get wrong:
// scopes, closures, multiple values, caught errors, jumps and coroutines. Every
// variable holds a small whole number, and every loop ends.
type writer struct {
	chooser
	gotos bool
	depth int
	// variables and functions are those in scope; a function calls only earlier ones.
	variables, functions []string
	names                int
	inLoop               bool
	label                string // that of the innermost loop's end
}

func program(d chooser, gotos bool) probe {
	w := writer{chooser: d, gotos: gotos, variables: []string{"a", "b", "c"}}
	return `local a, b, c, t, kept, trace = 1, 2, 3, {4, 5, 6, x = 7}, {}, 0
g = 8
local function note(...)
  for i = 1, select("#", ...) do trace = (trace * 31 + (tonumber((select(i, ...))) or 5)) % 1000003 end
  return ...
end
` + w.block(6) + `for i = 1, math.min(#kept, 30) do note(pcall(kept[i], i)) end
return trace, a, b, c, g, t[1], t[2], t[3], t.x`
}

func (w *writer) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *writer) target() string {
	if w.IntN(4) > 0 {
		return w.pick(w.variables...)
	}
	return w.pick("g", "t.x", "t[1]", "t["+w.pick(w.variables...)+" % 3 + 1]")
}

// choose runs one of some generators. Deep down, only the first two, which end.
func (w *writer) choose(generators ...func() string) string {
	w.depth++
	defer func() { w.depth-- }()
	if w.depth > 4 {
		generators = generators[:2]
	}
	return generators[w.IntN(len(generators))]()
}

// fill makes a generator from a template. In it @ is a value, ? a condition, $ a
// target, & a call and ! a list that has a first value.
func (w *writer) fill(template string) func() string {
	parts := map[rune]func() string{'@': w.value, '?': w.condition, '$': w.target, '&': w.call, '!': w.list}
	return func() string {
		var text strings.Builder
		for _, r := range template {
			if part := parts[r]; part != nil {
				text.WriteString(part())
			} else {
				text.WriteRune(r)
			}
		}
		return text.String()
	}
}

func (w *writer) value() string {
	return w.choose(w.target, func() string { return fmt.Sprint(w.IntN(20)) }, w.target, w.call,
		w.fill("((@ + @) % 97)"), w.fill("(($ * & - @) % 89)"), w.fill("(? and @ or @)"), w.fill("(- @ + 100)"),
		w.fill("#{!}"), w.fill("#($ .. @ .. @)"), w.fill("({x = @, !})[1]"), w.fill("select('#', !)"))
}

func (w *writer) condition() string {
	return w.choose(w.fill("$ < $"), w.fill("$ % 2 == 0"), w.fill("@ "+w.word("< <= > >= == ~=")+" @"),
		w.fill("(? and ?)"), w.fill("(? or ?)"), w.fill("not (?)"), w.fill("(?) == (?)"))
}

func (w *writer) call() string {
	return w.pick(append([]string{"note"}, w.functions...)...) + "(" + w.list() + ")"
}

func (w *writer) list() string {
	return w.choose(w.fill("$"), w.fill("$, $"), w.fill("@, @, @"), w.fill("@, &"), w.fill("(&)"))
}

// block writes statements in a scope of their own, with some new variables.
func (w *writer) block(most int, variables ...string) string {
	defer func(variables, functions []string) { w.variables, w.functions = variables, functions }(w.variables, w.functions)
	w.variables = slices.Concat(w.variables, variables)
	var text strings.Builder
	for range 1 + w.IntN(most) {
		text.WriteString(w.statement() + ";\n")
	}
	return text.String()
}

func (w *writer) statement() string {
	return w.choose(w.fill("$, $ = $, @"), w.fill("$ = @"), w.fill("$, $, $ = @, @, &"), w.call,
		w.declaration, w.declaration, w.definition, w.loop, w.loop, w.jump,
		func() string {
			return "if " + w.condition() + " then " + w.block(2) + w.fill("elseif ? then $ = @ else ")() + w.block(2) + "end"
		},
		func() string { return "kept[#kept + 1] = function" + w.body() },
		func() string {
			return "note((" + w.word("pcall pcall xpcall") + "(function()" + w.risky() + " end, note)))"
		},
		func() string { return "for v in coroutine.wrap(function()" + w.yielding() + " end) do note(v) end" },
	)
}

func (w *writer) declaration() string {
	name := w.pick(w.name("v"), w.pick(w.variables...)) // which may shadow
	text := fmt.Sprintf("local %s, unused = %s", name, w.list())
	w.variables = append(slices.Clip(w.variables), name)
	return text
}

func (w *writer) definition() string {
	name := w.name("f")
	text := w.pick("local function "+name, "local "+name+" = function") + w.body()
	w.functions = append(slices.Clip(w.functions), name)
	return text
}

// inner writes statements of another function, which no jump can leave.
func (w *writer) inner(variables ...string) string {
	defer func(inLoop bool) { w.inLoop = inLoop }(w.inLoop)
	w.inLoop = false
	return " " + w.block(3, variables...)
}

func (w *writer) body() string {
	p := w.name("p")
	return "(" + p + ", ...)" + w.inner(p) + "return " + w.pick(p+", ...", "note("+p+", ...)", "(... or "+p+")", p+" + #{...}") + " end"
}

func (w *writer) risky() string {
	return w.inner() + w.pick("error({})", "local _ = nil + 1", "t.y.z = 1", "return")
}

func (w *writer) yielding() string {
	return w.inner() + "coroutine.yield(g)" + w.inner() + "coroutine.yield(t.x)"
}

func (w *writer) loop() string {
	defer func(inLoop bool, label string) { w.inLoop, w.label = inLoop, label }(w.inLoop, w.label)
	w.inLoop, w.label = true, w.name("next")
	i, n := w.name("i"), w.name("n")
	body := "do " + w.block(3, i) + "end "
	if w.gotos {
		body += "::" + w.label + ":: "
	}
	count := fmt.Sprintf("%s = %[1]s + 1 local %s = %[1]s ", n, i)
	return w.pick(
		"for "+i+" = "+w.word("1,3 3,1,-1 1,0 '2','3'")+" do "+body+"end",
		"for _, "+i+" in "+w.word("ipairs{4,5} next,{6} pairs{1,2}")+" do "+body+"end",
		"local "+n+" = 0 while "+n+" < 2 do "+count+body+"end",
		"local "+n+" = 0 repeat "+count+"local done = "+n+" > 1 "+body+"until done",
	)
}

func (w *writer) jump() string {
	switch {
	case !w.inLoop:
		return w.call()
	case w.gotos && w.IntN(3) > 0:
		return "if " + w.condition() + " then goto " + w.label + " end"
	}
	return "if " + w.condition() + " then break end"
}
