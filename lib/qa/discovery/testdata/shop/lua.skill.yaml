agent:
  agentId: agent-1
  orgId: org-1
skills: []
