package modules

import (
	"encoding/csv"
	"errors"
	"io"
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

func separator(c vm.Call, options *vm.Table) rune {
	given := options.Field("separator")
	if given == lua.LNil {
		return ','
	}
	r, size := utf8.DecodeRuneInString(given.String())
	if size != len(given.String()) || r == utf8.RuneError {
		c.BadArg(2, "separator must be one character")
	}
	return r
}

type csvReader struct {
	*csv.Reader
	// header has the names of the columns, if rows are records.
	header []lua.LValue
}

func readCSV(c vm.Call) *csvReader {
	given := options(c, "header", "separator")
	r := &csvReader{Reader: csv.NewReader(strings.NewReader(strings.TrimPrefix(c.String(1), "\uFEFF")))}
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator(c, given), -1, true
	if !lua.LVAsBool(given.Field("header")) {
		return r
	}
	if names := r.next(c); names != nil {
		r.header, r.FieldsPerRecord = names.Items(), names.Len()
	}
	seen := vm.Record()
	for _, name := range r.header {
		if seen.Get(name) != lua.LNil {
			c.Fail("invalid CSV: the header has the column '%.40s' twice; read it without header", name.String())
		}
		seen.Set(name, lua.LTrue)
	}
	return r
}

// next returns a row, or nil at the end.
func (r *csvReader) next(c vm.Call) *vm.Table {
	fields, err := r.Read()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		c.Fail("invalid CSV: %v", err)
	}
	row := vm.NewTable(len(fields)-len(r.header), len(r.header))
	for i, field := range fields {
		if r.header != nil {
			row.Set(r.header[i], lua.LString(field))
		} else {
			row.SetAt(i+1, lua.LString(field))
		}
	}
	return row
}

// encodeCSV writes lists as they are, and records under a header.
func encodeCSV(c vm.Call) int {
	given := options(c, "columns", "separator")
	rows, isList := asArray(c.Table(1))
	if !isList || slices.ContainsFunc(rows, func(row lua.LValue) bool { return vm.AsTable(row) == nil }) {
		c.BadArg(1, "a list of tables expected")
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = separator(c, given)
	write := func(values []lua.LValue) {
		fields, length := make([]string, len(values)), text.Len()
		for i, value := range values {
			fields[i] = csvField(c, value)
			length += len(fields[i])
		}
		c.Fit(length)
		c.Check(writer.Write(fields))
	}
	columns := csvColumns(c, given.Field("columns"), rows)
	if columns != nil {
		write(columns)
	}
	for _, row := range rows {
		values, _ := asArray(vm.AsTable(row))
		if columns != nil {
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
