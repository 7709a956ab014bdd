package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/bridge"
	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/lua/modules"
	"lua-agent-builder/lib/lua/vm"
)

// A task is a job's Lua world, inside the child.
type task struct {
	*child
	files  *files.System
	result bridge.Result
}

func (t *task) run() bridge.Result {
	m := vm.New()
	t.files = &files.System{Bounds: t.job.Bounds}
	failure := m.Run(func(c vm.Call) int {
		t.openLibraries(c, m)
		script, err := m.Load(string(t.job.Source), t.job.Chunk, "args")
		c.Check(err)
		c.Forward(script, decode(c, "args", t.job.Args))
		t.keep(c, c.Rest(1))
		return 0
	}, t.describe)
	if failure != nil {
		t.result = bridge.Result{Error: bridge.Text{Text: failure.String()}.Head(t.job.Keep)}
	}
	t.result.Notes = m.Notes
	return t.result
}

func decode(c vm.Call, what string, document []byte) lua.LValue {
	value, err := modules.DecodeJSON(c, string(document))
	if err != nil {
		c.Fail("%s cannot be read: %v", what, err)
	}
	return value
}

func (t *task) exit(m *vm.Machine, status int) {
	if status != 0 {
		t.stop(fmt.Errorf("the script called os.exit(%d)", status))
	}
	t.result.Notes = m.Notes
	t.finish(t.result)
}

// keep puts the returned values in the result, as far as they are wanted.
func (t *task) keep(c vm.Call, values []lua.LValue) {
	room := 4 * t.job.Keep // so that a few long values leave room for the short ones after them
	for i, value := range values {
		if room < 0 {
			t.result.Omitted = len(values) - i
			return
		}
		text, err := t.show(c, value)
		if err != nil {
			c.Fail("returned value %d cannot be shown: %v", i+1, err)
		}
		t.result.Values = append(t.result.Values, bridge.Value{Type: value.Type().String(), Text: text})
		room -= len(text.Text) + 1
	}
}

func (t *task) show(c vm.Call, value lua.LValue) (bridge.Text, error) {
	if s, ok := value.(lua.LString); ok {
		return bridge.Text{Text: modules.ValidText(c, string(s))}.Head(t.job.Keep), nil
	}
	document, err := modules.ShowJSON(c, value, t.job.Keep)
	if errors.Is(err, modules.ErrTooLong) {
		return bridge.Text{Text: document, Cut: true}, nil
	}
	return bridge.Text{Text: document}, err
}

// describe turns the value of an uncaught error into its message.
func (t *task) describe(c vm.Call) int {
	value, message := c.Arg(1), ""
	if vm.AsTable(value) != nil && c.Meta(value, "__tostring") == lua.LNil {
		shown, _ := t.show(c, value) // as much as can be shown
		message = shown.Text
	} else {
		message = cmp.Or(c.Text(value), "(an error with an empty message)")
	}
	if why := explain(string(t.job.Source), message); why != "" {
		message += "\n" + why
	}
	// A trace is left out where it would only repeat the message's position.
	trace := c.Traceback(1)
	if strings.Count(trace, "\n") > 1 || trace != "" && !strings.HasPrefix(message, t.job.Chunk+":") {
		message += "\nstack traceback:" + trace
	}
	return c.ReturnString(modules.ValidText(c, message))
}
