package hook

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// fill sets every field, so that one which the decoder lacks is found.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case reflect.String:
		v.SetString(rapid.String().Draw(t, "text"))
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Struct {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(t, v.Index(0))
		} else {
			v.SetBytes([]byte(`{"stdout":["ok"]}`))
		}
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(12.5)
	}
}

func TestReadUndoesEncoding(t *testing.T) {
	payloads := rapid.Custom(func(t *rapid.T) (p Payload) {
		fill(t, reflect.ValueOf(&p).Elem())
		return p
	})
	for seed := range 300 {
		want := payloads.Example(seed)
		data, _ := json.Marshal(want)
		if got, err := Read(strings.NewReader(string(data))); err != nil || !cmp.Equal(want, got) {
			t.Fatalf("%s: %v\n%s", data, err, cmp.Diff(want, got))
		}
	}
}

func TestReadTakesACommandAsTheClientWould(t *testing.T) {
	for input, want := range map[string]string{
		`{"command": "\u006cua \ud83d\ude00\/"}`: "lua 😀/",
		`{"command": "a\ud83d\u000ab"}`:          "a\uFFFD\nb",
		`{"command": "a\ud83d;b\u0000c"}`:        "a\uFFFD;b\x00c",
		`{"command": "ls", "command": "pwd"}`:    "pwd",
		`{"command": null}`:                      "",
	} {
		if got, err := Read(strings.NewReader(`{"tool_input": ` + input + `}`)); err != nil || got.Input.Command != want {
			t.Errorf("%s: got %q, %v", input, got.Input.Command, err)
		}
	}
}

func TestReadRefusesDamage(t *testing.T) {
	for _, text := range []string{``, `{`, `[]`, `"lua"`, `{"cwd": 1}`, `{"tool_input": "lua"}`, `{"tool_input": {"command": ["lua"]}}`} {
		if got, err := Read(strings.NewReader(text)); err == nil {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestReadTakesAnyArgumentsOfAnMCPTool(t *testing.T) {
	got, err := Read(strings.NewReader(`{"tool_name": "mcp__a__b", "tool_input": {"command": ["x"], "path": 1}, "tool_response": []}`))
	if want := (Payload{Tool: "mcp__a__b", Response: []byte("[]")}); err != nil || !cmp.Equal(want, got) {
		t.Errorf("got %+v, %v", got, err)
	}
}
