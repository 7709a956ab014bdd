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
	codec  modules.Codec
	result bridge.Result
}

func (t *task) run() bridge.Result {
	m := vm.New()
	t.files = &files.System{Bounds: t.job.Bounds}
	failure := m.Run(func(c vm.Call) int {
		t.openLibraries(c, m)
		script, err := m.Load(string(t.job.Source), t.job.Chunk, "args")
		c.Check(err)
		c.Forward(script, t.decode(c, "args", t.job.Args))
		t.keep(c, c.Rest(1))
		return 0
	}, t.describe)
	if failure != nil {
		t.result = bridge.Result{Error: t.text(failure.String())}
	}
	t.result.Notes = t.codec.Losses
	return t.result
}

func (t *task) decode(c vm.Call, what string, document []byte) lua.LValue {
	value, err := t.codec.Decode(string(document))
	if err != nil {
		c.Fail("%s cannot be read: %v", what, err)
	}
	return value
}

func (t *task) exit(status int) {
	if status != 0 {
		t.stop(fmt.Errorf("the script called os.exit(%d)", status))
	}
	t.result.Notes = t.codec.Losses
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
		text, err := t.show(value)
		if err != nil {
			c.Fail("returned value %d cannot be shown: %v", i+1, err)
		}
		t.result.Values = append(t.result.Values, bridge.Value{Type: value.Type().String(), Text: text})
		room -= len(text.Text) + 1
	}
}

func (t *task) text(s string) bridge.Text {
	return bridge.Text{Text: t.codec.Text(s)}.Head(t.job.Keep)
}

func (t *task) show(value lua.LValue) (bridge.Text, error) {
	if s, ok := value.(lua.LString); ok {
		return t.text(string(s)), nil
	}
	document, err := t.codec.Show(value, t.job.Keep)
	if errors.Is(err, modules.ErrTooLong) {
		return bridge.Text{Text: document, Cut: true}, nil
	}
	return bridge.Text{Text: document}, err
}

// describe turns the value of an uncaught error into its message.
func (t *task) describe(c vm.Call) int {
	value, message := c.Arg(1), ""
	if vm.AsTable(value) != nil && c.Meta(value, "__tostring") == lua.LNil {
		shown, _ := t.show(value) // as much as can be shown
		message = shown.Text
	} else {
		message = cmp.Or(c.Text(value), "(an error with an empty message)")
	}
	if why := explainDisabled(string(t.job.Source), message); why != "" {
		message += "\n" + why
	}
	// A trace is left out where it would only repeat the message's position.
	trace := c.Traceback(1)
	if strings.Count(trace, "\n") > 1 || trace != "" && !strings.HasPrefix(message, t.job.Chunk+":") {
		message += "\nstack traceback:" + trace
	}
	return c.ReturnString(message)
}
