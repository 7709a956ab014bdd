// Package modules has what a script can require besides its own files, and the
// conversion between Lua values and JSON. Each module is a thin binding of a Go
// library, and is made only when it is required. What a conversion cannot keep
// exactly is an error, or else a note of the machine.
package modules

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lua-agent-builder/lib/lua/stdlib"
	"lua-agent-builder/lib/lua/vm"
)

// All returns the modules.
func All() []stdlib.Module {
	return []stdlib.Module{
		{Name: "base64", Open: base64Module, Like: "64 mime basexx"},
		{Name: "bigint", Open: bigintModule, Like: "big bint gmp imath"},
		{Name: "cjson", Open: func() *vm.Table { return cjsonModule(false) }, Like: "json"},
		{Name: "cjson.safe", Open: func() *vm.Table { return cjsonModule(true) }},
		{Name: "csv", Open: csvModule, Like: "csv tsv"},
		{Name: "hash", Open: hashModule, Like: "hash sha md5 crc hmac digest crypt openssl"},
		{Name: "lyaml", Open: yamlModule, Like: "yaml yml"},
		{Name: "regex", Open: stdlib.RegexModule, Like: "rex reg pcre re2 peg .re."},
	}
}

// options returns the second argument, which may be left out. An unknown key is an error,
// since a misspelt option would otherwise change the result unseen.
func options(c vm.Call, names ...string) *vm.Table {
	if !c.Has(2) || c.Arg(2).Type() == lua.LTNumber { // gsub's count, in decode(text:gsub(...))
		return vm.Record()
	}
	for key := range c.Table(2).All() {
		if !slices.Contains(names, key.String()) {
			c.BadArg(2, "unknown option '"+c.Text(key)+"'; there are only "+strings.Join(names, ", "))
		}
	}
	return c.Table(2)
}

// WithoutMark returns text in the encoding that its byte order mark names as UTF-8, and other text as it is.
func WithoutMark(text string) string {
	if text == "" || text[0] < 0xEF { // no mark starts so, and a copy is saved
		return text
	}
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // it replaces what is invalid
	return text
}

type null struct{ vm.Userdata }

func (*null) String() string { return "null" }

// Null stands for a null where nil cannot, as in the middle of a list.
var Null lua.LValue = &null{}
