package settings

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	var schema jsonschema.Schema
	data, err := os.ReadFile("../../docs/lua-builder.schema.json")
	if err != nil || json.Unmarshal(data, &schema) != nil {
		t.Fatalf("the schema cannot be read: %v", err)
	}
	for object, keys := range map[*jsonschema.Schema][]string{
		&schema: fileKeys[:], schema.Definitions["rule"]: ruleKeys[:], schema.Properties["release"]: releaseKeys[:],
	} {
		listed := slices.Sorted(maps.Keys(object.Properties))
		if diff := cmp.Diff(slices.Sorted(slices.Values(keys)), listed); diff != "" {
			t.Errorf("(-reader +schema):\n%s", diff)
		}
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	rule := func(fields string) string { return `{"rules": [{` + fields + `}]}` }
	valid := map[string]bool{
		`{}`: true, `[]`: false, `{"version": 2}`: false, `{"version": "1"}`: false, `{"rule": []}`: false,
		`{"release": {"suites": ["a"]}}`: true, `{"release": {"suites": "a"}}`: false,
		rule(`"program": "a", "decision": "deny"`):              true,
		rule(`"program": "a", "decision": "allow"`):             false,
		rule(`"program": "a b", "decision": "ask"`):             false,
		rule(`"program": "", "decision": "ask"`):                false,
		rule(`"program": "a"`):                                  false,
		rule(`"program": "a", "decision": "ask", "args": [""]`): false,
	}
	manual, err := os.ReadFile("../../docs/rules.md")
	examples := regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(examples) == 0 {
		t.Fatalf("the manual has no example: %v", err)
	}
	for _, example := range examples {
		valid[string(example[1])] = true
	}
	for content, want := range valid {
		var value any
		if err := json.Unmarshal([]byte(content), &value); err != nil {
			t.Fatal(err)
		}
		bySchema, byReader := resolved.Validate(value), Parse("f", []byte(content)).Err()
		if (bySchema == nil) != want || (byReader == nil) != want {
			t.Errorf("%s\nschema: %v\nreader: %v", content, bySchema, byReader)
		}
	}
}
