package worker

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/test/need"
)

// gives checks what each chunk returns, as print shows it, or else its error.
func gives(t *testing.T, r runner, wants map[string]string) {
	t.Helper()
	for code, want := range wants {
		outcome := r.code(t, "print((function() "+code+" end)())")
		got, _, _ := strings.Cut(outcome.Error.Text, "\nstack traceback:")
		if diff := cmp.Diff(want, got+strings.TrimSuffix(outcome.Printed.Text, "\n")); diff != "" {
			t.Errorf("%s\n(-want +got):\n%s", code, diff)
		}
	}
}

// The answers are written out from the manuals of Lua 5.2 and 5.4.
func TestExtensionsFromLaterVersions(t *testing.T) {
	gives(t, newRunner(t, nil), map[string]string{
		`return 7 // 2, -7 // 2, 7.5 // 2, "9" // 2, 1 // 0`:        "3\t-4\t3\t4\tinf",
		`return ~0, 5 & 3 | 8, 1 << 40, -1 >> 32, 1 << 64, 2 >> -1`: "-1\t9\t1099511627776\t4294967295\t0\t4",
		`return 1.5 & 1`: "code:1: number has no integer representation",
		`return (pcall(function() return (2^60 + 1) & 1 end))`:         "false",
		`local n <const> = 2 return n, math.type(n), math.type(n / 4)`: "2\tinteger\tfloat",
		`return math.tointeger(3), math.tointeger(3.5), rawlen({1})`:   "3\tnil\t1",

		`return #setmetatable({}, {__len = function() return 5 end}), setmetatable({}, {__idiv = function() return "x" end}) // 1`: "5\tx",
		`for k, v in pairs(setmetatable({}, {__pairs = function() return next, {a = 1} end})) do return k, v end`:                  "a\t1",

		`return utf8.len("añ€😀"), utf8.len("a\xffb")`: "4\tnil\t2",
		`return utf8.codepoint("añ€", 1, -1)`:         "97\t241\t8364",
		`local s = "añ€b" return utf8.offset(s, 3), utf8.offset(s, -1), utf8.offset(s, 0, 5), utf8.offset(s, 5), utf8.offset(s, 6), utf8.offset(s, -5)`: "4\t7\t4\t8\tnil\tnil",
		`local s = "" for at, code in utf8.codes("añ€") do s = s .. at .. utf8.char(code) end return s`:                                                 "1a2ñ4€",
		`return ("añ€"):gsub(utf8.charpattern, "[%0]")`:                                                                                                 "[a][ñ][€]\t3",
	})
}

func TestWhatIsNotExactIsNoted(t *testing.T) {
	const inexact, none = "A whole number of 2^53 or more", ""
	r := newRunner(t, nil)
	for code, want := range map[string]string{
		`return 3^40`:                                      inexact,
		`return 9007199254740993 .. ""`:                    inexact,
		`return tonumber("1234567890123456789") .. ""`:     inexact,
		`return tonumber("ffffffffffffffff", 16) > 0`:      inexact,
		`return 123456789 * 987654321 % 1000`:              inexact,
		`return ("%d"):format(2^53 + 1)`:                   inexact,
		`return #vulcan.json.decode("[9007199254740993]")`: "A whole number in the data was rounded",
		`local _ENV = {x = 1} return x`:                    "_ENV is an ordinary variable",
		`_ENV = {}`:                                        "_ENV is an ordinary variable",
		`return os.getenv("HOME")`:                         "os.getenv gave nil",
		`return require("lyaml").load("--- 1\n--- 2")`:     "lyaml.load returned the first",
		`print("\255") return "\255"`:                      bridge.NotUTF8,

		`return 2^53 + 1`:                      inexact,
		`return "user:" .. 2^53 + 2`:           inexact,
		`print(3^40)`:                          inexact,
		`io.write(3^40)`:                       inexact,
		`return table.concat{3^40}`:            inexact,
		`return ("%.0f"):format(3^90)`:         inexact,
		`return ("%.17g"):format(3^40)`:        inexact,
		`return math.fmod(3^40, 7)`:            inexact,
		`return (1 - 2^53) % 1000000007`:       inexact,
		`return require("cjson").encode(2^53)`: inexact,
		`local f = io.tmpfile() f:write("9007199254740993") f:seek("set") f:read("*n")`: inexact,

		`return bit.band(2166136261 * 16777619, 255)`:           "The bit library got a number past 2^51",
		`local seen = {} seen[require("bigint")(1)] = true`:     "A bigint was a table's key",
		`require("cjson").encode(1767225600.123456)`:            "cjson.encode rounded",
		`require("csv").decode("1,5;2,5")`:                      "The CSV's separator was taken to be ','",
		`require("csv").decode("Report\na;b", {header = true})`: "The CSV's separator was taken to be ','",
		`require("lyaml").load("a: 1\na: 2")`:                   "A YAML mapping has a key twice",
		`require("lyaml").load("a: !Ref b")`:                    "lyaml.load dropped a tag",
		`require("regex").gsub("a", "(a)", "$1")`:               "In regex.gsub's replacement",

		`require("lyaml").load("a: &a {x: !!str 1}\nb: {<<: *a, x: 2}")`:                            none,
		`return 2^53 - 1, 1e300 .. "", 9007199254740992 > 0, tonumber("1e30") > 0, (2^53 - 1) % 10`: none,
		`local max = math.max local _ENV = nil return max(1, 2)`:                                    none,
	} {
		got := r.code(t, code)
		if len(got.Notes) != min(len(want), 1) || !strings.HasPrefix(strings.Join(got.Notes, ""), want) || got.Status != bridge.Succeeded {
			t.Errorf("%s\nhas the notes %q and the error %q, want one note: %q", code, got.Notes, got.Error.Text, want)
		}
	}
}

func TestDroppedCoroutinesAreCollected(t *testing.T) {
	// Were they kept, these would hold twice the memory limit.
	gives(t, newRunner(t, nil), map[string]string{
		`for i = 1, 1000 do coroutine.wrap(function(s) coroutine.yield() return s end)(("x"):rep(2^20)) end return "done"`: "done",
	})
}

func TestJSON(t *testing.T) {
	gives(t, newRunner(t, nil), map[string]string{
		`return vulcan.json.encode{b = {1, nil, 3}, a = "é\n\"\1<", [10] = true, [9] = {}}`: `{"9":[],"10":true,"a":"é\n\"\u0001<","b":[1,null,3]}`,
		`return vulcan.json.encode{1, 2, total = 3}`:                                        `{"1":1,"2":2,"total":3}`,
		`return vulcan.json.encode{[1] = 1, [2] = 1, [4] = 1}`:                              `{"1":1,"2":1,"4":1}`,
		`return vulcan.json.encode{[20240115] = 1}`:                                         `{"20240115":1}`,
		`return vulcan.json.encode{1234567.89, 0.1 + 0.2, 2^63, 1e21, -0, 1 / 0}`:           `[1234567.89,0.30000000000000004,9223372036854775808,1e+21,0,null]`,

		`return vulcan.json.encode(vulcan.json.decode('\u{FEFF} {"o": {}, "l": [], "n": null, "h": [null, 1], "s": "\\ud83d\\ude00"}\r\n'))`: `{"h":[null,1],"l":[],"n":null,"o":{},"s":"😀"}`,

		`local t, n = vulcan.json.decode("[1, null, 3, null]"), 0 for _ in ipairs(t) do n = n + 1 end return n, t[2] == vulcan.json.null, vulcan.json.encode(t)`: "4\ttrue\t[1,null,3,null]",
		`local t = vulcan.json.decode('{"a": null, "b": null, "c": null}') local first = next(t) t.b, t.c = nil, 1 return t.a, first, vulcan.json.encode(t)`:     "nil\tnil\t{\"a\":null,\"c\":1}",
		`return vulcan.json.decode("[null]")[1] + 1`: "code:1: attempt to perform arithmetic on field '?' (a userdata value)\nif that is a null from JSON, compare it with vulcan.json.null",
		`local text = "[1234567890123456789,7,1.5e+300]" local a, b = vulcan.json.decode(text, {big = "string"}), vulcan.json.decode(text, {big = "bigint"})
		 return vulcan.json.encode(a), vulcan.json.encode(b) == text, b[1] + 1`: "[\"1234567890123456789\",7,1.5e+300]\ttrue\t1234567890123456790",

		`return vulcan.json.decode("null"), vulcan.json.decode("1e2"), vulcan.json.encode("x")`: "nil\t100\t\"x\"",
		`return vulcan.json.decode("[1,]")`:                                                     "code:1: invalid JSON: invalid character ']' looking for beginning of value, at byte 4",
		`return vulcan.json.decode("1e999")`:                                                    "code:1: the number 1e999 is too large",
		`return vulcan.json.decode(("["):rep(201) .. ("]"):rep(201))`:                           "code:1: tables nest more than 200 deep",
		`local t = {} t.t = t return vulcan.json.encode(t)`:                                     "code:1: JSON has no form for a table that holds itself",
		`return vulcan.json.encode{print}`:                                                      "code:1: JSON has no form for a function",
		`return vulcan.json.encode{1, ["1"] = 2}`:                                               `code:1: the keys 1 and "1" would have the same name in JSON`,
	})
}

func TestVulcanTable(t *testing.T) {
	need.Unix(t)
	gives(t, newRunner(t, map[string]string{"data/b.txt": "hello", "data/a.csv": "", "data/.hidden": "", "data/prod.env": ""}), map[string]string{
		`local p = vulcan.path return p.join("a", "b", "../c.txt"), p.dirname("a/b/"), p.basename("a/b.tar.gz"), p.normalize("./a//b/..")`:         "a/c.txt\ta\tb.tar.gz\ta",
		`local p = vulcan.path return p.stem("a/b.tar.gz"), p.extname("b.tar.gz"), p.stem(".rc"), p.extname(".rc"), p.is_abs("/a"), p.is_abs("a")`: "b.tar\t.gz\t.rc\t\ttrue\tfalse",

		`local fs = vulcan.fs return table.concat(fs.list("data"), " "), fs.read("data/b.txt"), fs.read_bytes("data/b.txt")`:                    "a.csv b.txt\thello\taGVsbG8=",
		`local fs = vulcan.fs return fs.exists("data"), fs.exists("data/b.txt/x"), fs.is_dir("data"), fs.is_dir("data/b.txt"), fs.stat("none")`: "true\tfalse\ttrue\tfalse\tnil",
		`local s = vulcan.fs.stat("data/b.txt") s.modified_unix_ms = s.modified_unix_ms > 1e12 return vulcan.json.encode(s)`:                    `{"is_dir":false,"is_file":true,"is_symlink":false,"kind":"file","modified_unix_ms":true,"readonly":true,"size":5}`,
		`local fs, d = vulcan.fs, vulcan.runtime.temp_dir .. "/x/y"
		 fs.mkdir(d) fs.copy("data/b.txt", d .. "/1") fs.rename(d .. "/1", d .. "/2") fs.write_bytes(d .. "/3", "IQ==") fs.write(d .. "/4", 4)
		 return table.concat(fs.list(d)), fs.read(d .. "/2") .. fs.read(d .. "/3"), fs.remove(d), fs.exists(d)`: "234\thello!\ttrue\tfalse",

		`local io, p, all = vulcan.io, os.tmpname(), "" io.write_text(p, "\u{FEFF}a\r\n") io.append_text(p, "b", {encoding = "UTF-8"})
		 for line in io.lines(p) do all = all .. "<" .. line .. ">" end return all, #io.read_text(p), #io.open(p):read("*a")`: "<a><b>\t4\t7",
		`vulcan.io.read_text("data/b.txt", {encoding = "gbk"})`: "code:1: bad argument #2 to 'read_text' (the only encoding is utf-8)",

		`local i = vulcan.os.info() return type(i.os), type(i.arch)`:                                                                             "string\tstring",
		`local c = vulcan.context return c.entry_file, c.entry_dir, c.client_info.kind, c.client_budget.tool_result.bytes, c.request.timeout_ms`: "nil\tnil\tcli\t16777216\t300000",

		`return vulcan.runtime.log, vulcan.runtime.lua.exec, next(vulcan.cache)`: "nil\tnil\tnil",
		`vulcan.runtime.log("x")`: "code:1: attempt to call field 'log' (a nil value)\nvulcan.runtime.log is disabled inside a task: use print",
	})
}

func TestFileModeRunsInTheScriptsFolder(t *testing.T) {
	r := newRunner(t, map[string]string{
		"tools/main.lua": "\uFEFF#!/usr/bin/env lua\r\nlocal c = vulcan.context\r\n" +
			"print(require('lib.twice')(args.n), dofile('../common.lua'), io.open('data.txt'):read('*n'))\r\n" +
			"print(c.entry_file, c.entry_dir, vulcan.runtime.cwd())\r\n" +
			"require('lib.twice')(nil)\r\n",
		"tools/lib/twice.lua": "return function(n)\n  return 2 * n\nend",
		"tools/data.txt":      " 7 ",
		"common.lua":          "return args == nil",
	})
	got := r.Run(t.Context(), bridge.Client{Kind: bridge.Terminal}, bridge.Request{File: "tools/main.lua", Args: []byte(`{"n": 21}`), TimeoutMS: longTimeout})
	dir := filepath.Join(r.Dir, "tools")
	want := bridge.Summary{
		Status:  bridge.Failed,
		Task:    "Run tools/main.lua",
		Printed: "42\ttrue\t7\n" + filepath.Join(dir, "main.lua") + "\t" + dir + "\t" + dir + "\n",
		Error: "./lib/twice.lua:2: attempt to perform arithmetic on local 'n' (a nil value)\nstack traceback:\n" +
			"\t./lib/twice.lua:2: in function <./lib/twice.lua:1>\n\ttools/main.lua:5: in main chunk",
		Values: []json.RawMessage{},
	}
	if diff := cmp.Diff(want, got.Summary()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
