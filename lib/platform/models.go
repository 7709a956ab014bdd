package platform

import (
	"context"
	"encoding/json"
	"net/url"
)

// Models lists the codes of the models that an agent's organisation may use.
func (c *Client) Models(ctx context.Context, agentID string) ([]string, error) {
	query := url.Values{}
	if agentID != "" {
		query.Set("agentId", agentID)
	}
	data, err := get[json.RawMessage](ctx, c, route{"/agents/self-serve/models", nil, query, "agents:read"})
	if err != nil {
		return nil, err
	}
	models, err := listIn[struct{ Code string }](data, "models")
	codes := make([]string, len(models))
	for i, model := range models {
		codes[i] = model.Code
	}
	return codes, err
}
