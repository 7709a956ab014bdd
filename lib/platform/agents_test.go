package platform

import (
	"fmt"
	"testing"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform/exchange"
)

func TestAgents(t *testing.T) {
	page := func(org, cursor string) string {
		return "/admin/me/authorization/orgs/" + org + "/resources?" + cursor + "kind=agent&limit=100"
	}
	replies := map[string]string{
		"/admin/me/authorization":   `{"orgs":[{"orgId":"o1","name":"One"},{"orgId":"o2"}]}`,
		page("o1", ""):              `{"nextCursor":"a+b","resources":[{"resourceId":"x","name":"X","visibility":"private"}]}`,
		page("o1", "cursor=a%2Bb&"): `{"nextCursor":"c","resources":[]}`,
		page("o1", "cursor=c&"):     `{"nextCursor":null,"resources":[{"resourceId":"x"},{"resourceId":"y"}]}`,
		page("o2", ""):              `{"nextCursor":null,"resources":[{"resourceId":"z"}]}`,
	}
	want := []Agent{{"x", "X", "o1", "One", "private"}, {"y", "", "o1", "One", ""}, {"z", "", "o2", "", ""}}
	client := clientOf(t, byTarget(replies))
	got, err := client.Agents(t.Context())
	check(t, "past an empty page", want, got, err)

	replies[page("o1", "cursor=c&")] = `{"nextCursor":"a+b","resources":[{"resourceId":"y"}]}`
	got, err = client.Agents(t.Context())
	check(t, "with a cursor that comes again", want, got, nil)
	check(t, "its error", "the platform's list of agents does not end. "+checkUpdate, fmt.Sprint(err), nil)
}

func TestIdentity(t *testing.T) {
	got, err := clientOf(t, always(200, `{"authorizationPrincipal":{"subjectType":"apiKey"},"orgs":[{"orgId":"o"}]}`)).Identity(t.Context())
	check(t, "a key", Identity{"apiKey", []Org{{ID: "o"}}}, got, err)
	_, err = clientOf(t, always(200, `{"status":"ok"}`)).Identity(t.Context())
	check(t, "another service's answer", exchange.BadReply, fault.CodeOf(err), nil)
}

func TestSettingsPassAnAllowlist(t *testing.T) {
	for body, want := range map[string]Settings{
		`{"name":"Shop","model":"m","persona":"Be kind.","env":{"A":"1"}}`: {"Shop", "m", "Be kind."},
		`{"name":null,"model":{"key":"k"},"persona":{"base": "Hi"}}`:       {Persona: `{"base":"Hi"}`},
	} {
		got, err := clientOf(t, always(200, body)).Settings(t.Context(), agent)
		check(t, body, want, got, err)
	}
}
