package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The default and the longest time that a task may take.
const (
	DefaultTimeout = time.Minute
	MaxTimeout     = 10 * time.Minute
)

// A Request asks for one task. A blank string counts as absent.
type Request struct {
	Task, Code, File string
	// Args is a JSON object, or empty.
	Args      json.RawMessage
	TimeoutMS float64
}

// ParseRequest reads the tool's input. It checks only types, and ignores unknown keys.
func ParseRequest(input json.RawMessage) (Request, error) {
	r := Request{TimeoutMS: float64(DefaultTimeout.Milliseconds())}
	var fields map[string]json.RawMessage // a struct would take "CODE" for "code"
	if len(input) > 0 && json.Unmarshal(input, &fields) != nil {
		return r, fmt.Errorf("the input must be an object, but is %s", typeOf(input))
	}
	for _, field := range []struct {
		name, want string
		set        func(gjson.Result)
	}{
		{"task", "a string", func(v gjson.Result) { r.Task = v.Str }},
		{"code", "a string", func(v gjson.Result) { r.Code = v.Str }},
		{"file", "a string", func(v gjson.Result) { r.File = v.Str }},
		{"args", "an object", func(v gjson.Result) { r.Args = json.RawMessage(v.Raw) }},
		{"timeout_ms", "a number", func(v gjson.Result) { r.TimeoutMS = v.Num }},
	} {
		switch got := typeOf(fields[field.name]); got {
		case field.want:
			field.set(gjson.ParseBytes(fields[field.name]))
		case "null":
		default:
			return r, fmt.Errorf("%s must be %s, but is %s", field.name, field.want, got)
		}
	}
	return r, nil
}

func typeOf(value json.RawMessage) string {
	if value = bytes.TrimSpace(value); len(value) == 0 {
		return "null"
	}
	if !json.Valid(value) {
		return "not JSON"
	}
	names := map[byte]string{
		'{': "an object", '[': "an array", '"': "a string", 't': "a boolean", 'f': "a boolean", 'n': "null",
	}
	return cmp.Or(names[value[0]], "a number")
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func (r Request) check() error {
	switch kind := typeOf(r.Args); {
	case len(r.Args) > 0 && kind != "an object":
		return fmt.Errorf("args must be an object, but is %s", kind)
	case !(r.TimeoutMS > 0):
		return fmt.Errorf("timeout_ms must be greater than 0, but is %v", r.TimeoutMS)
	case r.TimeoutMS > float64(MaxTimeout.Milliseconds()):
		return fmt.Errorf("timeout_ms must be at most %d, but is %.0f", MaxTimeout.Milliseconds(), r.TimeoutMS)
	case isBlank(r.Code) && isBlank(r.File):
		return errors.New("exactly one of code or file is required, but neither was given")
	case !isBlank(r.Code) && !isBlank(r.File):
		return errors.New("code and file are mutually exclusive: give exactly one of them")
	}
	return nil
}

func (r Request) timeout() time.Duration {
	return time.Duration(math.Ceil(r.TimeoutMS)) * time.Millisecond
}

func (r Request) label() string {
	switch {
	case !isBlank(r.Task):
		return r.Task
	case !isBlank(r.File):
		return "Run " + r.File
	}
	return "Run inline Lua"
}
