package fakeplatform

// An MCPServer is a remote tool server of an agent. It has no versions.
type MCPServer struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Transport string `json:"transport"`
	URL       string `json:"url"`
	Active    bool   `json:"active"`
}

func init() {
	const base = " /developer/agents/{agent}/mcp-servers"
	route("GET"+base, func(c *call) (int, any) { return ok(append([]*MCPServer{}, c.agent.MCPServers...)) })
	route("POST"+base, upsertMCPServer)
	route("POST"+base+"/upsert", upsertMCPServer)
	route("PUT"+base+"/{id}/activate", switchMCPServer(true))
	route("PUT"+base+"/{id}/deactivate", switchMCPServer(false))
}

func upsertMCPServer(c *call) (int, any) {
	var sent MCPServer
	c.decode(&sent)
	server := find(c.agent.MCPServers, func(s *MCPServer) bool { return s.Name == sent.Name })
	if server == nil {
		server = &MCPServer{ID: "mcp-" + sent.Name, Name: sent.Name}
		c.agent.MCPServers = append(c.agent.MCPServers, server)
	}
	server.Transport, server.URL = sent.Transport, sent.URL
	return ok(server)
}

func switchMCPServer(active bool) handler {
	return func(c *call) (int, any) {
		server := find(c.agent.MCPServers, func(s *MCPServer) bool { return s.ID == c.PathValue("id") })
		if server == nil {
			return notFound("MCP server")
		}
		if !c.agent.IgnoreReleases {
			server.Active = active
		}
		return ok(server)
	}
}
