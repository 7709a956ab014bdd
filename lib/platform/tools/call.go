package tools

import (
	"context"
	"errors"
	"strings"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/project"
)

// A call is one run of a tool.
type call struct {
	connector *platform.Connector
	dir       string
	bounds
	// note goes with the outcome, good or bad.
	note string
}

func (c *call) connect(ctx context.Context) (*platform.Client, error) {
	client, err := c.connector.Connect(ctx)
	if err == nil && client.IgnoredURL != "" {
		c.note = "The project's .env names the host " + client.IgnoredURL +
			", which was not used: a host that only .env names gets no stored credential. " +
			"To use it, export LUA_API_URL and LUA_AUTH_URL before starting Claude Code."
	}
	return client, err
}

// connectFor also settles the agent: the one given, or else the project's.
func (c *call) connectFor(ctx context.Context, given string) (client *platform.Client, agentID string, err error) {
	if agentID = strings.TrimSpace(given); agentID == "" {
		p, err := project.FindLinked(c.dir)
		if errors.Is(err, project.ErrNotFound) {
			return nil, "", invalid("agentId is needed, since no %s is in this folder or above it. "+
				"list_agents shows the ids.", project.ConfigFile)
		}
		if err != nil {
			return nil, "", invalid("agentId is needed, since %v. list_agents shows the ids.", err)
		}
		agentID = p.AgentID
	}
	client, err = c.connect(ctx)
	return client, agentID, err
}
