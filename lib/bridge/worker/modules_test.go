package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/test/need"
)

func TestCJSONAgreesWithLuaCJSON(t *testing.T) {
	need.LuaLibrary(t, "cjson")
	agree(t, generate(1500, func(d chooser) probe {
		return "local json = require(" + d.word(`"cjson" "cjson" "cjson.safe"`) + ")\n" + d.pick(
			"return (json.encode("+luaValue(d, 3)+"))",
			fmt.Sprintf("return deep((json.decode(%q)), json.null)", jsonText(d, 3)+d.word("∅ ∅ ∅ ∅ _ , ]")),
		)
	}), original...)
}

// luaValue has at most one named key to a table, since lua-cjson writes keys in no defined order.
func luaValue(d chooser, depth int) string {
	if depth == 0 || d.IntN(3) == 0 {
		return d.word(`1 -7 0.1+0.2 1/3 1e300 1.5e-7 123456789012 true false json.null nil "" "a/b" "é\255" ` +
			`"\"\\\b\f\n\r\t\1\127" {} {} {[3]=1} {[11]=1} {[0]=1} {[1.5]=1} {[true]=1} 0/0 print`)
	}
	a, b := luaValue(d, depth-1), luaValue(d, depth-1)
	return d.pick("{"+a+", "+b+"}", "{key = "+a+"}", "{"+a+", nil, "+b+"}")
}

func jsonText(d chooser, depth int) string {
	if depth == 0 || d.IntN(3) == 0 {
		return d.word(`1 -0.5 1e3 1E-2 12345678901234567890 true false null null "" "a\/b" "\u00e9\ud83d\ude00\n" [] {} _[_]_ tru`)
	}
	a, b := jsonText(d, depth-1), jsonText(d, depth-1)
	return d.pick("["+a+","+b+"]", `{"a": `+a+`, "b": `+b+"}", `{"a": `+a+`, "a": `+b+"}")
}

func TestYAMLAgreesWithLyaml(t *testing.T) {
	need.LuaLibrary(t, "lyaml")
	var probes []probe
	for _, document := range []string{
		"", "a", "~", "a:", "[1, null, 3]", "{a: 1, b: [true, False, 1.5, -2, 0x1F, .inf, '7', \"a\\tb\"]}", "1: a\n2.5: b",
		"agent:\n  id: a-1 # comment\n  tags:\n    - x\n    - {y: z}\n", "text: |\n  one\n  two\nfolded: >-\n  one\n  two\n",
		"a: 1\r\nb: 2\r\n", "\uFEFFa: 1", "day: 2026-01-05\nversion: 1.10.2", "a: !!str 1", "a: 1_000",
		"base: &b {x: 1, y: 2}\none: {<<: *b, y: 3}\ntwo: {y: 3, <<: [*b, {z: 4}]}\nsame: *b", "a: [", "a: *none", "a:\n\tb: 1",
		"--- 1\n--- [2]\n",
	} {
		load := "local yaml = require('lyaml') return deep(yaml.load([[" + document + "]], %s), yaml.null)"
		probes = append(probes, fmt.Sprintf(load, "nil"), fmt.Sprintf(load, "{all = true}"))
	}
	for _, value := range []string{
		`{1, "2", "no", "null", "", " a", "a: b", "a\nb", "#", true, yaml.null, 0.5, 1/0}`, `{a = {b = {1, {c = "é"}}}, [3] = {}}`,
	} {
		probes = append(probes, "local yaml = require('lyaml') return deep(yaml.load(yaml.dump{"+value+"}), yaml.null)")
	}
	agree(t, probes, original...)
}

func TestPackAgreesWithLua54(t *testing.T) {
	agree(t, generate(3000, func(d chooser) probe {
		format, values := d.word("∅ < > = ! !4 >!2"), ""
		for range d.IntN(4) {
			switch d.IntN(4) {
			case 0:
				format, values = format+d.word("z s s1 s2 c3 c5"), values+", "+d.word(`"" "abc" "abc" "a\0b" 12`)
			case 1:
				format, values = format+d.word("f d n"), values+", "+d.word("0.1 -2.5 3 1e30")
			case 2:
				format += d.word("x _ < > Xi4 Xh x y i17")
			default:
				format += d.word("b B h H i I l L j J T i1 i3 I3 i7 i8 I8 i9 I9 i16")
				values += ", " + d.word("0 1 1 5 100 127 128 255 -1 -128 70000 1099511627776 1.5 '7'")
			}
		}
		packed := fmt.Sprintf("string.pack(%q%s)", format, values)
		return "return " + d.pick(packed, fmt.Sprintf("string.packsize(%q)", format),
			fmt.Sprintf("string.unpack(%q, %s:sub(1, %s))", format, packed, d.word("-1 -1 -1 -2")))
	}), later...)
}

// Below 2^53 the operators of Lua 5.3 are exact, and a bigint is so up to where that Lua wraps.
func TestIntegersAgreeWithLua54(t *testing.T) {
	agree(t, generate(3000, func(d chooser) probe {
		whole := func(bits int) int64 { return (1 + d.Int64N(1<<d.IntN(bits))) * int64(1-2*d.IntN(2)) }
		if d.IntN(2) == 0 {
			return fmt.Sprintf("local a, b = %d, %d return a // b, a %% b, a & b, a | b, a ~ b, ~a, a %% 2.5", whole(53), whole(53))
		}
		return fmt.Sprintf(`local big = vulcan and require("bigint") or tonumber
			local a, b, c = big("%d"), %d, big(%d)
			return ("%%d %%+22d %%s"):format(a // b, a %% b, b * c - c) .. -a, a < b, b <= c, b == big(b), tostring((a & c | b) ~ a)`,
			whole(62), whole(31), whole(31))
	}), later...)
}

func TestBigint(t *testing.T) {
	const past = ` would not be exact: numbers are 64-bit floats, which lose digits past 2^53; use require("bigint")`
	givesWith(t, "bigint", map[string]string{
		`return bigint(2) ^ 100, bigint.powmod(2, 1000000, 1000000007), bigint(3):powmod(-1, 7)`:                         "1267650600228229401496703205376\t235042059\t5",
		`local f = bigint.new(1) for i = 2, 25 do f = f * i end return f, f / 25, f:sqrt()`:                              "15511210043330985984000000\t620448401733239439360000\t3938427356614",
		`return bigint("ff", 16), bigint(" 0x10 "), bigint("010"), bigint(255):tostring(2)`:                              "255\t16\t10\t11111111",
		`return bigint(1) << 64, bigint(-5) >> 1, bigint.gcd(12, 18), bigint(-3):abs():tonumber(), tonumber(bigint(4))`:  "18446744073709551616\t-3\t6\t3\t4",
		`local n = bigint(2) return n == 2, n ~= 2.5, n < math.huge, n == 0/0, n == "2", n == io.stdin`:                  "true\ttrue\ttrue\tfalse\tfalse\tfalse",
		`local s = "-" .. ("0"):rep(3000) .. ("1234567"):rep(999) return ("%i"):format(bigint(s)) == "-" .. s:sub(3002)`: "true",
		`return (pcall(bigint, ("1"):rep(2000) .. "-" .. ("1"):rep(1999)))`:                                              "false",

		`return bigint(2^60)`:                      "code:1: 1.1529215046068e+18 may have been rounded already, as it is not below 2^53: write it as a string",
		`return bigint(1) + 0.5`:                   "code:1: a bigint is a whole number, and 0.5 is not",
		`return bigint("1e3")`:                     "code:1: '1e3' is not a whole number",
		`return bigint(7) / 2`:                     "code:1: the quotient is not whole: use // and %, or :tonumber()",
		`return bigint(7) % 0`:                     "code:1: attempt to divide a bigint by zero",
		`return bigint(10) ^ 1e12`:                 "code:1: not enough memory: a bigint can hold 33554432 bits at most",
		`return bigint(1) << 1e12`:                 "code:1: not enough memory: a bigint can hold 33554432 bits at most",
		`return 2^60 % 7 // 1`:                     "code:1: '%' of 1.1529215046068e+18" + past,
		`return 1 // -2^60`:                        "code:1: '//' of -1.1529215046068e+18" + past,
		`return ("%x"):format(1e17)`:               "code:1: '%x' of 1e+17" + past,
		`return 2^60 % 2, load("return 7 // 2")()`: "0\t3",
	})
}

// givesWith is gives for code that has a module as a local of its name.
func givesWith(t *testing.T, module string, wants map[string]string) {
	t.Helper()
	whole := map[string]string{}
	for code, want := range wants {
		whole[fmt.Sprintf("local %s, json = require(%[1]q), vulcan.json.encode %s", module, code)] = want
	}
	gives(t, newRunner(t, nil), whole)
}

func TestCSV(t *testing.T) {
	givesWith(t, "csv", map[string]string{
		`return json(csv.decode('\u{FEFF}a,b\r\n\r\n"x, ""y""","1\n2"\r\n007'))`:                    `[["a","b"],["x, \"y\"","1\n2"],["007"]]`,
		`return json(csv.decode("a;b\n1;\n", {header = true, separator = ";"}))`:                    `[{"a":"1","b":""}]`,
		`return #csv.decode("", {header = true}), #csv.decode("a", {header = true})`:                "0\t0",
		`local n = 0 for row in csv.rows("n\n1\n2", {header = true}) do n = n + row.n end return n`: "3",
		`return json(csv.encode{{1, 'a"b', nil, true}, {0.1 + 0.2, 2^53}})`:                         `"1,\"a\"\"b\",,true\n0.30000000000000004,9007199254740992\n"`,
		`return json(csv.encode{{b = 1}, {a = 2}})`:                                                 `"a,b\n,1\n2,\n"`,
		`return json(csv.encode({{a = 1, b = 2}}, {columns = {"b", "a"}, separator = "\t"}))`:       `"b\ta\n2\t1\n"`,
		`return json(csv.encode({{1, 2}, {b = 3}}, {columns = {"a", "b"}}))`:                        `"a,b\n1,2\n,3\n"`,
		`return json(csv.decode(csv.encode{{a = ""}, {a = 1}}, {header = true}))`:                   `[{"a":""},{"a":"1"}]`,
		`return json(csv.decode(",a\n0,1", {header = true}))`:                                       `[{"":"0","a":"1"}]`,
		`return json{csv.decode("a, b\n,"), csv.decode(("a;b"):gsub(";", ","))}`:                    `[[["a"," b"],["",""]],[["a","b"]]]`,

		`csv.decode("Report,\na,b\n1,2", {header = true})`: "code:1: invalid CSV: field 2 of line 2 has no name in the header; " +
			"if a title stands above the header, remove it, or read the text without header",
		`csv.decode("a,b\n1", {header = true})`: "code:1: invalid CSV: line 2 has 1 of the header's 2 fields",
		`csv.decode("a,a", {header = true})`:    "code:1: invalid CSV: the header has the column 'a' twice; read it without header",
		`csv.decode('"a')`:                      `code:1: invalid CSV: parse error on line 1, column 3: extraneous or missing " in quoted-field`,
		`csv.decode("a", {headers = true})`:     "code:1: bad argument #2 to 'decode' (unknown option 'headers'; there are only header, separator)",
		`csv.encode{{{}}}`:                      "code:1: CSV has no form for a table",
		`csv.encode{a = 1}`:                     "code:1: bad argument #1 to 'encode' (a list of tables expected)",
	})
}

func TestCSVIsReadAsPeopleSaveIt(t *testing.T) {
	for name, saved := range map[string]string{
		"CR":                  "a,b\r1,\"x;\ny\"\r",
		"semicolons":          "a;b\r\n1;\"x;\ny\"\r\n",
		"tabs":                "a\tb\n1\t\"x;\ny\"",
		"Excel's first line":  "sep=:\r\na:b\r\n1:\"x;\ny\"",
		"spaces":              "a , b \n1, \"x;\ny\"",
		"empty rows":          " \n,\na,b\n,\n1,\"x;\ny\"\n  \n,\n",
		"columns without use": "a,,b,,\n1,,\"x;\ny\",\n",
		"a last separator":    "a,b\n1,\"x;\ny\",\n",
		"UTF-16":              "\xff\xfe" + strings.Join(strings.Split("a\tb\r\n1\t\"x;\ny\"", ""), "\x00") + "\x00",
	} {
		got := newRunner(t, map[string]string{"t.csv": saved}).
			code(t, `print(vulcan.json.encode(require("csv").decode(vulcan.fs.read("t.csv"), {header = true})))`)
		if want := `[{"a":"1","b":"x;\ny"}]` + "\n"; got.Printed.Text != want || len(got.Notes) > 0 {
			t.Errorf("%s: got %q, the error %q and the notes %q, want %q", name, got.Printed.Text, got.Error.Text, got.Notes, want)
		}
	}
}

func TestYAMLKeepsItsValues(t *testing.T) {
	givesWith(t, "lyaml", map[string]string{
		`return lyaml.load("# about\r\n%YAML 1.2\r\n---\r\na: 1").a`:                 "1",
		`return (select(2, pcall(lyaml.load, "a:\n\tb: 1")):match("line 2.*a tab"))`: "line 2: found character that cannot start any token, such as a tab",
		`return lyaml.load("0x20000000000001", {big = "bigint"})`:                    "9007199254740993",
		`return json(lyaml.load(lyaml.dump{{"\ta\nb", "\n\ta"}}))`:                   `["\ta\nb","\n\ta"]`,
		`return json(lyaml.dump{{"22:22", "12e03456"}})`:                             `"---\n- \"22:22\"\n- \"12e03456\"\n...\n"`,
	})
}

func TestJSONTakesWhatLibrariesPass(t *testing.T) {
	givesWith(t, "cjson", map[string]string{
		`return vulcan.json.decode(assert("1", "why")), cjson.decode((" 2"):gsub(" ", ""))`:                  "1\t2",
		`cjson.decode_array_with_array_mt(true) return cjson.encode(setmetatable({}, cjson.empty_array_mt))`: "[]",
	})
}

func TestRegex(t *testing.T) {
	givesWith(t, "regex", map[string]string{
		`return regex.match("GET /a 404", [[(GET|POST) (\S+)(x)? (\d{3})]])`:                                     "GET\t/a\tfalse\t404",
		`return regex.find("a|b b", "b|c", 4), regex.match("É", "(?i)é"), regex.match("a", "b")`:                 "5\tÉ\tnil",
		`local s = "" for w in regex.gmatch(("ab "):rep(40), [[\b\w]]) do s = s .. w end return #s, s:find("b")`: "40\tnil",
		`return regex.gsub("aaa", "^a", "<%0>")`:                                                                 "<a>aa\t1",
		`return regex.gsub("k=v k", [[(\w)(=\w)?]], "%2%1")`:                                                     "=vk k\t2",
		`return regex.gsub("1 2 3", [[\d]], function(n) return n * 2 end, 2)`:                                    "2 4 3\t2",
		`return json{regex.split("a, b,,c,", [[,\s*]]), regex.split("añ", ""), regex.split("", ",")}`:            `[["a","b","","c",""],["a","ñ"],[""]]`,
		`return regex.escape("1.5+"), regex.match(("a"):rep(1e4), "(a*)*b")`:                                     "1\\.5\\+\tnil",
		`return regex.find("foobar bar", [[\bbar]], 4), regex.match("ab", "^b", 2)`:                              "8\tb",
		`regex.match("a", "(?=a)")`: "code:1: error parsing regexp: invalid or unsupported Perl syntax: `(?=`",
	})
}

// The answers are those of RFC 1321, 3174, 4231 and 4648, and of FIPS 180.
func TestHashesAndBase64(t *testing.T) {
	givesWith(t, "hash", map[string]string{
		`return hash.md5("abc"), hash.sha1("abc")`:                                                           "900150983cd24fb0d6963f7d28e17f72\ta9993e364706816aba3e25717850c26c9cd0d89d",
		`return hash.sha256("abc"):sub(1, 16), hash.sha384("abc"):sub(1, 16), hash.sha512("abc"):sub(1, 16)`: "ba7816bf8f01cfea\tcb00753f45a35e8b\tddaf35a193617aba",
		`return hash.hmac("sha256", "Jefe", "what do ya want for nothing?"):sub(1, 16)`:                      "5bdcc146bf60754e",
		`return hash.crc32("123456789"), #hash.sha256("", true)`:                                             "3421780262\t32",
	})
	givesWith(t, "base64", map[string]string{
		`return base64.encode("fooba"), base64.encode_url("\xfb\xff"), base64.decode("Zm9v\r\nYg==\n")`: "Zm9vYmE=\t-_8\tfoob",
		`return base64.decode("-_8") == base64.decode("+/8=")`:                                          "true",
		`base64.decode("a!")`: "code:1: illegal base64 data at input byte 1",
	})
}

func TestYAMLStaysWithinTheBounds(t *testing.T) {
	givesWith(t, "lyaml", map[string]string{
		`local s = "a0: &a0 [x]" for i = 1, 99 do s = s .. ("\na%d: &a%d [*a%d, *a%d]"):format(i, i, i - 1, i - 1) end
		 local t = lyaml.load(s) return t.a99[1] == t.a98`: "true",
		`lyaml.load(("["):rep(300) .. ("]"):rep(300))`:                          "code:1: tables nest more than 200 deep",
		`local t = {} t[1] = t lyaml.dump{t}`:                                   "code:1: YAML is not written for a table that holds itself",
		`lyaml.dump{a = 1}`:                                                     "code:1: bad argument #1 to 'dump' (a list of documents expected: write lyaml.dump({value}))",
		`return json(lyaml.dump{{b = {1, "no"}, a = 2^53}})`:                    `"---\na: 9007199254740992\nb:\n  - 1\n  - \"no\"\n...\n"`,
		`return lyaml.load("id: 1234567890123456789", {big = "bigint"}).id + 1`: "1234567890123456790",
	})
}

func TestAMissingModuleNamesTheNearest(t *testing.T) {
	r := newRunner(t, map[string]string{"csv.lua": "return 'the project has its own'"})
	wants := map[string]string{`return require("csv")`: "the project has its own"}
	for name, nearest := range map[string]string{
		"json": "cjson", "dkjson": "cjson", "cjson.save": "cjson.safe", "yaml": "lyaml", "ftcsv": "csv", "re": "regex",
		"rex_pcre2": "regex", "sha2": "hash", "openssl.digest": "hash", "mime": "base64", "bignum": "bigint", "bit32": "bit",
		"lua-utf8": "utf8", "socket": "nil", "serpent": "nil",
	} {
		wants[fmt.Sprintf(`return select(2, pcall(require, %q)):match("nearest is '(.-)'")`, name)] = nearest
	}
	gives(t, r, wants)
}

// Each paragraph of the file uses a library as Debian ships it.
func TestRealLibrariesRun(t *testing.T) {
	files := map[string]string{}
	for name := range strings.FieldsSeq("argparse basexx binaryheap dkjson inspect luaunit markdown moses") {
		files[name+".lua"] = readFile(t, need.LuaLibrary(t, name))
	}
	penlight := filepath.Dir(need.LuaLibrary(t, "pl.List"))
	entries, err := os.ReadDir(penlight)
	must(t, err)
	for _, entry := range entries {
		files["pl/"+entry.Name()] = readFile(t, filepath.Join(penlight, entry.Name()))
	}
	probes := strings.Split(readFile(t, filepath.Join("testdata", "probes", "libraries.lua")), "\n\n")
	run := newProbeRun(t, files, probes)
	theirs := run.reference("lua5.1", "")
	for i, got := range run.ours() {
		if got != theirs[i] || strings.HasSuffix(got, "error") {
			t.Errorf("%s\n got %.500s\nwant %.500s", probes[i], got, theirs[i])
		}
	}
}
