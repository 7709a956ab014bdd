package judge

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/redact"
	"lua-agent-builder/lib/secret"
	"lua-agent-builder/lib/secret/dotenv"
	"lua-agent-builder/lib/text"
)

// holdRules answer each request of a local run that would change something on the
// platform. The routes that pass are the SDK's only POSTs that change nothing (lua-cli
// 3.37.0), so a route of a later release is held. Agents.invoke is held, because the
// other agent runs its tools on live data.
func holdRules(env host.Env, dir string) []preload.Rule {
	platform := strings.Join(platformOrigins(env, dir), "|")
	return []preload.Rule{
		preload.Reads(),
		preload.Renewal(platform),
		{Match: `^POST [^?]*/developer/ai/[^/?]+/generate$`},
		{Match: `^POST [^?]*/developer/agents/[^/?]+/directory/resolve$`},
		{
			Match:  `^POST [^?]*/developer/unifiedto/connections/[^/?]+/passthrough/[^/?]+$`,
			Fields: map[string]string{"method": http.MethodGet},
		},
		{
			Match: `^\S+ (` + platform + `)/`,
			// The SDK retries a network error or a 5xx, and reads a 401 or a 403 as a bad sign-in.
			Status: http.StatusConflict, Type: "application/json",
			Body: `{"success":false,"message":"held by lua-agent-builder, and not sent"}`,
		},
	}
}

// platformOrigins returns a pattern for each place where lua-cli may find the platform.
func platformOrigins(env host.Env, dir string) []string {
	origins := []string{`https?://([^/]+\.)?heylua\.ai\.?(:\d+)?`}
	file, _ := secret.ReadFile(dotenv.Path(dir, env)) // lua-cli too goes on without it
	assigned := dotenv.Parse(file)
	for _, name := range [...]string{"LUA_API_URL", "LUA_AUTH_URL", "LUA_WEBHOOK_URL"} {
		for _, address := range [...]string{env.Get(name), assigned[name]} {
			if origin := preload.Origin(address); origin != "" {
				origins = append(origins, origin)
			}
		}
	}
	return origins
}

// shown returns the first few requests, fit for a message and a note.
func shown(held []preload.Request, env host.Env, dir string) (requests []preload.Request) {
	const most, longest = 10, 160
	redactor := redact.New(env, dir).In(redact.Logs)
	for _, r := range held {
		if address, err := url.Parse(r.URL); err == nil {
			r.URL = cmp.Or(address.Path, r.URL)
		}
		r.URL = text.Brief(redactor.Text(r.URL), longest)
		if !slices.Contains(requests, r) && len(requests) < most {
			requests = append(requests, r)
		}
	}
	return requests
}

func heldRefusal(held []preload.Request, env host.Env) error {
	return refusal(backstop.Held, "this local run would change live data or message real users, so it was held "+
		"and has no result. That is neither a pass nor a fault of the code. Not sent: %s.", preload.List(held)).
		Try("Running it for real needs a person's yes. " + howToAsk(env))
}
