package worker

import (
	"encoding/json"
	"strings"
	"testing"

	"lua-agent-builder/lib/bridge"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
)

// The cases are model-labelled programs that stock gopher-lua mostly gets wrong.
// Those marked optional must be right too. For one marked or_error, so is an error that names the cause.
func TestCases(t *testing.T) {
	r := newRunner(t, nil)
	type example struct {
		Name, Code   string
		Args, Expect json.RawMessage
		OrError      bool `json:"or_error"`
	}
	for _, c := range append(readCases[example](t, "lua.jsonl"), readCases[example](t, "lua-2.jsonl")...) {
		t.Run(c.Name, func(t *testing.T) {
			got := r.Run(t.Context(), bridge.Client{Kind: bridge.Terminal}, bridge.Request{Code: c.Code, Args: c.Args, TimeoutMS: longTimeout}).Summary()
			if c.OrError && strings.Contains(got.Error, `lose digits past 2^53; use require("bigint")`) {
				return
			}
			if len(got.Values) == 0 {
				t.Fatalf("%s\nreturned nothing: %s", c.Code, got.Error)
			}
			if diff := cmp.Diff(gjson.ParseBytes(c.Expect).Value(), gjson.ParseBytes(got.Values[0]).Value()); diff != "" {
				t.Errorf("%s\n(-want +got):\n%s", c.Code, diff)
			}
		})
	}
}
