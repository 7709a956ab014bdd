package stdlib

import (
	"fmt"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"lua-agent-builder/lib/lua/number"
	"lua-agent-builder/lib/lua/vm"
)

func stringLibrary() *vm.Table {
	return vm.Funcs{
		"byte":     bytesOf,
		"char":     fromBytes,
		"format":   format,
		"len":      func(c vm.Call) int { return c.ReturnInt(len(c.String(1))) },
		"lower":    changeCase('A'),
		"pack":     pack,
		"packsize": packSize,
		"unpack":   unpackString,
		"rep":      repeat,
		"reverse":  reverse,
		"sub":      func(c vm.Call) int { return c.ReturnString(slice(c.String(1), c.Int(2), c.OptInt(3, -1))) },
		"upper":    changeCase('a'),
	}.Into(searchFunctions(false).Table())
}

// absolute turns a position that counts from the end into one that counts from 1.
func absolute(position int, s string) int {
	if position < 0 {
		return max(len(s)+position+1, 0)
	}
	return position
}

func slice(s string, first, last int) string {
	first, last = max(absolute(first, s), 1), min(absolute(last, s), len(s))
	if first > last {
		return ""
	}
	return s[first-1 : last]
}

func bytesOf(c vm.Call) int {
	first := c.OptInt(2, 1)
	s := slice(c.String(1), first, c.OptInt(3, first))
	c.Reserve(len(s))
	for i := range len(s) {
		c.ReturnInt(int(s[i]))
	}
	return len(s)
}

func fromBytes(c vm.Call) int {
	s := make([]byte, c.Count())
	for i := range s {
		code := c.Int(i + 1)
		if code < 0 || code > 255 {
			c.BadArg(i+1, "invalid value")
		}
		s[i] = byte(code)
	}
	return c.ReturnString(string(s))
}

// changeCase flips the 26 letters from a on, and so leaves UTF-8 alone.
func changeCase(a byte) vm.Func {
	return func(c vm.Call) int {
		s := []byte(c.String(1))
		for i, b := range s {
			if b-a < 26 {
				s[i] ^= 'a' - 'A'
			}
		}
		return c.ReturnString(string(s))
	}
}

func repeat(c vm.Call) int {
	s, count, separator := c.String(1), c.Int(2), c.OptString(3, "")
	if count <= 0 {
		return c.ReturnString("")
	}
	c.Fit(min(count, 2*vm.MaxString)*(len(s)+len(separator)) - len(separator))
	return c.ReturnString(strings.Repeat(separator+s, count)[len(separator):])
}

func reverse(c vm.Call) int {
	s := []byte(c.String(1))
	slices.Reverse(s)
	return c.ReturnString(string(s))
}

func format(c vm.Call) int {
	out := make([]byte, 0, 128)
	for rest, i := c.String(1), 1; ; {
		plain, after, found := strings.Cut(rest, "%")
		out = append(out, plain...)
		c.Fit(len(out))
		if !found {
			return c.Return(lua.LString(out))
		}
		if rest, found = strings.CutPrefix(after, "%"); found {
			out = append(out, '%')
			continue
		}
		spec, following, err := parseSpec(after)
		c.Check(err)
		i, rest = i+1, following
		if vm.IsBigNumber(c.Arg(i)) && strings.IndexByte("dioxX", spec.verb) >= 0 {
			out = fmt.Appendf(out, "%"+strings.Replace(after[:len(after)-len(rest)], "i", "d", 1), c.Arg(i))
		} else {
			out = appendArgument(out, c, i, spec)
		}
	}
}

func appendArgument(out []byte, c vm.Call, i int, spec printSpec) []byte {
	switch spec.verb {
	case 'd', 'i', 'u', 'o', 'x', 'X':
		if n := c.Number(i); math.Abs(n) >= number.MaxWhole {
			c.NeedExact("'%"+string(spec.verb)+"'", n)
		}
		out, fits := spec.appendInt(out, c.Number(i))
		if !fits {
			c.BadArg(i, "number has no integer representation")
		}
		return out
	case 'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G':
		n := c.Number(i)
		if spec.verb|0x20 == 'f' || spec.precision > 15 { // which show digits that a float may not hold
			c.NoteInexact(n)
		}
		return spec.appendFloat(out, n)
	case 'c':
		return spec.appendText(out, string([]byte{byte(c.Int(i))}))
	case 's':
		return spec.appendText(out, c.Text(c.Any(i)))
	case 'q':
		return appendQuoted(out, c.Text(c.Any(i)))
	}
	c.Fail("invalid option '%%%c' to 'format'", spec.verb)
	return nil
}
