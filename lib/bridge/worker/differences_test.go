package worker

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

// deliberately is run by lua5.1 and LuaJIT before the probes. It gives them the two
// differences that generated probes meet, so that all others must still agree.
const deliberately = `
local format, plain = string.format, tostring

-- Whole numbers as text
function tostring(v)
  if type(v) == "number" and v % 1 == 0 and math.abs(v) <= 2^53 then return format("%.0f", v) end
  return plain(v)
end
joined = tostring

-- Past 2^53
function string.format(layout, ...)
  local values, i = {...}, 0
  for verb in plain(layout):gmatch("%%[-+ #%d.]*(.)") do
    i = i + (verb == "%" and 0 or 1)
    if verb == "s" and type(values[i]) == "number" then values[i] = tostring(values[i]) end
    if verb:find("[diuoxX]") and math.abs(tonumber(values[i]) or 0) > 2^53 then error("not exact") end
  end
  return format(layout, unpack(values, 1, select("#", ...)))
end
`

// A difference is a probe that gives one thing here, and another in each of the references.
type difference struct {
	probe, ours string
	references  []string
}

// differences has the rows of the manual's table, by their topics.
var differences = map[string][]difference{
	"Whole numbers as text": {{`return 1e15 .. "", tostring(2^53)`, `"1000000000000000" "9007199254740992"`, both}},
	"Past 2^53": {
		{`return ("%d"):format(2^53 + 2)`, "error", both},
		{`return ("%x"):format(2^60)`, "error", both},
		{`return 3037000499 * 3037000499 % 7 // 1`, "error", later},
		{`return 1 << 53`, "error", later},
		{`return string.unpack("i8", "1234567!")`, "error", later},
	},
	"Integers": {
		{`return math.type(1.0), tostring(4 / 2)`, `"integer" "2"`, later},
		{`return math.maxinteger == 2^63`, "true", later},
		{`return 1 // 0`, "inf", later},
	},
	"`_ENV`":           {{`local _ENV = {x = 1} return x`, "nil", later}},
	"Order of `pairs`": {{`local s = "" for k in pairs{[9]=1, [3]=1, [5]=1, [-1]=1} do s = s .. k end return s`, `"935-1"`, both}},
	"`#t` with holes":  {{`local t = {} for i = 1, 6 do t[i] = i end t[4] = nil return #t`, "6", both}},
	"Last digits":      {{`return ("%.2f"):format(0.125)`, `"0.12"`, []string{"luajit"}}},
	"Errors where they go on": {
		{`return ("%d"):format(0/0)`, "error", both},
		{`return ("a"):gsub("a", "%")`, "error", both},
		{`return "\."`, "syntax error", []string{"lua5.1"}},
		{`return “a”`, "syntax error", []string{"luajit"}},
	},
	"Error messages":            {{`local function named() return (debug.traceback()) end return (named():find("named"))`, "nil", both}},
	"Garbage collection":        {{`local t = setmetatable({{}}, {__mode = "v"}) collectgarbage() return #t`, "1", both}},
	"`os.clock`, `math.random`": {{`math.randomseed(1) return math.random(1000)`, "250", both}},
	"Signs":                     {{`return tostring(0/0), tostring(-(0/0))`, `"nan" "nan"`, original}},
	"Lines of a file":           {{`local f = io.tmpfile() f:write("a\0b\n") f:seek("set") return #f:read()`, "3", original}},
	"Left out":                  {{`return newproxy, table.foreach, debug.getlocal`, "nil nil nil", both}},
	"`cjson`": {
		{`return require("cjson").encode{2^53}`, `"[9007199254740992]"`, original},
		{`local json = require("cjson") return json.encode(json.decode("[]"))`, `"[]"`, original},
		{`return require("cjson").decode("0x10")`, "error", original},
	},
	"`lyaml`": {{`return unpack(require("lyaml").load("[no, 010, 1:30]"))`, `"no" 10 "1:30"`, original}},
}

func TestEachDeliberateDifferenceIsOne(t *testing.T) {
	need.LuaLibrary(t, "cjson")
	need.LuaLibrary(t, "lyaml")
	var probes []probe
	all := slices.Concat(slices.Collect(maps.Values(differences))...)
	for _, d := range all {
		probes = append(probes, d.probe)
	}
	run := newProbeRun(t, nil, probes)
	ours, theirs := run.ours(), map[string][]string{}
	for _, name := range slices.Concat(both, later) {
		theirs[name] = run.reference(name, "")
	}
	for i, d := range all {
		if ours[i] != d.ours {
			t.Errorf("%s\ngives %s, want %s", d.probe, ours[i], d.ours)
		}
		for _, name := range d.references {
			if theirs[name][i] == ours[i] {
				t.Errorf("%s\ngives %s in %s too", d.probe, ours[i], name)
			}
		}
	}
}

func TestTheManualNamesEachDifference(t *testing.T) {
	page := readFile(t, filepath.Join(need.Checkout(t), "docs", "lua-bridge.md"))
	table := regexp.MustCompile(`(?s)\| Topic \| Here \|\n.*?\n(.*?)(\n\n|$)`).FindStringSubmatch(page)[1]
	var topics []string
	for _, row := range regexp.MustCompile(`(?m)^\| (.*?) \|`).FindAllStringSubmatch(table, -1) {
		topics = append(topics, row[1])
	}
	slices.Sort(topics)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(differences)), topics); diff != "" {
		t.Errorf("(-tests +manual):\n%s", diff)
	}
}
