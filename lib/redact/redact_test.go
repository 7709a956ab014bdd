package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/secret"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const (
	token     = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
	keyID     = "api_3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b."
	keyTail   = "Zk3-Qp9_vX2mLr8TnB5wYc1HdJ7sGa4EfU6oKi0NqWe"
	typedKey  = keyID + keyTail
	vendorKey = "sk-ant-" + "api03-R7dWq2LzXc9VbN4mKp8JhG3fTs6YuE1o"
)

// marked splits a case in which «...» stands around each secret.
func marked(pattern string) (text, want string) {
	for i, part := range strings.Split(strings.ReplaceAll(pattern, "»", "«"), "«") {
		text += part
		if i%2 == 1 {
			part = Mark
		}
		want += part
	}
	return text, want
}

var cases = map[Scope][]string{
	Anywhere: {
		"«" + typedKey + "»",
		`{"key":"«` + typedKey + `»"}, and again «` + typedKey + "».",
		"cut short: «" + typedKey[:60] + "»",
		"api_keys, api_v2.list_everything and " + keyID + strings.Repeat("x", 43),

		"   URL: https://api.heylua.ai/trigger/baseAgent_1/«" + token + "»\n",
		"curl -X POST 'http://127.0.0.1:8080/trigger/agent/«only-letters»?x=1' -d '{}'",
		"See (https://example.com/v1/trigger/agent/«" + token + "»).",
		"https://triggers.example.com/«trg_" + token + "»/",
		"https://webhook.heylua.ai/t/«" + token + "»",
		"https://example.com/go?to=https://api.heylua.ai/trigger/a/«" + token + "»",
		"POST https://api.heylua.ai/trigger/:agentId/:triggerToken",
		"https://api.heylua.ai/trigger/{agentId}/{token} https://api.heylua.ai/trigger/a/YOUR_TOKEN_HERE",
		"https://docs.heylua.ai/triggers/version-2-overview https://trigger.dev/docs/v3-upgrade-guide",
		"https://example.com/repo/blob/main/trigger/v2/handler2.test.ts",
		"https://example.com/repo/commit/" + token + " https://webhook.heylua.ai/baseAgent_1/payment-hook-v2",

		"«whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw».",
		"Signing secret: «" + token + "»",
		"Signing secret (shown once, store it now):\r\n\r\n   «" + token + "»\r\n",
		`{\"signingSecret\": \"«` + token + `»\"}`,
		"SLACK_SIGNING_SECRET='«c2VjcmV0K3dpdGgvYmFzZTY0+w==»'",
		"**Signing secret:** `«correct-horse-battery»`",
		"signing-secret=«qZxTbNwLpRvKdGhS»",
		"whsec_... whsec_your_secret_here whsec_xxxxxxxxxxxx",
		"signingSecret: process.env.SLACK_SIGNING_SECRET_2,",
		"signingSecret = loadSecretFromVault2(name); signingSecret: SLACK_SIGNING_SECRET_V2",
		"signingSecret: defaultSigningSecret, signingSecret: string;",
		"Rotate the signing secret: documentation follows. Signing secret (unclosed",
		"SIGNING_SECRET=\nBUILD_NUMBER_2024=123456",

		"packages/bot/.env:3:LUA_API_KEY=«" + token + "»",
		`export LUA_DEVICE_CREDENTIAL="«dev_` + token + `»"`,
		"LUA_API_KEY=your-api-key-here LUA_API_KEY=$LUA_API_KEY LUA_API_KEY=<key> LUA_API_KEY: ${{ secrets.LUA_API_KEY }}",

		"Signing secret: \x1b[33m«" + token + "»\x1b[39m",
		"signing_secret: «" + token + "»\x1b[39m\x1b[2m(new)",
		"\x1b[01;31m\x1b[KLUA_API_KEY\x1b[m\x1b[K=«9f8e\x1b[1m7d6c\x1b[m5b4a3928» \x1b[",

		`{"url":"https:\/\/api.heylua.ai\/trigger\/baseAgent_1\/«` + token + `»","next":"a\/b"}`,
		`"{\"url\":\"https:\\\/\\\/api.heylua.ai\\\/trigger\\\/a\\\/«` + token + `»\"}"`,
		`https:\u002F\u002Fapi.heylua.ai\u002Ftrigger\u002Fa\u002F«` + token + `»`,
		"https://example.com/go?to=https%3A%2F%2Fapi.heylua.ai%2Ftrigger%2Fa%2F«" + token + "»&page=2",
		`"signingSecret":"«\/9f8e7d6c\/5b4a3928\/»"`,

		"LUA_WEBHOOK_KEY_PAYMENTS_2=«made-up-Zk39aQ1xLr8PwN2vTt6YbH4c»\n> X-Lua-Key: «" + token + "»",
		"curl 'https://webhook.heylua.ai/baseAgent_1/payments?page=2&key=«" + token + "»'",
		`-H "X-Lua-Key: $LUA_WEBHOOK_KEY_PAYMENTS" 'X-Lua-Key': process.env.LUA_WEBHOOK_KEY_PAYMENTS`,
		"{\n  \"drain\": {\"id\": \"" + token + "\"},\n  \"secret\": \"«" + keyTail + "»\"\n}",
		`{"drain":{"id":"d1"},"secret":"«v1.` + keyTail + `»"}`,
		"signingSecret: config.slackSigningSecretV2, signingSecret: settings.SLACK_SIGNING_SECRET",
		`{"secret": "projects/shop/secrets/stripe-v2", "secret": "correct-horse-battery-staple"}`,
		"new LuaWebhook({ name: 'payments', secret: '" + token + "' })",

		"const signingSecret = currentWebhookSecretV12; signing_secret = hmac_sha256_key_material",
		"this.signingSecret = base64UrlEncodedValue, SigningSecret: oauth2ClientConfiguration,",
		"signing_secret: ./secrets/Zk39aQ1xLr8P.txt, SIGNING_SECRET=~/keys/hook2024 signingSecret: config/keys/v2/hook",
		"signing_secret: /var/run/secrets/" + token + " SIGNING_SECRET=«/k3Qp9vX2mLr8TnB5/wYc1HdJ7sGa4EfU6»",
		`signingSecret: "whsec_test_secret_123", signingSecret: 'mySigningSecret2', LUA_API_KEY: 'fake-key-1234567890'`,
		"signingSecret: 'testsigningsecret123' whsec_prefix_length",
		"whsec_dummy0000000000 SIGNING_SECRET=not-a-real-one-42",
		`SigningSecret: "0123456789abcdef0123456789abcdef"`,
		"https://api.heylua.ai/trigger/agent-1/test-token " + keyID + strings.Repeat("a", 43),
		"signing_secret: «hunter2hunter2», signingSecret: '«test-" + token + "»'",
		"Signing secret: «weak-secret-2024»",

		// Other people's secrets are not ours to hide, and the model may need them.
		"token=" + token + " password: hunter2hunter2 Bearer " + token,
		"http://localhost:8888/?token=" + token + " postgres://app:pw@db/app",
	},
	Platform: {
		"Authorization: Bearer «eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»",
		`{"apiKey":"«sk-` + token + `»","password":"«hunter2hunter2»","client_secret": "«` + token + `»"}`,
		"postgres://«app:pw»@db/app and https://«" + token + "»@example.com and ssh://git@example.com",
		"https://example.com/a?page=2&access_token=«abc»&key=«k1»&order=" + token,
		"tokens: 123456789012, token: expired, the bearer of bad news, order " + token,
		"https://example.com/orders/" + token,
		"Authorization: Basic «Y2FuYXJ5OmNhbmFyeTEyMw==», plan: basic monthly",
		"secretKey: «" + token + "» AWS_SECRET_ACCESS_KEY=«" + token + "» private_key=«" + token + "»",
		"New signing secret for orders: «" + token + "»",
		"Signing secret — shown once\n\n   «" + token + "»\nThe signing secret was rotated\nsuccessfully",
		`{"nextCursor":"eyJhZnRlciI6ImFnZW50XzEwMCJ9"}`,
	},
	Logs: {
		"password: «mySecretPassword1» token: /run/secrets/stripe_v2 BEARER «" + token + "»",
		"POST /trigger/baseAgent_1/«" + token + "» 200, from src/trigger/orders/handler.ts",
		"«sk-proj-" + token + "», \\n«ghp_" + token + "» and ?k=%20«AKIA" + "CANARY0123456789».",
		"«eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» expired",
		"task-" + token + " sk-learn npm_config_registry_setting ASIA-PACIFIC sk_live_your_key_goes_here_1",
		"a «-----BEGIN RSA PRIVATE " + "KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----» b «-----BEGIN PRIVATE " + "KEY-----\nMII»",
		"-----BEGIN CERTIFICATE-----\nMIIE",
	},
	Listing: {
		"   URL: https://mcp.example.com/«" + token + "»/sse?profile=«abcdefgh»&v=2",
		"   URL: http://127.0.0.1:9/hook/«lowercase_token»",
		"   URL: https://mcp.example.com/v1/sse, and https://docs.heylua.ai/cli/triggers-command",
	},
}

func TestText(t *testing.T) {
	for scope, patterns := range cases {
		for _, pattern := range patterns {
			text, want := marked(pattern)
			got := Redactor{}.In(scope).Text(text)
			if got != want {
				t.Errorf("scope %d: %q\n got %q\nwant %q", scope, text, got, want)
			}
			if again := (Redactor{}).In(scope).Text(got); again != got {
				t.Errorf("scope %d: a second pass made %q of %q", scope, again, got)
			}
		}
	}
}

func TestKnownValues(t *testing.T) {
	r := Redactor{}.With("plain-canary", "canary-overlap", typedKey, "test", "your-api-key-here", vendorKey,
		"-----BEGIN PRIVATE "+"KEY-----\n"+token+"\n-----END PRIVATE KEY-----",
		"correct-horse-battery-staple", "pa/th/9f8e")
	for _, pattern := range []string{
		"«plain-canary»",
		"a«plain-canaryplain-canary»b «plain-canary-overlap»",
		"the secret half alone: «" + keyTail + "»",
		"«plain-\x1b[31mcan\x1b[mary»",
		"a test of your-api-key-here",
		"«" + typedKey[:30] + "» «" + keyTail[9:21] + "» «" + keyTail[20:] + "», but not " + keyTail[:11],
		"«" + vendorKey[:24] + "», but not key.startsWith('sk-ant-api03-')",
		"-----BEGIN PRIVATE " + "KEY----- is in the guide, and «" + token + "» in the key",
		"«correct-horse-battery» x, but not a correct-horse-shoe",
		`«pa\/th\/9f8e» «pa%2Fth%2F9f8e»`,
		"\xff\x00«plain-canary»İ",
	} {
		if text, want := marked(pattern); r.Text(text) != want {
			t.Errorf("%q: got %q, want %q", text, r.Text(text), want)
		}
	}
}

func TestAKnownValueIsFoundInBase64(t *testing.T) {
	for _, user := range []string{"", "a", "ab", "abc"} {
		got := Redactor{}.With(token).Text(base64.StdEncoding.EncodeToString([]byte(user + token + ":")))
		if before, after, found := strings.Cut(got, Mark); !found || len(before) > 4 || len(after) > 4 {
			t.Errorf("after %q: got %q", user, got)
		}
	}
}

func TestAPasswordIsFoundAsProgramsEscapeIt(t *testing.T) {
	r := Redactor{}.With(`p@s"w0'r$X!k9`)
	for _, pattern := range []string{
		`{"password":"«p@s\"w0'r$X!k9»"}`,
		`declare -x DB="«p@s\"w0'r\$X!k9»"`,
		`«p@s\"w0\'r\$X\!k9»`,
		`+ DB='«p@s"w0'\''r$X!k9»'`,
		`postgres://app:«p%40s%22w0'r%24X!k9»@db`,
	} {
		if text, want := marked(pattern); r.Text(text) != want {
			t.Errorf("got %q, want %q", r.Text(text), want)
		}
	}
}

func TestAKnownValueIsFoundInADumpOfBytes(t *testing.T) {
	r := Redactor{}.With(secret.Value(keyTail[:18]))
	for program, pattern := range map[string]string{
		"xxd": "00000000: 4b3d« 5a6b 332d 5170 395f 7658 326d 4c72»  K=«Zk3-Qp9_vX2mLr»\n" +
			"00000010:« 3854 6e42» 0d0a                           «8TnB»..\n",
		"hexdump -C": "00000000  4b 3d« 5a 6b 33 2d 51 70  39 5f 76 58 32 6d 4c 72»  |K=«Zk3-Qp9_vX2mLr»|\n" +
			"00000010«  38 54 6e 42» 0d 0a                                 |«8TnB»..|\n00000016\n",
		"od -c": "0000000   K   =«   Z   k   3   -   Q   p   9   _   v   X   2   m   L   r»\n" +
			"0000020«   8   T   n   B»  \\r  \\n\n0000026\n",
	} {
		if text, want := marked(pattern); r.Text(text) != want {
			t.Errorf("%s:\n got %q\nwant %q", program, r.Text(text), want)
		}
	}
}

func TestSourceCodeIsLeftAlone(t *testing.T) {
	cases, err := os.ReadFile("testdata/unchanged.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(cases) {
		var c struct{ ID, Stdout string }
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if got := (Redactor{}).Text(c.Stdout); got != c.Stdout || got == "" {
			t.Errorf("%s: got %q", c.ID, got)
		}
	}
}

// What spares names and fixtures must not spare a key that spells a word by chance.
func TestRandomSecretsAreNotTakenForWords(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	const base62 = lower + upper + digits
	for _, alphabet := range []string{digits + "abcdef", lower + digits, base62 + "-_", base62 + "+/"} {
		for range 1000 {
			key := make([]byte, 32)
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			text, want := marked("signingSecret = «" + string(key) + "»;")
			if got := (Redactor{}).Text(text); got != want {
				t.Errorf("got %q", got)
			}
			if part := string(key[7:23]); (Redactor{}).With(secret.Value(key)).Text(part) != Mark {
				t.Errorf("%s, a part of %s, was not redacted", part, key)
			}
		}
	}
}

func TestClassesOfBytes(t *testing.T) {
	for i := range 256 {
		b := byte(i)
		in := func(others string) bool { return isLetter(b) || isDigit(b) || strings.IndexByte(others, b) >= 0 }
		if isWord(b) != in("_-") || isToken(b) != in("_-+/=.~") || isAddress(b) != in("_-+/=.~:?&%@") {
			t.Errorf("%q is in the wrong class", b)
		}
	}
}

func TestWithLeavesItsReceiverAlone(t *testing.T) {
	base := Redactor{}.With("first-secret", "second-secret", "third-secret")
	left, _ := base.With("left-secret"), base.With("right-secret")
	if got, want := left.Text("left-secret right-secret"), Mark+" right-secret"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNewKnowsTheProjectsKey(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte("LUA_API_KEY=from-the-file\nCITY=Amsterdam\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	text, want := marked("«from-the-file» «from-the-shell» Amsterdam")
	for _, in := range []string{dir, filepath.Join(dir, "src", "tools")} {
		if got := New([]string{"LUA_API_KEY=from-the-shell"}, in).Text(text); got != want {
			t.Errorf("in %s: got %q, want %q", in, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	r := Redactor{}.With(`quo"ted/secret`)
	for _, pattern := range []string{
		`{"stdout":"a\n«quo\"ted\/secret»\n", "big":12345678901234567890,  "kept":"\u00e9"}`,
		`[{"«quo\u0022ted/secret»":null},"ends in a backslash\\","«` + typedKey + `»"]`,
		`{"signingSecret" : "«` + token + `»","id":"` + token + `"}`,
		`["signingSecret","` + token + `"]`,
		`{"message":"{\"signing_secret\":\"«` + token + `»\"}"}`,
		`{"unclosed":"text\`,
		``,
	} {
		document, want := marked(pattern)
		got, changed := r.JSON([]byte(document))
		if string(got) != want || changed != (want != document) {
			t.Errorf("%s\n got %s, %t\nwant %s", document, got, changed, want)
		}
	}
}

func TestNoKnownValueSurvives(t *testing.T) {
	fragments := []string{"://", "/trigger/", "api_", "whsec_", "secret", "signing ", ":", "=", "\"", "\\", "(", ")",
		"?", "@", "&", "/", "\n", "\x1b[1m", `\/`, "%2F", "sk-", " ", "é", token}
	noise := rapid.Map(rapid.SliceOf(rapid.SampledFrom(fragments)), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`k[0-9"\\/<é]{8,20}`).Draw(t, "secret")
		text := noise.Draw(t, "before") + key + noise.Draw(t, "after")
		r := Redactor{}.With(secret.Value(key)).In(Scope(rapid.IntRange(0, int(Listing)).Draw(t, "scope")))
		clean := r.Text(text)
		if strings.Contains(clean, key) {
			t.Fatalf("%q survived in %q", key, clean)
		}
		document, _ := json.Marshal([]string{text})
		document, _ = r.JSON(document)
		var got []string
		if err := json.Unmarshal(document, &got); err != nil || !cmp.Equal(got, []string{clean}) {
			t.Fatalf("JSON gave %s, and Text gave %q", document, clean)
		}
	})
}

func FuzzText(f *testing.F) {
	for scope, patterns := range cases {
		for _, pattern := range patterns {
			text, _ := marked(pattern)
			f.Add(text, uint8(scope))
		}
	}
	f.Fuzz(func(t *testing.T, text string, scope uint8) {
		rest := text
		for kept := range strings.SplitSeq(Redactor{}.In(Scope(scope)%(Listing+1)).Text(text), Mark) {
			var found bool
			if _, rest, found = strings.Cut(rest, kept); !found {
				t.Fatalf("%q is not from %q", kept, text)
			}
		}
	})
}
