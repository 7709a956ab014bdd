package stdlib

import (
	"math"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

func osLibrary(host Host) *vm.Table {
	started := time.Now()
	return vm.Funcs{
		"clock":     func(c vm.Call) int { return c.Return(lua.LNumber(time.Since(started).Seconds())) },
		"date":      date,
		"difftime":  either(math.Trunc, func(a, b float64) float64 { return math.Trunc(a) - math.Trunc(b) }),
		"exit":      func(c vm.Call) int { host.Exit(exitStatus(c)); return 0 },
		"remove":    func(c vm.Call) int { return outcome(c, host.Files.Remove(c.String(1))) },
		"rename":    func(c vm.Call) int { return outcome(c, host.Files.Rename(c.String(1), c.String(2))) },
		"setlocale": setLocale,
		"time":      timestamp,
		"tmpname":   func(c vm.Call) int { return c.ReturnString(temporary(c, host.Files)) },
	}.Table()
}

func exitStatus(c vm.Call) int {
	switch c.Arg(1) {
	case lua.LTrue:
		return 0
	case lua.LFalse:
		return 1
	}
	return c.OptInt(1, 0)
}

// setLocale knows only the C locale.
func setLocale(c vm.Call) int {
	if locale := c.OptString(1, ""); locale != "" && locale != "C" && locale != "POSIX" {
		return c.Return(lua.LNil)
	}
	return c.ReturnString("C")
}

func temporary(c vm.Call, system FileSystem) string {
	path, err := system.CreateTemp()
	c.Check(err)
	return path
}

func date(c vm.Call) int {
	t := time.Now()
	if c.Has(2) {
		if !(math.Abs(c.Number(2)) < 1<<53) {
			c.BadArg(2, "time out of range")
		}
		t = time.Unix(int64(c.Int(2)), 0)
	}
	layout, universal := strings.CutPrefix(c.OptString(1, "%c"), "!")
	if universal {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if layout != "*t" {
		return c.ReturnString(strftime(layout, t))
	}
	fields := vm.Record()
	values := [...]int{
		t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), int(t.Weekday()) + 1, t.YearDay(),
	}
	for i, name := range [...]string{"year", "month", "day", "hour", "min", "sec", "wday", "yday"} {
		fields.SetField(name, lua.LNumber(values[i]))
	}
	return c.Return(fields.SetField("isdst", lua.LBool(t.IsDST())))
}

func timestamp(c vm.Call) int {
	if !c.Has(1) {
		return c.Return(lua.LNumber(time.Now().Unix()))
	}
	fields := c.Table(1)
	field := func(name string, otherwise ...int) int {
		n, ok := c.ToNumber(c.Index(fields, lua.LString(name)))
		switch {
		case !ok && otherwise != nil:
			return otherwise[0]
		case !ok:
			c.Fail("field '%s' missing in date table", name)
		case !(math.Abs(n) <= math.MaxInt32):
			c.Fail("field '%s' is out of bounds", name)
		}
		return int(n)
	}
	day, month, year := field("day"), field("month"), field("year")
	wall := time.Date(year, time.Month(month), day, field("hour", 12), field("min", 0), field("sec", 0), 0, time.UTC)
	return c.Return(lua.LNumber(wall.Unix() - int64(offsetAt(wall, c.Index(fields, lua.LString("isdst"))))))
}

// offsetAt returns the local zone's offset at a reading of the clock, as mktime
// finds it: isdst, unless it is nil, says whether the reading is summer time.
func offsetAt(wall time.Time, isdst lua.LValue) int {
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, time.Local)
	if isdst != lua.LNil {
		start, end := t.ZoneBounds()
		for _, near := range []time.Time{t, start.Add(-time.Second), end} {
			if _, offset := near.Zone(); near.IsDST() == lua.LVAsBool(isdst) && near.Sub(t).Abs() < 366*24*time.Hour {
				return offset
			}
		}
	}
	return int(wall.Unix() - t.Unix())
}
