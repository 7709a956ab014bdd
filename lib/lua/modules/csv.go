package modules

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
)

func csvModule() *vm.Table {
	return vm.Funcs{
		"decode": func(c vm.Call) int {
			reader, rows := readCSV(c), vm.List()
			for row := reader.next(c); row != nil; row = reader.next(c) {
				rows.SetAt(rows.Len()+1, row)
			}
			return c.Return(rows)
		},
		"rows": func(c vm.Call) int {
			reader := readCSV(c)
			return c.Return(vm.Func(func(c vm.Call) int {
				if row := reader.next(c); row != nil {
					return c.Return(row)
				}
				return 0
			}).Value())
		},
		"encode": encodeCSV,
	}.Table()
}

// separator returns the option of that name, or 0.
func separator(c vm.Call, options *vm.Table) rune {
	given := options.Field("separator")
	if given == lua.LNil {
		return 0
	}
	r, size := utf8.DecodeRuneInString(given.String())
	if size != len(given.String()) || r == utf8.RuneError {
		c.BadArg(2, "separator must be one character")
	}
	return r
}

// encodeCSV writes a list as it is, and a record in the order of the columns.
func encodeCSV(c vm.Call) int {
	given := options(c, "columns", "separator")
	rows, isList := asArray(c.Table(1))
	if !isList || slices.ContainsFunc(rows, func(row lua.LValue) bool { return vm.AsTable(row) == nil }) {
		c.BadArg(1, "a list of tables expected")
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = cmp.Or(separator(c, given), ',')
	write := func(values []lua.LValue) {
		fields, length := make([]string, len(values)), text.Len()
		for i, value := range values {
			fields[i] = csvField(c, value)
			length += len(fields[i])
		}
		c.Fit(length)
		if len(fields) == 1 && fields[0] == "" { // as an empty line, no reader would see it
			writer.Flush()
			text.WriteString(`""`)
		}
		c.Check(writer.Write(fields))
	}
	columns := csvColumns(c, given.Field("columns"), rows)
	if columns != nil {
		write(columns)
	}
	for _, row := range rows {
		values, isList := asArray(vm.AsTable(row))
		if columns != nil && (!isList || len(values) == 0 || columns[0].Type() != lua.LTString) {
			values = make([]lua.LValue, len(columns))
			for i, name := range columns {
				values[i] = vm.AsTable(row).Get(name)
			}
		}
		write(values)
	}
	writer.Flush()
	c.Fit(text.Len())
	return c.ReturnString(text.String())
}

// csvColumns returns the given columns, or else every key of the rows, sorted, unless they are all lists.
func csvColumns(c vm.Call, given lua.LValue, rows []lua.LValue) (columns []lua.LValue) {
	if list := vm.AsTable(given); list != nil && list.Len() > 0 {
		return list.Items()
	} else if given != lua.LNil {
		c.BadArg(2, "columns must be a list of names")
	}
	keys, allLists := vm.Record(), true
	for _, row := range rows {
		_, isList := asArray(vm.AsTable(row))
		allLists = allLists && isList
		for key := range vm.AsTable(row).Keys() {
			keys.Set(key, lua.LTrue)
		}
	}
	if allLists {
		return nil
	}
	return sortedKeys(keys)
}

func csvField(c vm.Call, value lua.LValue) string {
	switch value := value.(type) {
	case *lua.LNilType, *null:
		return ""
	case lua.LNumber:
		return string(appendNumber(c, nil, float64(value)))
	case lua.LString, lua.LBool, *bigint:
		return value.String()
	}
	c.Fail("CSV has no form for a %s", value.Type())
	return ""
}
