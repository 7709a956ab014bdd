package vm

import (
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestLayoutsAreThoseOfGopherLua(t *testing.T) {
	compared := map[reflect.Type]bool{}
	var compare func(ours, theirs reflect.Type)
	compare = func(ours, theirs reflect.Type) {
		compared[ours] = true
		for i := range ours.NumField() {
			a, b := ours.Field(i), theirs.Field(i)
			switch {
			case a.Name != b.Name || a.Offset != b.Offset || a.Type.Kind() != b.Type.Kind():
				t.Errorf("%v has %s %v at %d, and %v has %s %v at %d", ours, a.Name, a.Type, a.Offset, theirs, b.Name, b.Type, b.Offset)
			case a.Type == b.Type, a.Type.Kind() == reflect.Interface:
			case !compared[a.Type.Elem()]:
				compare(a.Type.Elem(), b.Type.Elem())
			}
		}
	}
	compare(reflect.TypeFor[state](), reflect.TypeFor[lua.LState]())
	if len(compared) != 4 {
		t.Errorf("compared only %v", compared)
	}
}
