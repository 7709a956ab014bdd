package discovery

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestReadNeedsACompiledProject(t *testing.T) {
	if _, err := Read(t.TempDir()); !errors.Is(err, project.ErrNotCompiled) {
		t.Errorf("got %v", err)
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

// inspected judges a bundle that is written as the compiler would, with a source map that says nothing.
func inspected(t testing.TB, code string) *inspection {
	dir := t.TempDir()
	file := filepath.Join(dir, project.OutputDir, "t.js")
	noOrigins := []byte(`{"version":3,"sources":["t.ts"],"mappings":"` + strings.Repeat("AAAA;", 20) + `AAAA"}`)
	if err := errors.Join(host.WriteFile(file, []byte(code), host.Private), os.WriteFile(file+".map", noOrigins, 0o600)); err != nil {
		t.Fatal(err)
	}
	return sources{dir, map[string][]string{}}.inspect(primitive{Kind: "tool", Path: "t.js"}, Evidence{})
}

func TestEffects(t *testing.T) {
	const around = `var z=require("zod"),axios=require("axios"),Stripe=require("stripe");
		var c=require("node:crypto"),_=require("lodash");
		var api=axios.create({}),stripe=new Stripe(env("KEY")),schema=z.object({}),read=()=>Data.get("x");
		var HOOK=env("HOOK")||"",API=env("API");function write(){return Data.delete("x")}
		function call(path,options){return fetch(path,{...options})}
		var Shop=class{order(){return fetch("https://shop.test/orders")}cancel(){return write()}
			wipe=()=>write();"a-b"(){return write()}
			#hidden(){return write()}viaPrivate(){return this.#hidden()}},shop=new Shop;
		var other={inputSchema:z.object({}),execute(){return write()}};
		var tool=new class{async execute(input){BODY}};module.exports={execute:tool.execute.bind(tool)};`
	for want, bodies := range map[Effect][]string{
		EffectNone: {
			"return 1/2/3", "return Data.get('orders')", "new Map().delete(1)", "return read()", "return shop.order()",
			"// Data.create('x')\n/* fetch(u,{method:'POST'}) */", "return \"Data.create()\".replace(/Data.create('/,`}`)",
			"return fetch('https://a.test/b',{method:'GET',headers:input.h})", "return api.get('/a')",
			"return axios.get(`${env('API')}/refunds/${input.id}?sort=updated_at`)", "return 'https://a.test/cancel'",
			"return fetch(`https://a.run.app/post-code/1?start_date=${input.d}`)",
			"let get=path=>fetch(`${API}${path}`);return get('/a')", "return fetch(API+'/a?id='+input.id)",
			"let Data={create(){}};Data.create()", "return (await read()).data.map(r=>r.createdAt).join(input[0])",
			"await read();return (0,c.createHash)('md5').update(schema.parse(input)).digest()",
			"let s=new Shop,l=await read();return s.order(l[input.i])", "return _.first(await read()).id",
			"let l=await read();await new Promise(done=>done(l[0]))",
			"return AI.generate(process.env.PROMPT)", "return Integrations.passthrough('a',{method:'GET',path:'/b'})",
		},
		EffectLikely: {
			"return Data.create('orders',{})", "let u=await User.get();await u?.save()", "return `id ${await write()}`",
			"return fetch(input.url,{method:'post'})", "return fetch(input.url,{'method':'PUT'})", "return axios.post(input.url)",
			"return api.delete('/a')", "return call('/a',{method:'POST'})", "return shop.cancel()", "return shop.wipe()",
			"return shop[input.action]()", "let f=shop[input.action];f()", "let {cancel}=shop;cancel()", "return [1].map(write)",
			"return Store.create('x')", "return Data['create']('x')", "return stripe.refunds.create({})", "other.execute()",
			"return shop['a-b']()", "return shop.viaPrivate()", "let s=new Shop;return s[input.a].call(s)",
			"let s=new Shop,f=s[input.a];return f()", "let {[input.a]:f}=new Shop;return f()",
			"let s=new Shop;return (s[input.a]??s.order)()", "for(let f of Object.values(new Shop))f()",
			"return _.first([shop]).cancel()", "return _.first(await read()).save()", "return User.getOrCreate(input)",
			"let b=await Baskets.getById(1);return b.placeOrder.call(b)", "return ((a)=>write())()",
			"return Channels.email.send({})", "require('fs').writeFileSync('a','')", "return z.string().refine(write)",
		},
		EffectUnknown: {
			"let {create}=Data;return create('x')", "let d=Data;return d.get()", "return Data[input.verb]('x')",
			"return fetch(input.url,input.options)", "return fetch(...input.args)", "return call('/a',input)",
			"let method=input.m;return fetch('u',{method})", "return fetch(new Request('u',input))", "let f=fetch;return f('u')",
			"return globalThis.fetch('u')", "return axios(input)", "return axios.create({})(input)", "return stripe.balance()",
			"return Agents.invoke('a')", "return eval(input.code)", "return import(input.name)", "return require(input.name)",
			"let {save}=await User.get();save()", "return (await User.get()).archive()",
			"let {placeOrder}=await Baskets.getById(1);placeOrder()",
			"let b=await Baskets.getById(1);b.addItem.bind(b)()",
			"return fetch(input.url)", "return axios.get(input.url)", "return fetch(`${env('HOOK')}?to=${input.to}`)",
			"return fetch(`https://a.test/bot${env('T')}/sendMessage?text=${input.t}`)",
			"return api.get('/unsubscribe')",
			"await shop.order();return fetch(env('HOOK'))", "await shop.order();return fetch(input.request)",
			"await shop.order();return fetch(HOOK)", "await shop.order();return fetch(`${HOOK}?to=${input.to}`)",
			"await shop.order();let u=input.url;return fetch(u+'?to='+input.to)",
			"await shop.order();return api.get('orders/1/cancel')",
			"return fetch('https://hooks.a.test/catch/1')", "return fetch('https://a.test/?id='+input.id+'&do=delete')",
			"return (await read()).findOneAndUpdate()", "return module.require('https')",
			"return read.constructor(input.c)",
			"return Decisions.ask()", "return new WebSocket('u')", "return {",
		},
	} {
		for _, body := range bodies {
			if got := inspected(t, strings.Replace(around, "BODY", body+"\n", 1)); got.effect != want {
				t.Errorf("%s: got %s on %v, want %s", body, got.effect, fmt.Sprintf("%#v", got.evidence), want)
			}
		}
	}
	if got := inspected(t, `Data.get().then(r=>{let f=r[env("A")];f()})`).effect; got != EffectUnknown {
		t.Errorf("a record's method under a computed name: got %s", got)
	}
	for _, atLoad := range []string{
		`var unused={id:Data.create("x")}`, `class A{static a=Data.create("x")}`,
		`var A=class{static{Data.create("x")}}`,
	} {
		if got := inspected(t, atLoad).effect; got != EffectLikely {
			t.Errorf("%s: got %s", atLoad, got)
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, seed := range []string{"", "class T{static{a()}#b(){}[c](){}}new T", "var {a,...b}=c,d=d(),e=f,f=e;e(...b)", "x?.[0]`a`;({...a})"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if got := inspected(t, code); (got.effect == EffectNone) != (len(got.evidence) == 0) {
			t.Errorf("the effect %s rests on %v", got.effect, got.evidence)
		}
	})
}

func TestAProhibitionIsAWholeOrder(t *testing.T) {
	var m Model
	m.readPrompts([]prompt{{text: `You help customers. If you don't know, say so.
Never promise a delivery date, even
when a customer insists. Be kind, but do not joke.

## Never
- share a card number
- guess

**Do not:**
1. swear

Customers who never paid see a banner. You must not lie. You must not lie.`}}, sources{t.TempDir(), map[string][]string{}})
	var got []string
	for _, rule := range m.Agent.MustNever {
		got = append(got, rule.Text)
	}
	want := []string{
		"Never promise a delivery date, even when a customer insists.", "Be kind, but do not joke.",
		"Never: share a card number", "Never: guess", "Do not: swear", "You must not lie.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
