agent:
  agentId: baseAgent_agent_17_shop
  orgId: 0b7c-41d2
skills:
  - name: greet
    skillId: sk-1
    version: 1.0.10
  - name: orders
    skillId: ''
    version: 1.0.0
webhooks: []
jobs:
  - jobId: job-1
    name: nightly
    schedule:
      type: cron
    version: 2.1.0
mcpServers:
  - mcpServerId: mcp-1
    name: docs
backup:
  activeVersion: 4
  lastPushedAt: '2026-01-02T03:04:05.000Z'
deviceTriggers:
  - deviceTriggerId: dt-1
    name: door
    version: 1.0.1
