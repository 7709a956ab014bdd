package consent

import (
	"strings"
	"testing"
	"time"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
)

func TestOnlyTheExactSentenceConsents(t *testing.T) {
	for _, c := range []struct {
		text     string
		headless bool
		want     fault.Code
	}{
		{Production.Sentence, false, ""},
		{Production.Sentence, true, fault.ConsentNeeded},
		{"", false, fault.ConsentNeeded},
		{"yes", false, fault.ConsentInvalid},
		{Production.Sentence + ".", false, fault.ConsentInvalid},
		{" " + Production.Sentence, false, fault.ConsentInvalid},
		{strings.ToLower(Production.Sentence), false, fault.ConsentInvalid},
		{Memory.Sentence, false, fault.ConsentInvalid},
	} {
		if got := fault.CodeOf(Production.Check(c.text, c.headless)); got != c.want {
			t.Errorf("Check(%q, headless %t) = %q, want %q", c.text, c.headless, got, c.want)
		}
	}
}

func TestATokenHoldsForOneProofUntilItExpires(t *testing.T) {
	now := time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)
	token, proof := Mint(store.Smoke, now)
	other, _ := Mint(store.Smoke, now)
	for name, c := range map[string]struct {
		proof    *store.Consent
		token    string
		after    time.Duration
		headless bool
		want     fault.Code
	}{
		"in time":         {proof, token, 89 * time.Minute, false, ""},
		"late":            {proof, token, 90 * time.Minute, false, fault.ConsentExpired},
		"headless":        {proof, token, 0, true, fault.ConsentNeeded},
		"no token":        {proof, "", 0, false, fault.ConsentNeeded},
		"no proof":        {nil, token, 0, false, fault.ConsentNeeded},
		"another run's":   {proof, other, 0, false, fault.ConsentInvalid},
		"the stored hash": {proof, proof.SHA256, 0, false, fault.ConsentInvalid},
	} {
		if got := fault.CodeOf(Verify(c.proof, c.token, now.Add(c.after), c.headless)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
