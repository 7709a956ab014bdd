package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
)

func (m Machine) signIn(ctx context.Context) Check {
	client, err := platform.New(m.Environ, m.Dir).Connect(ctx)
	if err != nil {
		return refusal(err)
	}
	if client.IgnoredURL != "" {
		return failed(fmt.Sprintf("the project's .env names the host %q, and lua-cli would send it %s",
			client.IgnoredURL, client.Source),
			"Remove LUA_API_URL and LUA_AUTH_URL from .env. If you trust that host, export them in your shell instead.")
	}
	identity, err := client.Identity(ctx)
	if fault.CodeOf(err) == exchange.Forbidden {
		// A scoped key may be good for the agent and still not list organisations.
		return passed(fmt.Sprintf("the platform accepts %s, which has a limited scope", client.Source))
	}
	if err != nil {
		return refusal(err)
	}
	const most = 5
	var names []string
	for _, org := range identity.Orgs[:min(len(identity.Orgs), most)] {
		names = append(names, strconv.Quote(cmp.Or(org.Name, org.ID)))
	}
	if more := len(identity.Orgs) - most; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	organisations := cmp.Or(strings.Join(names, ", "), "none")
	return passed(fmt.Sprintf("the platform accepts %s; organisations: %s", client.Source, organisations))
}

func refusal(err error) Check {
	failure := fault.Of(err)
	return failed(failure.Message, cmp.Or(failure.Hint, "Run the check again."))
}

func (m Machine) project(ctx context.Context) Check {
	switch p, err := project.Find(m.Dir); {
	case errors.Is(err, project.ErrNotFound):
		if choices := project.Choices(m.Dir); choices != "" {
			return passed(choices)
		}
		return warned(fmt.Sprintf("no %s in or above %s", project.ConfigFile, m.Dir),
			"Change to the agent's project, or create one with `lua init`.")
	case err != nil:
		return failed(err.Error(), "Repair the file, or restore it from version control.")
	case p.AgentID == "":
		return failed(project.ConfigFile+" names no agent", "Link the project to one with `lua init`.")
	default:
		return m.linkedProject(ctx, p)
	}
}
