package discovery

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/project"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// The shop's manifest is what lua-cli 3.37.0 compiled from its source.
func TestRead(t *testing.T) {
	const golden = "testdata/shop.json"
	model, err := Read("testdata/shop")
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.MarshalIndent(model, "", "  ")
	if err == nil && *update {
		err = os.WriteFile(golden, got, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Error(err, diff)
	}
}

func TestReadNeedsACompiledProject(t *testing.T) {
	if _, err := Read(t.TempDir()); !errors.Is(err, project.ErrNotCompiled) {
		t.Errorf("got %v", err)
	}
}

func TestEffects(t *testing.T) {
	for _, c := range []struct {
		name, imports, body string
		want                Effect
	}{
		{"arithmetic", "", "return 1 / 2 / 3", EffectNone},
		{"a platform read", "", "return Data.get('orders')", EffectNone},
		{"a platform write", "", "return Data.create<Order>('orders', {})", EffectLikely},
		{"a write on a record", "", "const user = await User.get(); await user?.save()", EffectLikely},
		{"a Map", "", "new Map().delete(1)", EffectNone},
		{"a comment", "", "// Data.create('x')\r\n/* fetch(u, {method: 'POST'}) */", EffectNone},
		{"a string and a pattern", "", "return \"Data.create()\".replace(/Data.create('/, `}`)", EffectNone},
		{"a call in a template", "", "return `id ${await Data.create('x', {})}`", EffectLikely},
		{"a GET", "", "return fetch(url, {method: 'GET'})", EffectNone},
		{"a POST", "", "return fetch(url, {method: 'post'})", EffectLikely},
		{"a computed method", "", "return fetch(url, {method})", EffectUnknown},
		{"axios reading", "import axios from 'axios'", "return axios.get(url)", EffectNone},
		{"axios writing", "import axios from 'axios'", "return axios.post(url)", EffectLikely},
		{"a vendor's package", "import Stripe from 'stripe'", "return new Stripe().balance()", EffectUnknown},
		{"an unused package", "import Stripe from 'stripe'", "return 1", EffectNone},
		{"a reading helper", "import {read} from './lib'", "return read()", EffectNone},
		{"a writing helper, renamed", "import {write as go} from './lib/index.js'", "return go()", EffectLikely},
		{"a namespace", "import * as lib from '@/lib'", "return lib.write()", EffectLikely},
		{"a dynamic import", "", "return (await import('./lib/db')).write()", EffectLikely},
	} {
		t.Run(c.name, func(t *testing.T) {
			code := newCodebase(fstest.MapFS{
				"src/tool.ts":      {Data: []byte("\uFEFF" + c.imports + "\nexport class T { name = 't'; async execute() {\n" + c.body + "\n} }")},
				"src/lib/index.ts": {Data: []byte("export * from './db'\nexport * from './index'")},
				"src/lib/db.ts":    {Data: []byte("export const read = () => Data.get('x')\nexport function write() { return Data.delete('x') }")},
			})
			declaration, _ := code.fileAt(`C:\agent\src\tool.ts`).declaring("t")
			if got := inspect(code.reach(declaration)); got.effect != c.want {
				t.Errorf("%s: got %s on %v, want %s", c.body, got.effect, got.evidence, c.want)
			}
		})
	}
}

func TestUnreadableSourceHasAnUnknownEffect(t *testing.T) {
	code := newCodebase(fstest.MapFS{})
	declaration, _ := code.fileAt("/elsewhere/tool.ts").declaring("t")
	if got := inspect(code.reach(declaration)).effect; got != EffectUnknown {
		t.Errorf("got %s", got)
	}
}

func TestADenialThatEndsTheRunAvoidsTheRest(t *testing.T) {
	got := pathsThrough([]Step{{ID: "ask", Kind: StepApproval, DenyEnds: true}, {ID: "pay", Kind: StepCode}})
	want := []Path{
		{ID: HappyPath, Reaches: []string{"ask", "pay"}, Approve: []string{"ask"}},
		{ID: "deny-ask", Reaches: []string{"ask"}, Avoids: []string{"pay"}, Deny: []string{"ask"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseMemory(t *testing.T) {
	for list, want := range map[string]Memory{
		"":                                     {State: MemoryUnknown},
		"  Name: rag\n  Status: Active\n":      {State: MemoryUnknown},
		"  Name: memory\r\n  Status: Inactive": {State: MemoryOff},
		"Name: memoryRecall\nStatus: Active\nName: memoryWrite\nStatus: Inactive": {State: MemoryOn, Features: []string{"memoryRecall"}},
	} {
		if diff := cmp.Diff(want, ParseMemory(list)); diff != "" {
			t.Errorf("%q: %s", list, diff)
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, seed := range []string{"", "class T { name = 't'; a() }", "}}`${`", "export", "import {a as", "x = {name: 't'}; >("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		code := newCodebase(fstest.MapFS{"t.ts": {Data: []byte(source)}})
		declaration, _ := code.fileAt("t.ts").declaring("t")
		if got := inspect(code.reach(declaration)); (got.effect == EffectNone) != (len(got.evidence) == 0) {
			t.Errorf("the effect %s rests on %v", got.effect, got.evidence)
		}
	})
}
