// Package consent decides whether a person has agreed to QA touching production.
//
// The sentence proves nothing by itself, since a model can type it. What counts
// is that the gate raises the client's dialog for the flag that carries it. A
// run spans many commands, so that one yes is exchanged for a token.
package consent

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
)

// A Kind is something that needs consent: the flag that carries it, and its sentence.
type Kind struct{ Flag, Sentence string }

// The kinds of consent.
var (
	Production = Kind{"production-consent-text", "I consent to running this against production"}
	Memory     = Kind{"memory-consent-text", "I consent to turning off agent memory for this test run"}
)

// TokenFlag carries the token on each command that acts on production.
const TokenFlag = "production-consent"

// grace is how long a token outlives the time that its tier allows.
const grace = time.Hour

// Check accepts only the exact sentence, and nothing when no person is there.
func (k Kind) Check(text string, headless bool) error {
	hint := fmt.Sprintf("Ask the user. If they agree, pass --%s '%s'.", k.Flag, k.Sentence)
	switch {
	case headless:
		return nobodyThere()
	case text == "":
		return fault.New(fault.ConsentNeeded, "this acts on the agent that real users talk to, and needs a person's consent").Try(hint)
	case text != k.Sentence:
		return fault.New(fault.ConsentInvalid, "--%s is not the exact sentence", k.Flag).Try(hint)
	}
	return nil
}

// Mint returns a new token, and the proof of it to keep in the run's state.
// That state names one run and one agent, which binds the token to both.
func Mint(tier store.TierName, now time.Time) (token string, proof *store.Consent) {
	token = rand.Text()
	life := time.Duration(tier.Rules().Minutes)*time.Minute + grace
	return token, &store.Consent{SHA256: digest(token), Expires: now.Add(life)}
}

// Verify checks a token against a run's proof.
func Verify(proof *store.Consent, token string, now time.Time, headless bool) error {
	const renew = "To consent again, repeat `qa gate environment` and `qa gate plan`; the results so far are kept."
	switch {
	case headless:
		return nobodyThere()
	case proof == nil || token == "":
		return fault.New(fault.ConsentNeeded, "this run acts on production, and the command has no consent token").
			Try("Pass the token from the environment gate as --" + TokenFlag + ". " + renew)
	case digest(token) != proof.SHA256:
		return fault.New(fault.ConsentInvalid, "--%s is not the token of this run", TokenFlag).Try(renew)
	case !now.Before(proof.Expires):
		return fault.New(fault.ConsentExpired, "the consent to production ended at %s", proof.Expires.UTC().Format(time.RFC3339)).Try(renew)
	}
	return nil
}

func nobodyThere() error {
	return fault.New(fault.ConsentNeeded, "LUA_PLUGIN_HEADLESS is set, so no person is there to consent").
		Try("Test in the sandbox with memory as it is, or run this from an attended session.")
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
