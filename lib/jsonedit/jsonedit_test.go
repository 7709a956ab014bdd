package jsonedit_test

import (
	"encoding/json"
	"testing"

	"lua-agent-builder/lib/jsonedit"
)

func TestAnAdditionKeepsTheLayoutAndRemoveUndoesIt(t *testing.T) {
	for before, want := range map[jsonedit.Text]jsonedit.Text{
		`{"a":1}`:                      `{"a":1,"k":{"x":2}}`,
		"{}\n":                         "{\n  \"k\": {\n    \"x\": 2\n  }\n}\n",
		"{\r\n\t\"a\": 1\r\n}":         "{\r\n\t\"a\": 1,\r\n\t\"k\": {\r\n\t\t\"x\": 2\r\n\t}\r\n}",
		"{ // b\n \"a\": 1, // c\n}\n": "{ // b\n \"a\": 1,\n \"k\": {\n  \"x\": 2\n }, // c\n}\n",
		"{\n  // none yet\n}":          "{\n  \"k\": {\n    \"x\": 2\n  }\n  // none yet\n}",
	} {
		got := before.Add(before.At(), "k", json.RawMessage(`{"x": 2}`))
		if got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
		if undone := got.Remove(got.At(), got.At("k")); undone != before {
			t.Errorf("%q came back as %q", before, undone)
		}
	}
}

func TestRemoveKeepsNeighboursAndComments(t *testing.T) {
	for before, want := range map[jsonedit.Text]jsonedit.Text{
		`{"k":0,"a":1}`:                          `{"a":1}`,
		`{"a":1,"k":0,"b":2}`:                    `{"a":1,"b":2}`,
		"{\"a\":1, // about a\n\"k\":0}":         "{\"a\":1 // about a\n}",
		"{\"a\":1, // about a\n\"k\":0,\"b\":2}": "{\"a\":1 // about a\n,\"b\":2}",
		`{"k":0,}`:                               `{}`,
	} {
		if got := before.Remove(before.At(), before.At("k")); got != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}
