package text_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/text"
)

func TestUnsafeCharacters(t *testing.T) {
	type forms struct{ Printable, Plain, Line string }
	for input, want := range map[string]forms{
		"a\tb\nc":                        {"a\tb\nc", "a\tb\nc", "a b c"},
		"\x1b[1;31mred\x1b[0m\r\n":       {"␛[1;31mred␛[0m␍\n", "red\n", "[1;31mred [0m"},
		"\x1b]8;;x\alink\x1b]8;;\x1b\\":  {"␛]8;;x␇link␛]8;;␛\\", "link", `]8;;x link ]8;; \`},
		"cut \x1b[3":                     {"cut ␛[3", "cut [3", "cut [3"},
		"pay\u202Egnp.exe\u2066\u200F":   {"pay\uFFFDgnp.exe\uFFFD\uFFFD", "paygnp.exe", "pay gnp.exe"},
		"a\u2028b\u0085c\x00d\uFFFE\xff": {"a\uFFFDb\uFFFDc␀d\uFFFD\uFFFD", "abcd\uFFFD", "a b c d \uFFFD"},
		"می\u200Cروم 👩\u200D💻":           {"می\u200Cروم 👩\u200D💻", "می\u200Cروم 👩\u200D💻", "می\u200Cروم 👩\u200D💻"},
	} {
		if diff := cmp.Diff(want, forms{text.Printable(input), text.Plain(input), text.Line(input)}); diff != "" {
			t.Errorf("%q (-want +got):\n%s", input, diff)
		}
	}
}

func TestBoundsAndCounts(t *testing.T) {
	got := []string{
		text.Clip("héllo", 5), text.Clip("héllo", 2), text.Clip("", 0), text.Brief(" a\n b c", 3),
		text.Cut("héllo", 2), text.Cut("héllo", 3), text.Cut("💻", 3), text.Cut("ab", 9),
		text.Count(0, "file"), text.Count(1, "file"),
	}
	want := []string{"héllo", "hé…", "", "a b…", "h", "hé", "", "ab", "0 files", "1 file"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"refund", "find_order", "find_orders", "csv"}
	for word, want := range map[string]string{
		"refnud": "refund", "Refund": "refund", "findorder": "find_order", "find_orders": "find_orders", "cvs": "csv",
		"cancel": "", "tsx": "", "": "",
	} {
		if got, ok := text.Nearest(word, names); got != want || ok != (want != "") {
			t.Errorf("nearest to %q is %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestListed(t *testing.T) {
	for word, want := range map[string]bool{"rm": true, "dir": true, "ls": true, "r": false, "rm rmdir": false, "": false} {
		if got := text.Listed("rm rmdir dir\n\tls", word); got != want {
			t.Errorf("%q: got %v", word, got)
		}
	}
}
