package hook

import (
	"strings"
	"testing"
)

func TestACallIsInTheBackgroundWhereNoEventWillEndIt(t *testing.T) {
	for payload, want := range map[string]bool{
		`{"tool_name":"Bash","tool_response":{"stdout":""}}`:             false,
		`{"tool_name":"Bash","tool_input":{"run_in_background":true}}`:   true,
		`{"tool_name":"Bash","tool_response":{"backgroundTaskId":"b1"}}`: true,
		`{"tool_name":"Monitor"}`:                                        true,
	} {
		if call, err := (Claude{}).Read(strings.NewReader(payload), nil); err != nil || call.Background != want {
			t.Errorf("%s: %+v, %v", payload, call, err)
		}
	}
}
