package modules

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/vm"
	"lua-agent-builder/lib/text"
)

var (
	// separatorLine is the line by which a file names its separator to Excel.
	separatorLine = text.Pattern(`\A"?(?i:sep)=([^\r\n"])"?(?:\r\n?|\n)`)
	firstRecord   = text.Pattern(`\A(?:[ \t]*[\r\n])*((?:"[^"]*"|[^"\r\n])+)(\r\n?)?`)
	quotedField   = text.Pattern(`"[^"]*"`)
	// quotedOrLineEnd lets a replacement of line ends pass over those in a field.
	quotedOrLineEnd = text.Pattern(`"[^"]*"|\r\n?`)
)

type csvReader struct {
	*csv.Reader
	// header has the names of the columns, if rows are records.
	header []lua.LValue
}

func readCSV(c vm.Call) *csvReader {
	given, source := options(c, "header", "separator"), WithoutMark(c.String(1))
	comma, hasHeader := separator(c, given), lua.LVAsBool(given.Field("header"))
	if line := separatorLine().FindStringSubmatch(source); line != nil {
		comma, source = cmp.Or(comma, []rune(line[1])[0]), "\n"+source[len(line[0]):] // lines keep their numbers
	}
	var first string // without its quoted fields
	if record := firstRecord().FindStringSubmatch(source); record != nil {
		if first = quotedField().ReplaceAllString(record[1], `""`); record[2] == "\r" {
			source = withLineFeeds(source)
		}
	}
	r := &csvReader{Reader: csv.NewReader(strings.NewReader(source))}
	if r.Comma, r.FieldsPerRecord, r.ReuseRecord = comma, -1, true; comma == 0 {
		r.Comma = separatorOf(c, source, first, hasHeader)
	}
	if hasHeader {
		// A header typed as "a, b" shows that the space belongs to the separator.
		r.TrimLeadingSpace = r.Comma != '\t' && strings.Contains(first, string(r.Comma)+" ")
		r.readHeader(c)
	}
	return r
}

func withLineFeeds(source string) string {
	return quotedOrLineEnd().ReplaceAllStringFunc(source, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return "\n"
	})
}

// separatorOf chooses by the first record, and notes the choice unless that leaves no doubt.
func separatorOf(c vm.Call, source, first string, isHeader bool) rune {
	found := slices.DeleteFunc([]rune(",\t;|"), func(r rune) bool { return !strings.ContainsRune(first, r) })
	isClear := len(found) == 1 && (found[0] == ',' || isHeader)
	if len(found) == 0 { // one column, or a title
		found, isClear = []rune{','}, !strings.ContainsAny(source, "\t;|")
	}
	if !isClear {
		c.Note(fmt.Sprintf("The CSV's separator was taken to be %q. If not, give {separator = ...}.", found[0]))
	}
	return found[0]
}

func (r *csvReader) readHeader(c vm.Call) {
	names := r.fields(c)
	for names != nil && areBlank(names) {
		names = r.fields(c)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if name = strings.TrimSpace(name); seen[name] && name != "" {
			c.Fail("invalid CSV: the header has the column '%.40s' twice; read it without header", name)
		}
		seen[name], r.header = true, append(r.header, lua.LString(name))
	}
	for len(r.header) > 0 && r.header[len(r.header)-1] == lua.LString("") {
		r.header = r.header[:len(r.header)-1]
	}
}

func areBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}

// fields returns those of the next line, or nil at the end.
func (r *csvReader) fields(c vm.Call) []string {
	fields, err := r.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		c.Fail("invalid CSV: %v", err)
	}
	return fields
}

// next returns a row, or nil at the end.
func (r *csvReader) next(c vm.Call) *vm.Table {
	fields := r.fields(c)
	for fields != nil && len(r.header) > 1 && areBlank(fields) { // a spreadsheet's empty row
		fields = r.fields(c)
	}
	if fields == nil {
		return nil
	} else if r.header != nil {
		return r.record(c, fields)
	}
	row := vm.NewTable(len(fields), 0)
	for i, field := range fields {
		row.SetAt(i+1, lua.LString(field))
	}
	return row
}

// record leaves out empty fields in columns without a name. Only the first, often an index, may have values.
func (r *csvReader) record(c vm.Call, fields []string) *vm.Table {
	line, _ := r.FieldPos(0)
	if len(fields) < len(r.header) {
		c.Fail("invalid CSV: line %d has %d of the header's %d fields", line, len(fields), len(r.header))
	}
	row := vm.NewTable(0, len(r.header))
	for i, field := range fields {
		switch {
		case i < len(r.header) && r.header[i] != lua.LString(""), i == 0 && field != "":
			row.Set(r.header[i], lua.LString(field))
		case strings.TrimSpace(field) != "":
			c.Fail("invalid CSV: field %d of line %d has no name in the header; if a title stands above "+
				"the header, remove it, or read the text without header", i+1, line)
		}
	}
	return row
}
