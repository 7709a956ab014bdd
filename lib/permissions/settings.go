package permissions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"lua-agent-builder/lib/jsonedit"
)

// maxSettings is far above a settings file with thousands of rules.
const maxSettings = 4 << 20

const byteOrderMark = "\uFEFF"

// settings is the checked text of a settings file. It is edited as text, so
// that every byte outside the new rules stays as the user saved it.
type settings struct {
	jsonedit.Text
	bom string
}

// readSettings reads a settings file. One that is missing or blank has no settings.
func readSettings(path string) (settings, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return parseSettings(nil)
	case err != nil:
		return settings{}, err
	case !info.Mode().IsRegular():
		return settings{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSettings:
		return settings{}, fmt.Errorf("%s is larger than the limit of %d MB", path, maxSettings>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return settings{}, err
	}
	s, err := parseSettings(data)
	if err != nil {
		return settings{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return s, nil
}

func parseSettings(data []byte) (settings, error) {
	var s settings
	if rest, ok := bytes.CutPrefix(data, []byte(byteOrderMark)); ok {
		s.bom, data = byteOrderMark, rest
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	s.Text = jsonedit.Text(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		at := max(int(syntax.Offset)-1, 0)
		switch {
		case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
			return s, s.errorAt(at, "it is not saved as UTF-8")
		case data[at] == '/':
			return s, s.errorAt(at, "JSON has no comments")
		case (data[at] == '}' || data[at] == ']') && strings.HasSuffix(strings.TrimSpace(string(data[:at])), ","):
			return s, s.errorAt(strings.LastIndex(string(data[:at]), ","), "JSON has no comma after the last item")
		}
		return s, s.errorAt(at, syntax.Error())
	}

	if root := s.At(); !root.IsObject() {
		return s, s.errorAt(root.Index, "the settings must be an object")
	}
	if permissions := s.At("permissions"); permissions.Exists() && !permissions.IsObject() {
		return s, s.errorAt(permissions.Index, `"permissions" must be an object`)
	}
	for _, l := range new(Rules).lists() {
		if rules := s.At("permissions", l.key); rules.Exists() && !rules.IsArray() {
			return s, s.errorAt(rules.Index, fmt.Sprintf("%q must be a list of rules", l.key))
		}
	}
	return s, nil
}

func (s settings) errorAt(offset int, cause string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(string(s.Text[:offset]), "\n"), cause)
}

func (s settings) rules() Rules {
	var r Rules
	for _, l := range r.lists() {
		for _, rule := range s.At("permissions", l.key).Array() {
			*l.rules = append(*l.rules, rule.Str)
		}
	}
	return r
}

// with returns the file's content with rules at the ends of their lists.
func (s settings) with(rules Rules) string {
	t := s.Text
	if !t.At("permissions").Exists() {
		t = t.Add(t.At(), "permissions", json.RawMessage("{}"))
	}
	for _, list := range rules.lists() {
		if len(*list.rules) == 0 {
			continue
		}
		if !t.At("permissions", list.key).Exists() {
			t = t.Add(t.At("permissions"), list.key, json.RawMessage("[]"))
		}
		var items []json.RawMessage
		for _, rule := range *list.rules {
			// The template is printable ASCII, which Go quotes as JSON does.
			items = append(items, strconv.AppendQuote(nil, rule))
		}
		t = t.Append(t.At("permissions", list.key), items...)
	}
	return s.bom + string(t)
}
