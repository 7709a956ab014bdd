package fakeplatform

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// TokenURL refreshes a session, for a client that has the platform as its
// HTTP_PROXY. Unlike the platform's own URL, it is known at link time.
const TokenURL = "http://" + tokenHost + tokenPath

const (
	tokenHost         = "token.invalid"
	tokenPath         = "/v1/token"
	firstRefreshToken = "AMf-vBx-sample-refresh-token-0"
	agentsPerPage     = 2 // small, so that a client must follow the cursor
)

var typedKey = regexp.MustCompile(`^api_[0-9a-f-]{36}\.[\w-]{43}$`)

// AcceptKey makes the platform take another API key beside APIKey.
func (p *Platform) AcceptKey(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tokens = append(p.tokens, key)
}

// RefreshToken returns the one token that renews the session. Each use replaces
// it, so a client that fails to save the new one is signed out.
func (p *Platform) RefreshToken() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refreshToken
}

func init() {
	route("POST "+tokenPath, refreshSession)
	route("GET /admin/me/authorization", authorization)
	route("GET /admin/me/authorization/context", func(*call) (int, any) {
		return ok(object{"email": Email, "fullName": "Sample Developer"})
	})
	route("GET /admin/me/authorization/orgs/"+OrgID+"/resources", listAgents)
}

func refreshSession(c *call) (int, any) {
	p := c.platform
	form, _ := url.ParseQuery(string(c.body)) // a bad form has no token
	if form.Get("grant_type") != "refresh_token" || form.Get("refresh_token") != p.refreshToken {
		return http.StatusBadRequest, object{"error": object{"message": "INVALID_REFRESH_TOKEN"}}
	}
	p.serial++
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":%q,"luaSessionId":"session_sample","jti":"%d"}`, UserID, p.serial)
	idToken := encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims) + "." + encode([]byte("not a signature"))
	p.tokens = append(p.tokens, idToken)
	p.refreshToken = strings.TrimSuffix(firstRefreshToken, "0") + strconv.Itoa(p.serial)
	return ok(object{"id_token": idToken, "refresh_token": p.refreshToken, "expires_in": "3600", "user_id": UserID})
}

func authorization(c *call) (int, any) {
	subject := "user"
	if typedKey.MatchString(strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")) {
		subject = "apiKey"
	}
	return ok(object{
		"version": 1, "generatedAt": c.platform.now(), "capabilityProfiles": object{},
		"authorizationPrincipal": object{"subjectType": subject, "subjectId": UserID},
		"orgs": []object{{
			"orgId": OrgID, "name": "Sample Org", "archived": false, "capabilityProfile": "owner", "displayRoles": []string{},
			"membership": object{"rostered": true, "active": true}, "discoveredVia": "org-grant",
		}},
	})
}

func listAgents(c *call) (int, any) {
	agents := c.platform.agents
	start := min(c.number("cursor", 0), len(agents))
	end := min(start+agentsPerPage, len(agents))
	resources := []object{}
	for _, a := range agents[start:end] {
		resources = append(resources, object{
			"resourceType": "agent", "resourceId": a.ID, "kind": "agent", "orgId": OrgID, "name": a.Name, "visibility": "private",
			"capabilityProfile": "owner", "displayRoles": []string{}, "discoveredVia": "org-cascade", "rostered": true,
		})
	}
	page := object{"version": 1, "generatedAt": c.platform.now(), "orgId": OrgID, "capabilityProfiles": object{}, "resources": resources, "nextCursor": nil}
	if end < len(agents) {
		page["nextCursor"] = strconv.Itoa(end)
	}
	return ok(page)
}

// number reads a positive number from the query.
func (c *call) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(c.URL.Query().Get(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}
