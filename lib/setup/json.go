package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/jsonedit"
)

// A document is one of the user's JSON files, while it is edited.
type document struct {
	jsonedit.Text
	name string
	plan *plan
}

// shareJSON plans an edit of one of the user's JSON files.
func (p *plan) shareJSON(name string, edit func(*document) error) error {
	return p.share(name, "{}\n", func(old string) (string, error) {
		if strings.TrimSpace(old) == "" && !p.install {
			return old, nil
		} else if strings.TrimSpace(old) == "" {
			old = "{}\n"
		}
		d := &document{jsonedit.Text(old), name, p}
		invalid := json.Unmarshal([]byte(d.Strict()), new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](invalid); ok {
			return "", d.wrongAt(max(int(syntax.Offset)-1, 0), "it is not valid JSON in UTF-8")
		}
		if root := d.At(); !root.IsObject() {
			return "", d.wrongAt(root.Index, "it must hold an object")
		}
		err := edit(d)
		return string(d.Text), err
	})
}

func (d *document) wrongAt(offset int, why string) error {
	return fmt.Errorf("%s:%d: %s", d.plan.path(d.name), 1+strings.Count(string(d.Text[:offset]), "\n"), why)
}

func (d *document) place(keys []string) string { return d.name + "#" + strings.Join(keys, ".") }

// need makes the object or list under a path of keys, as empty, unless it is there.
func (d *document) need(empty string, keys ...string) error {
	last := len(keys) - 1
	switch value := d.At(keys...); {
	case !value.Exists():
		d.Text = d.Add(d.At(keys[:last]...), keys[last], json.RawMessage(empty))
		d.plan.made(d.place(keys))
	case value.Raw[0] != empty[0]:
		return d.wrongAt(value.Index, fmt.Sprintf("%q must be written in %c %c", keys[last], empty[0], empty[1]))
	}
	return nil
}

// release removes what need has made, if it is empty.
func (d *document) release(keys ...string) {
	value := d.At(keys...)
	if !d.plan.install && value.Type == gjson.JSON && strings.Trim(value.Raw, "{}[] \t\r\n") == "" &&
		slices.Contains(d.plan.before.Made, d.place(keys)) {
		d.Text = d.Remove(d.At(keys[:len(keys)-1]...), value)
	}
}

// setting returns one value from a file that setup only reads. It does not exist if the file cannot be read.
func setting(path string, keys ...string) gjson.Result {
	data, _ := host.ReadFile(path, maxFile)
	return jsonedit.Text(data).At(keys...)
}
