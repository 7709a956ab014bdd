package probe

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/redact"
)

// In the cases, KEY stands for a vendor's key, PEM for a private key's first line, and GONE for the mark.
var spelt = strings.NewReplacer("KEY", "sk_live_"+"4eC39HqLyjWDarjt", "PEM", "-----BEGIN RSA PRIVATE "+"KEY-----", "GONE", redact.Mark)

func TestAnEscapeHidesNoSecretInADocument(t *testing.T) {
	agent := Agent{redactor: newRedactor([]string{`DB_PASSWORD=tr0ub"4dor\&3xyz`}, t.TempDir())}
	for document, want := range map[string]string{
		`{"a":"keys:\nKEY\tKEY"}`:       `{"a":"keys:\nGONE\tGONE"}`,
		`["\u0020KEY",1]`:               `[" GONE",1]`,
		`{"body":"{\"a\":\"\\nKEY\"}"}`: `{"body":"{\"a\":\"\\nGONE\"}"}`,
		`{"a":"PEM\nMIIEow","b":2}`:     `{"a":"GONE","b":2}`,
		`"is tr0ub\"4dor\\&3xyz"`:       `"is GONE"`,
		`{"a":"\ntaKEY"}`:               `{"a":"\ntaKEY"}`,
		``:                              ``,
	} {
		document, want = spelt.Replace(document), spelt.Replace(want)
		if got := string(agent.redactJSON([]byte(document))); got != want {
			t.Errorf("%s became %s, want %s", document, got, want)
		}
		if got := agent.redactResult(store.Result{Output: document}, 0).Output; got != want {
			t.Errorf("the output %s became %s, want %s", document, got, want)
		}
	}
}

func TestAnEscapeHidesNoKeyInAText(t *testing.T) {
	agent := Agent{redactor: newRedactor(nil, t.TempDir())}
	for text, want := range map[string]string{
		`logged {"a":"x\nKEY"}`:        `logged {"a":"x\nGONE"}`,
		`next=%2Fpay%3Fk%3DKEY`:        `next=%2Fpay%3Fk%3DGONE`,
		`cut off: "PEM\nMIIEow" at 80`: `cut off: "GONE" at 80`,
		`taKEY`:                        `taKEY`,
	} {
		if got, want := agent.Redact(spelt.Replace(text)), spelt.Replace(want); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
