package secret

import "testing"

func TestNames(t *testing.T) {
	for want, names := range map[Label][]string{
		LuaLabel:    {"LUA_API_KEY", "SLACK_SIGNING_SECRET", "signingSecret", "Signing secret"},
		StrongLabel: {"PGPASSWORD", "SMTP_PASS", "client-secret", "apiKey", "AWS_SECRET_ACCESS_KEY"},
		WeakLabel:   {"SORT_KEY", "STRIPE_KEY_LIVE", "SECRET_KEY_BASE", "GOOGLE_CREDENTIALS", "sig"},
		NoLabel:     {"", "PWD", "TOKEN_ADDRESS", "MAX_TOKENS", "STRIPE_PUBLISHABLE_KEY", "LUA_AUTH_URL"},
	} {
		for _, name := range names {
			if got := labelOfVariable(name); got != want || IsName(name) != (want != NoLabel) {
				t.Errorf("%q has label %d, want %d", name, got, want)
			}
		}
	}
}
