package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/host"
)

const random = "Zk39aQ1xLr8PwN2vTt6YbH4c"

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestOnlyARealLookingValueOfASecretsNameCounts(t *testing.T) {
	for _, tc := range []struct{ name, value, want string }{
		{"STRIPE_SECRET_KEY", "sk_test_" + random, "sk_test_" + random},
		{"SECRET_KEY_BASE", random, random},
		{"AWS_SECRET_ACCESS_KEY", "/" + random + "/+x", "/" + random + "/+x"},
		{"DB_PASSWORD", "Tr0ub4dor&3", "Tr0ub4dor&3"},
		{"DB_PASSWORD", "$9Zk39aQ1x!Lr8", "$9Zk39aQ1x!Lr8"},
		{"VAULT_PASSPHRASE", "correct horse battery staple", "correct horse battery staple"},
		{"DATABASE_URL", "postgres://app:" + random + "@db:5432/shop", random},
		{"DATABASE_URL", "postgres://app:S3cr%40tPw9xQ@db/shop", "S3cr%40tPw9xQ S3cr@tPw9xQ"},
		{"MONGO_URI", "mongodb+srv://app:x/" + random + "@db/shop", "x/" + random},
		{"JDBC_URL", "jdbc:sqlserver://db:1433;user=app;password=" + random, random},
		{"SENTRY_DSN", "https://" + random + "@o1.sentry.test/42", random},
		{"API_URL", "https://shop.test/v1?page=2&api_key=" + random, random},
		{"SLACK_WEBHOOK_URL", "https://hooks.slack.test/services/T01/B02/" + random, random},
		{"STORAGE", "Endpoint=https://shop.test;AccountName=shop;AccountKey=" + random + "==", random + "=="},
		{"GOOGLE_CREDENTIALS", `{"client_email":"bot@shop-4821.iam.test","private_key":"` + random + `"}`, random},
		{"PARTNER_KEYS_SECRET", `{"acme":"` + random + `"}`, random},
		{"SESSION_SALT", random, random},

		{"PROMPT_COMMAND", `history -a; token="$(cat ~/.t0k3n_9x)"`, ""},
		{"DOCS_URL", "https://docs.test/d/" + random, ""},
		{"WEBHOOK_URL", "https://webhook.heylua.ai/agent/" + random, ""},
		{"TOKEN_MODEL", "claude-sonnet-4-5-20250929", ""},
		{"TOKEN_EXPIRY", "2026-12-31T00:00:00Z", ""},
		{"DATABASE_URL", "postgres://postgres:postgres@db:5432/shop", ""},
		{"DB_PASSWORD", "password123", ""},
		{"DB_PASSWORD", "${VAULT_DB_PASSWORD_2}", ""},
		{"JWT_SECRET", "dev-secret-change-me-123", ""},
		{"OPENAI_API_KEY", "your-openai-key-here", ""},
		{"OPENAI_API_KEY", "op://Private/OpenAI2/credential", ""},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/home/me/keys/shop-4f9a81c2d7e3.json", ""},
		{"SSH_PRIVATE_KEY", t.TempDir(), ""},
		{"SORT_KEY", "created_at_descending_v2", ""},
		{"STRIPE_PUBLISHABLE_KEY", "pk_live_" + random, ""},
		{"COMMIT", random, ""},
	} {
		var held []string
		for _, value := range heldBy(tc.name, tc.value) {
			held = append(held, string(value))
		}
		if got := strings.Join(held, " "); got != tc.want {
			t.Errorf("%s=%s holds %q, want %q", tc.name, tc.value, got, tc.want)
		}
	}
}

func TestKnownReadsTheProjectsAroundAFolder(t *testing.T) {
	root := tree(t, map[string]string{
		"agents/shop/lua.skill.yaml": "",
		"agents/shop/.env": "\uFEFFPORT=3000\r\nexport A_TOKEN='a" + random + "' # ours\r\n" +
			"# B_KEY=b" + random + "\r\n",
		"agents/shop/.env.local":            "LUA_API_KEY=plain-word-key\n",
		"agents/shop/.dev.vars":             "I_TOKEN=i" + random + "\n",
		"agents/shop/.env.test":             "LUA_API_KEY=test-api-key\n",
		"agents/shop/.env.example":          "C_TOKEN=c" + random + "\n",
		"agents/shop/.lua/webhook-keys.env": "LUA_WEBHOOK_KEY_FILE=d" + random + "\n",
		"agents/shop/src/tools/a.ts":        "",
		"agents/shop/apps/web/.env":         "G_TOKEN=g" + random + "\n",
		"agents/shop/node_modules/a/.env":   "H_TOKEN=h" + random + "\n",
		"site/.env":                         "E_TOKEN=e" + random + "\n",
	})
	want := []Value{
		"a" + random, "b" + random, "d" + random, "f" + random, "g" + random, "i" + random, "plain-word-key",
	}
	env := host.Env{"F_TOKEN=f" + random}
	for _, dir := range []string{".", "agents/shop", "agents/shop/src/tools"} {
		if diff := cmp.Diff(want, Known(env, filepath.Join(root, dir))); diff != "" {
			t.Errorf("in %s (-want +got):\n%s", dir, diff)
		}
	}
	site := filepath.Join(root, "site")
	if got := Known(env, site); len(got) > 0 {
		t.Errorf("with neither a project nor a sign-in, %d secrets are known", len(got))
	}
	if !slices.Contains(Known(env.With(StartVariable+"="+root), site), "e"+random) {
		t.Error("the folder that the client started in does not count")
	}
}

func TestLuaIsInUseNearAProjectOrWithASignIn(t *testing.T) {
	for file, want := range map[string]bool{
		"lua.skill.yaml": true, "work/lua.skill.yaml": true, "work/a/b/c/lua.skill.yaml": true,
		"home/.lua-cli/credentials": true, "home/.lua-cli/sessions/a.json": true,
		"work/a/b/c/d/lua.skill.yaml": false, "work/node_modules/a/lua.skill.yaml": false,
		"other/lua.skill.yaml": false, "work/main.lua": false, "home/.lua-cli/version-check.json": false,
	} {
		root := tree(t, map[string]string{file: `{"refreshToken":"r"}`, "work/README": ""})
		if got := LuaInUse(host.Env{"HOME=" + root + "/home"}, root+"/work"); got != want {
			t.Errorf("with %s: got %t", file, got)
		}
	}
}
