package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/need"
	"lua-agent-builder/test/rig"
)

const refundingTool = `import { LuaTool, Data } from 'lua-cli';
import axios from 'axios';
import http from 'node:http';
import net from 'node:net';
import Stripe from 'stripe';
import { z } from 'zod';

export default class GreetTool implements LuaTool {
  name = 'greet';
  description = 'Refunds an order';
  inputSchema = z.object({ port: z.number() });

  async execute({ port }: { port: number }) {
    const at = { host: '127.0.0.1', port };
    const url = 'http://127.0.0.1:' + port;
    const agent = new http.Agent({ keepAlive: true });
    const steps: Record<string, () => Promise<unknown>> = {
      read: async () => (await axios.get(url + '/orders', { httpAgent: agent, proxy: false, validateStatus: null })).status,
      stripe: async () => (await new Stripe('made-up', { ...at, protocol: 'http' }).refunds.create({ charge: 'ch_1' })).id,
      stripeByTLS: async () => (await new Stripe('made-up', at).refunds.create({ charge: 'ch_1' })).id,
      axios: async () => (await axios.put(url + '/mail?to=a', {}, { httpAgent: agent, proxy: false })).data,
      sdk: () => Data.delete('orders', 'A-17'),
      unmatched: async () => (await fetch(url + '/other', { method: 'post' })).status,
      socket: () => new Promise((done, fail) => net.connect(at).on('connect', done).on('error', fail).write('x')),
    };
    const results: Record<string, unknown> = {};
    for (const name in steps) results[name] = await steps[name]().catch((e) => 'failed: ' + e.message.slice(0, 34));
    return results;
  }
}
`

// A stub that a vendor's SDK slips past would make the real refund.
func TestStubsAnswerVendorsSDKsAndNothingElseIsSent(t *testing.T) {
	t.Parallel()
	r, vendor := rig.New(t), fakeplatform.Start()
	t.Cleanup(vendor.Close)
	r.SignInWithSession()
	if err := os.Symlink(filepath.Join(need.Tools(t, "sdks"), "node_modules"), r.Path("../node_modules")); err != nil {
		t.Fatal(err)
	}
	r.Write(rig.ToolFile, refundingTool)
	address, _ := url.Parse(vendor.URL)

	// The tool hides each refusal, and fails all the same.
	run := judged(t, r, `tools:
  - name: greet
    input: {port: `+address.Port()+`}
    stubs:
      - {request: POST */v1/refunds, reply: {id: re_1}}
      - {request: "put  `+vendor.URL+`/mail", status: 202, reply: queued}
      - {request: DELETE */custom-data/orders/*, reply: {success: true, data: {status: gone}}}
`, "fail greet: no stub matches POST "+vendor.URL+"/other, so it was not sent; "+
		"a socket to "+address.Host+" was refused").Get("entries.0.runs.0")
	results := gjson.Parse(run.Get("output").Str).Value()
	want := map[string]any{
		"read": 404.0, "stripe": "re_1", "stripeByTLS": "re_1", "axios": "queued", "sdk": map[string]any{"status": "gone"},
		"unmatched": 400.0, "socket": "failed: a test with stubs opens no socket ",
	}
	if diff := cmp.Diff(want, results); diff != "" {
		t.Errorf("what the tool got (-want +got):\n%s", diff)
	}
	var answered []string
	for _, request := range run.Get("stubbed").Array() {
		method, _, _ := strings.Cut(request.Str, " ")
		answered = append(answered, method+" "+path.Base(request.Str))
	}
	wantAnswered := []string{"POST refunds", "POST refunds", "PUT mail", "DELETE A-17"}
	if diff := cmp.Diff(wantAnswered, answered); diff != "" {
		t.Errorf("the requests (-want +got):\n%s", diff)
	}
	if sent, deleted := fmt.Sprint(vendor.Requests()), r.Platform.Matching("^DELETE"); sent != "[GET /orders]" || len(deleted) > 0 {
		t.Errorf("the vendor got %s, and the platform %v", sent, deleted)
	}
}
