package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

const shopDir = "lib/qa/discovery/testdata/"

// hiddenWrites holds tools whose writes are easy to miss, beside two that do not write.
const hiddenWrites = `import { LuaSkill, LuaTool, Data as Store, Data } from 'lua-cli';
import { z } from 'zod';
import semver from 'semver';
class Base { description = 'd'; inputSchema = z.object({}); }
export class A extends Base implements LuaTool { name = 'x_renamed'; description = 'd';
  async execute() { return Store.create('x', {}); } }
export class B extends Base implements LuaTool { name = 'x_destructured'; description = 'd';
  async execute() { const { create } = Data; return create('x', {}); } }
export class C extends Base implements LuaTool { name = 'x_options'; description = 'd';
  async execute(input: any) { return fetch(input.url, input.options); } }
export class D extends Base implements LuaTool { name = 'x_package'; description = 'd';
  async execute() { return semver.valid('1'); } }
export class E extends Base implements LuaTool { name = 'x_reads'; description = 'd';
  async execute() { return new Promise((done) => done(Data.get('x'))); } }
class Orders { async 'by-mail'() { return Data.create('x', {}); } }
export class F extends Base implements LuaTool { name = 'x_picked'; description = 'd';
  async execute(input: any) { const step = (new Orders() as any)[input.way]; return step(); } }
export class G extends Base implements LuaTool { name = 'x_link'; description = 'd';
  async execute(input: any) { return fetch('https://mail.example/unsubscribe?to=' + input.to); } }
export const hidden = new LuaSkill({ name: 'x_skill', description: 'd', context: 'c',
  tools: [new A(), new B(), new C(), new D(), new E(), new F(), new G()] });
`

func TestDiscoveryReadsWhatLuaCLICompiles(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	shop := filepath.Join(need.Checkout(t), shopDir, "shop")
	if err := errors.Join(os.RemoveAll(r.Path("src")), os.CopyFS(r.Path("src"), os.DirFS(shop+"/src"))); err != nil {
		t.Fatal(err)
	}
	r.Write("src/hidden.ts", hiddenWrites)
	r.Replace("src/index.ts", "import { care }", "import { hidden } from './hidden'; import { care }")
	r.Replace("src/index.ts", "[orders, care]", "[orders, care, hidden]")
	r.Platform.Edit(func(a *fakeplatform.Agent) {
		a.Features = map[string]bool{"observationalMemory": true, "luaMemoryCrossChatEnabled": false}
	})
	r.Builder("qa", "init").OK()
	out := r.Builder("qa", "discover", "--json").OK().Stdout

	if writers := gjson.Get(out, "mayWrite.#").Int(); writers != 9 || len(out) > 8000 {
		t.Errorf("it printed %s", out)
	}

	var got, want discovery.Model
	saved := r.Read(gjson.Get(out, "files.0").Str)
	if err := errors.Join(json.Unmarshal([]byte(saved), &got),
		json.Unmarshal([]byte(r.Read(shop+".json")), &want)); err != nil {
		t.Fatal(err)
	}
	var hidden []string
	for _, tool := range got.Tools[len(want.Tools):] {
		line := fmt.Sprint(tool.Name, " ", tool.Effect)
		for _, e := range tool.Evidence {
			line += fmt.Sprintf(", %s %s", e, e.Text)
		}
		hidden = append(hidden, line)
	}
	if diff := cmp.Diff([]string{
		"x_destructured unknown, src/hidden.ts:8 uses Data",
		"x_link unknown, src/hidden.ts:19 a request to an address with unsubscribe",
		"x_options unknown, src/hidden.ts:10 a request whose method is not in sight",
		"x_package unknown, src/hidden.ts:12 uses semver",
		"x_picked likely, src/hidden.ts:15 Data.create",
		"x_reads none",
		"x_renamed likely, src/hidden.ts:6 Store.create",
	}, hidden); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	got.Tools, got.Skills, want.Memory.State = got.Tools[:len(want.Tools)], got.Skills[:len(
		want.Skills)], store.MemoryOff
	schema := cmp.Transformer("compact", func(raw json.RawMessage) string { return string(pretty.Ugly(raw)) })
	if diff := cmp.Diff(want, got, schema); diff != "" {
		t.Errorf("shop.json (-want +got):\n%s", diff)
	}
}
