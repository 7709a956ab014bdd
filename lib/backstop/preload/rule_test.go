package preload_test

import (
	"regexp"
	"testing"

	"lua-agent-builder/lib/backstop/preload"
)

// The requests are those of lua-cli 3.37.0.
func TestRenewalPassesEachStepOfASignInAndNothingElse(t *testing.T) {
	renewal := regexp.MustCompile(preload.Renewal(preload.Origin("https://auth.heylua.ai")).Match)
	for request, want := range map[string]bool{
		"POST https://securetoken.googleapis.com/v1/token?key=k":                              true,
		"POST https://auth.heylua.ai/auth/sessions/register":                                  true,
		"POST https://identitytoolkit.googleapis.com/v1/accounts:signInWithCustomToken?key=k": true,
		"POST https://identitytoolkit.googleapis.com/v1/accounts:delete?key=k":                false,
		"POST https://example.com/v1/token?key=k":                                             false,
	} {
		if got := renewal.MatchString(request); got != want {
			t.Errorf("%s passes: %v, want %v", request, got, want)
		}
	}
}
