package worker

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/test/need"
)

// A probe is a chunk whose results, or whose failure, make one line of output.
type probe = string

// harness runs probes. It is Lua that all the implementations agree on.
const harness = `
local function text(value)
  if type(value) == "number" then return value ~= value and "nan" or ("%.17g"):format(value) end
  if type(value) ~= "string" then return type(value) == "boolean" and tostring(value) or type(value) end
  local out = {}
  for i = 1, #value do
    local b = value:byte(i)
    out[i] = b >= 32 and b < 127 and string.char(b) or "<" .. b .. ">"
  end
  return '"' .. table.concat(out) .. '"'
end
function show(...)
  local out = {}
  for i = 1, select("#", ...) do out[i] = text((select(i, ...))) end
  return table.concat(out, " ")
end
function deep(value, null)
  if value ~= nil and value == null then return "null" elseif type(value) ~= "table" then return text(value) end
  local out = {}
  for k, v in pairs(value) do out[#out + 1] = text(k) .. "=" .. deep(v, null) end
  table.sort(out)
  return "{" .. table.concat(out, ",") .. "}"
end
joined = joined or function(n) return n .. "" end
function probe(source)
  local chunk = (loadstring or load)(source, "=probe")
  if not chunk then return print("syntax error") end
  local function finish(ok, ...) print(ok and show(...) or "error") end
  finish(pcall(chunk))
end
`

// A probeRun is a project with a script of probes.
type probeRun struct {
	t      *testing.T
	runner runner
	count  int
}

func newProbeRun(t *testing.T, files map[string]string, probes []probe) probeRun {
	t.Helper()
	need.Unix(t) // the C library of Windows formats numbers and dates in its own way
	var source strings.Builder
	source.WriteString(harness)
	for _, p := range probes {
		fmt.Fprintf(&source, "probe[=======[%s\n]=======]\n", p)
	}
	r := newRunner(t, files)
	must(t, os.WriteFile(filepath.Join(r.Dir, "probes.lua"), []byte(source.String()), 0o600))
	r.Environ = append(r.Environ, "TZ=America/New_York")
	return probeRun{t, r, len(probes)}
}

func (p probeRun) lines(output string) []string {
	lines := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	if len(lines) != p.count {
		p.t.Fatalf("%d probes printed %d lines:\n%.2000s", p.count, len(lines), output)
	}
	return lines
}

func (p probeRun) ours() []string { return p.lines(p.runner.printed(p.t, `dofile "probes.lua"`)) }

// reference returns the answers of another Lua, which first runs a prelude.
func (p probeRun) reference(name, prelude string) []string {
	cmd := exec.Command(need.Program(p.t, name), "-e", "if jit then jit.off() end "+prelude, "probes.lua")
	cmd.Dir, cmd.Env, cmd.Stderr = p.runner.Dir, p.runner.Environ, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s: %v", name, err)
	}
	return p.lines(string(output))
}

// agree checks that each probe gives what the reference implementations give.
// Where they differ from each other, either's answer will do.
func agree(t *testing.T, probes []probe, references ...string) {
	t.Helper()
	run := newProbeRun(t, nil, probes)
	var answers [][]string
	for _, name := range references {
		prelude := deliberately
		if name == later[0] {
			prelude = ""
		}
		answers = append(answers, run.reference(name, prelude))
	}
	wrong, answered := 0, 0
	for i, got := range run.ours() {
		first, last := answers[0][i], answers[len(answers)-1][i]
		if !strings.HasSuffix(first, "error") {
			answered++
		}
		if got != first && got != last {
			if wrong++; wrong <= 10 {
				t.Errorf("%s\n got %.500s\n%v give\n     %.500s\n     %.500s", probes[i], got, references, first, last)
			}
		}
	}
	if wrong > 0 || answered < len(probes)/2 {
		t.Errorf("of %d probes, %d differ, and %d give an answer rather than an error", len(probes), wrong, answered)
	}
}

// The references: for the language, for what came after 5.1, and for the modules that are written in C.
var both, later, original = []string{"lua5.1", "luajit"}, []string{"lua5.4"}, []string{"lua5.1"}

// Each paragraph of these files is a probe.
func TestWrittenProbesAgree(t *testing.T) {
	for name, references := range map[string][]string{"core": both, "library": both, "errors": both, "luajit": {"luajit"}} {
		t.Run(name, func(t *testing.T) {
			probes := strings.Split(readFile(t, filepath.Join("testdata", "probes", name+".lua")), "\n\n")
			agree(t, probes, references...)
		})
	}
}

// A chooser makes the choices of a generator.
type chooser struct{ *rand.Rand }

func (d chooser) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// word picks from choices that spaces separate. In them _ is a space, and ∅ is nothing.
func (d chooser) word(choices string) string {
	return strings.NewReplacer("_", " ", "∅", "").Replace(d.pick(strings.Fields(choices)...))
}

func (d chooser) words(most int, choices string) string {
	var text strings.Builder
	for range d.IntN(most + 1) {
		text.WriteString(d.word(choices))
	}
	return text.String()
}

func (d chooser) number() string {
	switch d.IntN(5) {
	case 0:
		return d.word("0 -0 1 -1 0.5 1.5 2.5 -2.5 0.1 1e15 1e14 1e100 5e-324 2^31 2^53 1/0 -1/0 1/3 99999.95 1234567.89")
	case 1:
		return fmt.Sprint(d.IntN(2000) - 1000)
	case 2:
		return fmt.Sprintf("%.2f", d.NormFloat64()*1000)
	}
	return fmt.Sprintf("%.16fe%d", d.NormFloat64(), d.IntN(30)-12)
}

func TestGeneratedProbesAgree(t *testing.T) {
	for _, kind := range []struct {
		name       string
		count      int
		references []string
		generate   func(chooser) probe
	}{
		{"programs", 1500, both, func(d chooser) probe { return program(d, false) }},
		{"programs with goto", 500, []string{"luajit"}, func(d chooser) probe { return program(d, true) }},
		{"patterns", 10_000, both, patternProbe},
		{"formats", 10_000, both, formatProbe},
		{"numbers", 5000, both, numberProbe},
		{"tables", 2000, both, tableProbe},
		{"sparse tables", 2000, both, sparseProbe},
		{"dates", 1000, both, dateProbe},
		{"bits", 2000, []string{"luajit"}, bitProbe},
		{"files", 500, both, fileProbe},
	} {
		t.Run(kind.name, func(t *testing.T) {
			agree(t, generate(kind.count, kind.generate), kind.references...)
		})
	}
}

func generate(count int, next func(chooser) probe) []probe {
	d, probes := chooser{rand.New(rand.NewPCG(1, 2))}, make([]probe, count)
	for i := range probes {
		probes[i] = next(d)
	}
	return probes
}

func patternProbe(d chooser) probe {
	const items = "a b a b 1 _ . . %a %d %s %w %W %p %l %u %x %c %S %. %- %% [ab] [^a] [a-c1] [%w-] [%d%s] []] [^%s] [a-] [%w-.] " +
		"%b() %f[%w] %f[%W] %f[^a] () (a) (.) (%w+) (.-) (b*) ((a)(b?)) %1 * + - ? * + - ? ^ $"
	subject := d.words(12, "a a a b b c A 1 2 _ _ . - ( ) ] % ^ é")
	pattern := d.word("∅ ∅ ∅ ^") + d.words(4, items) + d.word("∅ ∅ ∅ ∅ ∅ ∅ ∅ ∅ ∅ $ $ ( ) [ %")
	return fmt.Sprintf("local s, p = %q, %q\n", subject, pattern) + d.pick(
		fmt.Sprintf("return s:find(p, %d, %s)", d.IntN(20)-8, d.word("nil nil true")),
		fmt.Sprintf("return s:match(p, %s)", d.word("nil nil 2 -3 30")),
		fmt.Sprintf("return s:gsub(p, %s, %s)", d.word(`"" "<%0>" "%1%1" "%2" "%%" 7 {a="A",b=false,[1]=1} show string.upper`), d.word("nil nil nil 0 1 2")),
		"local all = {} for a, b in s:gmatch(p) do all[#all+1] = show(a, b) end return table.concat(all, '|')",
	)
}

func formatProbe(d chooser) probe {
	verb, value := d.word("d i u o x X e E f f f g g G s c"), d.number()
	switch verb {
	case "d", "i":
		value = fmt.Sprintf("%.1f", d.NormFloat64()*float64(int64(1)<<d.IntN(60)))
	case "u", "o", "x", "X":
		value = fmt.Sprint(d.Int64N(1<<d.IntN(60)) - 2)
	case "c":
		value = fmt.Sprint(d.IntN(255) + 1)
	case "s":
		value = d.pick(value, `"héllo"`, `""`)
	}
	spec := d.words(3, "- + _ # 0") + d.word("∅ ∅ 1 5 12 30") + d.word("∅ ∅ . .0 .1 .2 .3 .14 .17 .40") + verb
	return fmt.Sprintf("return string.format('<%%%s>', %s)", spec, d.pick(value, value, "tostring("+value+")"))
}

func numberProbe(d chooser) probe {
	a, b := d.number(), d.number()
	numeral := d.word("∅ ∅ _ - +") + d.word("∅ ∅ ∅ 0x 0") + d.words(5, "0 1 7 9 1 5 . e E- f 12345678901") + d.word(`∅ ∅ _ \r`)
	return fmt.Sprintf("local a, b = %s, %s\n", a, b) + d.pick(
		"return a % b, a / b, joined(a), tostring(a * 3), math.floor(a), math.ceil(a), math.fmod(a, b), math.modf(a)",
		"return math.max(a, b), math.min(a, b), math.abs(a), math.rad(a), math.frexp(a)",
		// The last digit of these depends on the C library.
		fmt.Sprintf("return (('%%.13g'):format(%s):gsub('-nan', 'nan'))", d.pick("a ^ b", "a ^ 3", "math.atan2(a, b)",
			"math."+d.word("sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh deg")+"(a)")),
		fmt.Sprintf(`return tonumber("%s")`, numeral),
		fmt.Sprintf(`return "%s" + 1, -"%[1]s"`, numeral),
		fmt.Sprintf(`return tonumber("%s", %s)`, d.words(6, "0 1 1 7 f Z"), d.word("2 8 16 36")),
	)
}

func tableProbe(d chooser) probe {
	var steps strings.Builder
	for i := range d.IntN(40) {
		steps.WriteString(d.pick(
			fmt.Sprintf("table.insert(t, %d)", d.IntN(50)),
			fmt.Sprintf("t[#t + 1] = %d", d.IntN(50)),
			fmt.Sprintf("table.insert(t, %d %% (#t + 1) + 1, %d)", d.IntN(9), i),
			fmt.Sprintf("out = out .. show(table.remove(t, %s))", d.word("nil nil 1 2 0 99")),
			d.pick("t[#t] = nil", "table.sort(t)", "table.sort(t, function(a, b) return a % 5 > b % 5 end)", "t = {unpack(t, 2)}"),
		) + "\n")
	}
	return "local t, out = {5, 3, 8, 1, 9, 2, 7, 10, 15, 4}, ''\n" + steps.String() + "return out, #t, table.maxn(t), table.concat(t, ',')"
}

// sparseProbe asks of #t only that it is a border, which is all that Lua defines.
func sparseProbe(d chooser) probe {
	var steps strings.Builder
	for range d.IntN(60) {
		fmt.Fprintf(&steps, "t[%s] = %s\n", d.pick(fmt.Sprint(d.IntN(24)), fmt.Sprint(d.IntN(9)), d.word("'a' 'b' -1 2.5 1e6")), d.word("1 2 3 nil"))
	}
	return "local t, all = {" + d.words(5, "7, 8, nil, [6]=9, x=1,") + "}, {}\n" + steps.String() +
		`for k, v in pairs(t) do all[#all + 1] = k .. "=" .. v end table.sort(all)
		return table.concat(all, " "), t[#t + 1] == nil and (#t == 0 or t[#t] ~= nil), unpack(t, 1, 9)`
}

func dateProbe(d chooser) probe {
	const layout = "%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %k %l %m %M %n %p %P %r %R %S %t %T %u %U %V %w %W %x %X %y %Y %z %Z %%"
	when := d.Int64N(3e9) - 9e8
	return d.pick(
		fmt.Sprintf("return os.date(%q, %d)", d.word("∅ !")+layout, when),
		fmt.Sprintf("local t = os.date('*t', %d) return t.year, t.month, t.day, t.hour, t.min, t.sec, t.wday, t.yday, t.isdst, os.time(t)", when),
		fmt.Sprintf("return os.time(os.date('!*t', %d))", when/2+1e9),
		fmt.Sprintf("return os.time{year = %d, month = %d, day = %d, min = '%d'}", 1980+d.IntN(50), d.IntN(20)-3, d.IntN(80)-20, d.IntN(99)),
	)
}

func bitProbe(d chooser) probe {
	operand := func() string {
		return d.pick(fmt.Sprint(d.Int64N(1<<40)-1<<39), fmt.Sprint(d.IntN(80)-12), "2.5", "'7'")
	}
	return fmt.Sprintf("return bit.%s(%s, %d, %s)",
		d.word("tobit bnot bswap tohex band bor bxor lshift rshift arshift rol ror"), operand(), d.IntN(50)-10, operand())
}

func fileProbe(d chooser) probe {
	var steps strings.Builder
	for range d.IntN(12) {
		fmt.Fprintf(&steps, "out = out .. '|' .. show(%s)\n", d.pick(
			"f:read("+d.word(`∅ "*l" "*a" "*n" "*n","*n" 0 1 5 "*l",2`)+")",
			"f:seek("+d.word(`∅ "set" "set",3 "end" "end",-2 "cur",-1`)+")",
			`f:seek() and f:write(12.5, " ") and f:seek()`, // C needs a seek between reading and writing
			"f:lines()() or false",
		))
	}
	content := "12 " + d.words(12, `12_ -3.5_ 1e3\n xyz_ \n \r\n _`)
	return fmt.Sprintf("local f, out = io.tmpfile(), ''\nf:write(\"%s\") f:seek('set')\n%sf:close() return out", content, &steps)
}
