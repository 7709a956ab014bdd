package qa

import (
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
)

func TestOnlyTheExactSentenceConsents(t *testing.T) {
	for _, c := range []struct {
		text     string
		headless bool
		want     fault.Code
	}{
		{ProductionConsent.Sentence, false, ""},
		{ProductionConsent.Sentence, true, store.ConsentNeeded},
		{"", false, store.ConsentNeeded},
		{"yes", false, store.ConsentInvalid},
		{ProductionConsent.Sentence + ".", false, store.ConsentInvalid},
		{" " + ProductionConsent.Sentence, false, store.ConsentInvalid},
		{strings.ToLower(ProductionConsent.Sentence), false, store.ConsentInvalid},
		{MemoryConsent.Sentence, false, store.ConsentInvalid},
	} {
		if got := fault.CodeOf(ProductionConsent.check(c.text, c.headless)); got != c.want {
			t.Errorf("check(%q, headless %t) = %q, want %q", c.text, c.headless, got, c.want)
		}
	}
}

func TestATokenHoldsForOneProofUntilItExpires(t *testing.T) {
	now := time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)
	token, proof := newToken(store.Smoke, now)
	other, _ := newToken(store.Smoke, now)
	for name, c := range map[string]struct {
		proof    *store.Consent
		token    string
		after    time.Duration
		headless bool
		want     fault.Code
	}{
		"in time":         {proof, token, 89 * time.Minute, false, ""},
		"late":            {proof, token, 90 * time.Minute, false, store.ConsentExpired},
		"headless":        {proof, token, 0, true, store.ConsentNeeded},
		"no token":        {proof, "", 0, false, store.ConsentNeeded},
		"no proof":        {nil, token, 0, false, store.ConsentNeeded},
		"another run's":   {proof, other, 0, false, store.ConsentInvalid},
		"the stored hash": {proof, proof.SHA256, 0, false, store.ConsentInvalid},
	} {
		if got := fault.CodeOf(verifyToken(c.proof, c.token, now.Add(c.after), c.headless)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
