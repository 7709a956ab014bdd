package hook

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// A decoder fills a Payload field by field. The reflection that encoding/json
// would first do on the struct takes half as long as judging an ordinary command.
type decoder struct {
	Payload
	mistyped bool
}

func (d *decoder) payloadField(name string, value gjson.Result) {
	switch name {
	case "hook_event_name":
		d.Event = Event(d.text(value))
	case "session_id":
		d.SessionID = d.text(value)
	case "cwd":
		d.Dir = d.text(value)
	case "tool_name":
		d.Tool = d.text(value)
	case "tool_use_id":
		d.ToolUseID = d.text(value)
	case "tool_input":
		d.object(value, d.inputField)
	case "tool_response":
		d.Response = json.RawMessage(value.Raw)
	case "error":
		d.Error = d.text(value)
	case "duration_ms":
		d.DurationMS = value.Num
	}
}

func (d *decoder) inputField(name string, value gjson.Result) {
	switch name {
	case "command":
		d.Input.Command = d.text(value)
	case "run_in_background":
		d.Input.Background = value.Bool()
	case "file_path":
		d.Input.FilePath = d.text(value)
	case "notebook_path":
		d.Input.NotebookPath = d.text(value)
	case "path":
		d.Input.Path = d.text(value)
	case "glob":
		d.Input.Glob = d.text(value)
	}
}

func (d *decoder) object(value gjson.Result, field func(string, gjson.Result)) {
	if !value.IsObject() {
		d.mistyped = d.mistyped || value.Type != gjson.Null
		return
	}
	for name, value := range value.ForEach {
		field(name.Str, value)
	}
}

func (d *decoder) text(value gjson.Result) string {
	d.mistyped = d.mistyped || value.Type != gjson.String && value.Type != gjson.Null
	return value.Str
}
