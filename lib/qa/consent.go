package qa

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
)

// The sentence of consent proves nothing by itself, since a model can type it.
// What counts is that the gate raises the client's dialog for the flag that
// carries it. A run spans many commands, so that one yes is exchanged for a token.

// A Consent is something that needs consent: the flag that carries it, and its sentence.
type Consent struct{ Flag, Sentence string }

// The kinds of consent.
var (
	ProductionConsent = Consent{"production-consent-text", "I consent to running this against production"}
	MemoryConsent     = Consent{"memory-consent-text", "I consent to turning off agent memory for this test run"}
)

// TokenFlag carries the token on each command that acts on production.
const TokenFlag = "production-consent"

// tokenGrace is how long a token outlives the time that its tier allows.
const tokenGrace = time.Hour

// Option returns the flag with its sentence, as it is typed.
func (k Consent) Option() string { return fmt.Sprintf("--%s '%s'", k.Flag, k.Sentence) }

// check accepts only the exact sentence, and nothing when no person is there.
func (k Consent) check(text string, headless bool) error {
	hint := "Ask the user. If they agree, pass " + k.Option() + "."
	switch {
	case headless:
		return headlessRefusal()
	case text == "":
		return fault.New(store.ConsentNeeded,
			"this acts on the agent that real users talk to, and needs a person's consent").Try(hint)
	case text != k.Sentence:
		return fault.New(store.ConsentInvalid, "--%s is not the exact sentence", k.Flag).Try(hint)
	}
	return nil
}

// newToken returns a new token, and the proof of it to keep in the run's state.
// That state names one run and one agent, which binds the token to both.
func newToken(tier store.TierName, now time.Time) (token string, proof *store.Consent) {
	token = rand.Text()
	life := time.Duration(tier.Rules().Minutes)*time.Minute + tokenGrace
	return token, &store.Consent{SHA256: digest(token), Expires: now.Add(life)}
}

// verifyToken checks a token against a run's proof.
func verifyToken(proof *store.Consent, token string, now time.Time, headless bool) error {
	const renew = "To consent again, repeat `qa gate environment` and `qa gate plan`; the results so far are kept."
	switch {
	case headless:
		return headlessRefusal()
	case proof == nil || token == "":
		return fault.New(store.ConsentNeeded, "this run acts on production, and the command has no consent token").
			Try("Pass the token from the environment gate as --" + TokenFlag + ". " + renew)
	case digest(token) != proof.SHA256:
		return fault.New(store.ConsentInvalid, "--%s is not the token of this run", TokenFlag).Try(renew)
	case !now.Before(proof.Expires):
		return fault.New(store.ConsentExpired, "the consent to production ended at %s",
			proof.Expires.UTC().Format(time.RFC3339)).Try(renew)
	}
	return nil
}

func headlessRefusal() error {
	return fault.New(store.ConsentNeeded, "LUA_PLUGIN_HEADLESS is set, so no person is there to consent").
		Try("Test in the sandbox with memory as it is, or run this from an attended session.")
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
