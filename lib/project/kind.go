package project

// A Kind is a sort of primitive, by the word that `lua push` takes for it.
type Kind string

// The kinds that lua.skill.yaml lists.
const (
	Skill         Kind = "skill"
	Webhook       Kind = "webhook"
	Trigger       Kind = "trigger"
	Job           Kind = "job"
	Preprocessor  Kind = "preprocessor"
	Postprocessor Kind = "postprocessor"
	Workflow      Kind = "workflow"
	Voice         Kind = "voice"
	Device        Kind = "device"
	DeviceTrigger Kind = "device-trigger"
	MCP           Kind = "mcp"
	WebApp        Kind = "webapp"   // since lua-cli 3.42
	Decision      Kind = "decision" // since 3.48
	Browser       Kind = "browser"  // since 3.49
)

// The kinds that only the compiled manifest lists.
const (
	Agent Kind = "agent"
	Tool  Kind = "tool"
)

// sections names each kind's list in lua.skill.yaml, and the id field of its entries.
var sections = [...]struct {
	kind     Kind
	list, id string
}{
	{Skill, "skills", "skillId"},
	{Webhook, "webhooks", "webhookId"},
	{Trigger, "triggers", "triggerId"},
	{Job, "jobs", "jobId"},
	{Preprocessor, "preprocessors", "preprocessorId"},
	{Postprocessor, "postprocessors", "postprocessorId"},
	{Workflow, "workflows", "workflowId"},
	{Voice, "voices", "voiceId"},
	{Device, "devices", "deviceId"},
	{DeviceTrigger, "deviceTriggers", "deviceTriggerId"},
	{MCP, "mcpServers", "mcpServerId"},
}
