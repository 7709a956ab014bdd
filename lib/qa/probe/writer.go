package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/store"
)

// QA's few writes to the platform are here, since package platform can only read.

const (
	// A chat waits for the agent's model. Nothing else does.
	chatLimit  = 5 * time.Minute
	otherLimit = 20 * time.Second
)

// A request has every field that QA can send.
type request struct {
	FeatureName string `json:"featureName,omitempty"`
	Active      *bool  `json:"active,omitempty"`
	TestTraffic bool   `json:"testTraffic,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	ThreadID    string `json:"threadId,omitempty"`
}

func (a Agent) send(ctx context.Context, method, path string, body request, limit time.Duration) ([]byte, error) {
	payload, _ := json.Marshal(body) // strings and booleans always encode
	return a.writer.Send(ctx, method, path, payload, limit)
}

// Features says of each of the agent's switches whether it is on.
func (a Agent) Features(ctx context.Context) (map[string]bool, error) {
	client, err := a.reader.Connect(ctx)
	if err != nil {
		return nil, err
	}
	features, err := client.Features(ctx, a.id)
	on := map[string]bool{}
	for _, feature := range features {
		on[feature.Name] = feature.Active
	}
	return on, err
}

// SetFeature turns a feature on or off, for every user of the agent at once.
func (a Agent) SetFeature(ctx context.Context, name string, active bool) error {
	path := "/admin/agents/" + url.PathEscape(a.id) + "/features"
	_, err := a.send(ctx, http.MethodPut, path, request{FeatureName: name, Active: &active}, otherLimit)
	return err
}

func (a Agent) openSession(ctx context.Context, version int) (store.Session, error) {
	reply, err := a.send(ctx, http.MethodPost, a.sessions(version), request{TestTraffic: true}, otherLimit)
	id := firstText(reply, "sessionId", "id", "session.id")
	if err == nil && id == "" {
		err = errors.New("the platform opened a test session without naming it")
	}
	return store.Session{ID: id, AgentVersion: version}, err
}

// sessionChat sends one message in a test session, and returns the reply unredacted. It gives the turn
// the tools that the reply names.
func (a Agent) sessionChat(ctx context.Context, t Thread, message string, turn *store.Turn) (string, error) {
	body := request{Prompt: message, ThreadID: t.ID}
	reply, err := a.send(ctx, http.MethodPost, a.session(*t.Session)+"/chat", body, chatLimit)
	used := gjson.GetBytes(reply, "toolsUsed")
	turn.CallsListed = used.IsArray()
	for _, tool := range used.Array() {
		name := cmp.Or(tool.Str, firstText([]byte(tool.Raw), "toolName", "name"))
		turn.CallsListed = turn.CallsListed && name != ""
		turn.ToolCalls = append(turn.ToolCalls, store.ToolCall{Tool: a.Redact(name), NoResult: true})
	}
	return firstText(reply, "text", "reply", "response"), err
}

// Close ends a test session.
func (a Agent) Close(ctx context.Context, s store.Session) error {
	_, err := a.send(ctx, http.MethodPost, a.session(s)+"/close", request{}, otherLimit)
	return err
}

func (a Agent) sessions(version int) string {
	return fmt.Sprintf("/developer/agents/%s/versions/%d/sessions", url.PathEscape(a.id), version)
}

func (a Agent) session(s store.Session) string {
	return a.sessions(s.AgentVersion) + "/" + url.PathEscape(s.ID)
}

// firstText returns the first of these fields that is text.
func firstText(reply []byte, paths ...string) string {
	for _, field := range gjson.GetManyBytes(reply, paths...) {
		if field.Str != "" {
			return field.Str
		}
	}
	return ""
}
