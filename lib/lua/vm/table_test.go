package vm

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	lua "github.com/yuin/gopher-lua"
)

func TestBehavesAsAMapWithABorder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		subject, model, seen := List(), map[lua.LValue]lua.LValue{}, map[lua.LValue]bool{}
		for step := range 300 {
			n := lua.LNumber(random.IntN(int(seed) + 2))
			key := []lua.LValue{n, n, n, -n - 1, n + 0.5, n * 1e6, lua.LString(n.String())}[random.IntN(7)]
			if random.IntN(3) == 0 {
				subject.Set(key, lua.LNil)
				delete(model, key)
			} else {
				subject.Set(key, lua.LNumber(step))
				model[key] = lua.LNumber(step)
			}
			if first, _, _ := subject.Next(lua.LNil); first != lua.LNil && random.IntN(4) == 0 {
				subject.Set(first, lua.LNil)
				delete(model, first)
			}
			if n := subject.Len(); n > 0 && model[lua.LNumber(n)] == nil || model[lua.LNumber(n+1)] != nil {
				t.Fatalf("seed %d: %d is no border of %v", seed, n, model)
			}
		}
		for key := range subject.All() {
			if seen[key] {
				t.Fatalf("seed %d: %v is listed twice", seed, key)
			}
			seen[key] = true
		}
		listed, drained := maps.Collect(subject.All()), map[lua.LValue]lua.LValue{}
		for key, _, _ := subject.Next(lua.LNil); key != lua.LNil; key, _, _ = subject.Next(key) {
			drained[key] = subject.Get(key)
			subject.Set(key, lua.LNil)
			subject.Next(lua.LNil) // as a script does to see whether any are left
		}
		if diff := cmp.Diff(model, listed) + cmp.Diff(model, drained); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestSparseKeysTakeNoSlots(t *testing.T) {
	subject := List()
	for power := range 31 {
		subject.SetAt(1<<power, lua.LTrue)
	}
	if slots, _ := subject.Slots(); len(slots) > 4 {
		t.Errorf("the powers of two take %d slots", len(slots))
	}
}
