agent:
  agentId: baseAgent_sample
  orgId: org_sample
skills:
  - name: greeter
    version: 1.0.0
    skillId: skills-greeter
