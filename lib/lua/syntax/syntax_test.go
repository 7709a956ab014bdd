package syntax

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	const dialect, foreign = " (the dialect is " + Dialect + ")", " is not part of this dialect (" + Dialect + "): "
	for source, want := range map[string]string{
		"x = = 1":                           "1: unexpected symbol near '='" + dialect,
		"\uFEFF#!/bin/lua\r\nif x then\r\n": "3: 'end' expected (to close 'if' at line 2) near '<eof>'" + dialect,
		"x = [[\n\n]] y":                    "3: '=' expected near '<eof>'" + dialect,
		"x += 1":                            "1: '+='" + foreign + "write x = x + y",
		"if a != b then end":                "1: '!='" + foreign + "write ~=",
		"größe = 1\nreturn “a”":             "2: U+201C '“' outside a string" + foreign + "type plain quotes, spaces and operators",
		"return\u00a0x":                     "1: U+00A0 outside a string" + foreign + "type plain quotes, spaces and operators",
		"x = 1LL":                           "1: the FFI literal 1LL" + foreign + "every number is a 64-bit float",
		"local f <close> = nil":             "1: the attribute <close>" + foreign + "leave it out, and call close yourself",
		"local n <const> = 1\nn = 2":        "2: attempt to assign to const variable 'n'",
		"\xff\xfex\x00":                     "1: the script is saved as UTF-16: save it as UTF-8",
		"x = 1e":                            "1: malformed number near '1e'",
		`x = "\256"`:                        `1: invalid escape sequence near '\256'`,
		"x = 'a\nb'":                        "1: unfinished string near ''a'",
		"break":                             "1: no loop to break",
		"do ::a:: end goto a":               "1: undefined label 'a'",
		"goto a local x ::a:: print(x)":     "1: <goto a> jumps into the scope of local 'x'",
		"x = " + strings.Repeat("not ", 300) + "y": "1: chunk has too many syntax levels (the limit is 200)",
	} {
		if _, err := Parse(source); err == nil || err.Error() != want {
			t.Errorf("%.60q: got %v, want %s", source, err, want)
		}
	}
}

func TestOnlyCapturedAndAssignedVariablesAreShared(t *testing.T) {
	chunk, err := Parse("b, c = 1, 2; return function() d = a + c end", "a", "b", "c", "d")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]bool{}
	for _, variable := range chunk.Parameters {
		got[variable.Name] = variable.Shared()
	}
	if diff := cmp.Diff(map[string]bool{"a": false, "b": false, "c": true, "d": true}, got); diff != "" {
		t.Error(diff)
	}
}
