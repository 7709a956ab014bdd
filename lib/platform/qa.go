package platform

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"time"
)

// A Feature is one of an agent's switches, such as its memory across chats.
type Feature struct {
	Name   string `json:"name"`
	Active bool   `json:"active"`
}

// Features lists an agent's features.
func (c *Client) Features(ctx context.Context, agentID string) ([]Feature, error) {
	data, err := get[json.RawMessage](ctx, c, route{"/admin/agents/*/features", []string{agentID}, nil, "agents:read"})
	if err != nil {
		return nil, err
	}
	return listIn[Feature](data, "features")
}

// ClockAhead returns how far the platform's clock is ahead of ours, once it has answered.
func (c *Client) ClockAhead() time.Duration { return c.reader.ClockAhead() }

// A Message is one entry of a chat's history.
type Message struct {
	// Role is user or assistant.
	Role   string `json:"role"`
	Author struct {
		UserID string `json:"userId"`
	} `json:"author"`
	Content []MessagePart `json:"content"`
}

// A MessagePart is a piece of text, or a call of a tool.
type MessagePart struct {
	Text     string          `json:"text"`
	ToolName string          `json:"toolName"`
	Input    json.RawMessage `json:"input"`
	Output   json.RawMessage `json:"output"`
}

// History reads the signed-in user's messages in a thread, oldest first. lua-cli
// sends no thread on this route, so the caller must not count on the filter.
func (c *Client) History(ctx context.Context, agentID, thread string) ([]Message, error) {
	data, err := get[json.RawMessage](ctx, c, route{"/chat/history/*", []string{agentID},
		url.Values{"threadId": {thread}}, "agents:read"})
	if err != nil {
		return nil, err
	}
	return listIn[Message](data, "messages")
}

// A SessionEffect is something that the agent set off in a test session.
type SessionEffect struct{ Kind, Detail string }

// SessionEffects lists the effects of a test session. lua-cli 3.37.0 has no test
// sessions, so their fields are not known, and each is kept whole as its Detail.
func (c *Client) SessionEffects(
	ctx context.Context, agentID string, version int, sessionID string,
) ([]SessionEffect, error) {
	ids := []string{agentID, strconv.Itoa(version), sessionID}
	data, err := get[json.RawMessage](ctx, c, route{"/developer/agents/*/versions/*/sessions/*/effects", ids, nil,
		"agents:read"})
	if err != nil {
		return nil, err
	}
	rows, err := listIn[scalar](data, "effects")
	effects := make([]SessionEffect, len(rows))
	for i, row := range rows {
		var named struct{ Kind, Type scalar }
		_ = json.Unmarshal([]byte(row), &named) // one without a name is still an effect
		effects[i] = SessionEffect{string(cmp.Or(named.Kind, named.Type, "effect")), string(row)}
	}
	return effects, err
}
