package lua

import (
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/toolcall"
)

// The rules.
var (
	DeployBare = policy.Rule{
		Code: "DEPLOY_DENIED_BARE", Decision: toolcall.Deny, Sentence: "`%s` %s. That needs a person's yes.",
		When: "a production verb, without the prefix",
		Hit:  "lua deploy all", Miss: "lua deploy --help",
	}
	DeployAuto = policy.Rule{
		Code: "DEPLOY_DENIED_AUTO", Decision: toolcall.Deny,
		When: "`--auto-deploy`, with or without the prefix",
		Hit:  "lua push skill --auto-deploy", Miss: `lua chat -e production -m "--auto-deploy?"`,
	}
	AuthInput = policy.Rule{
		Code: "AUTH_INPUT_DENIED", Decision: toolcall.Deny,
		When: "`auth configure`, `auth key` or `auth logout`",
		Hit:  "heylua auth key", Miss: "lua auth --help",
	}
	DeviceSecret = policy.Rule{
		Code: "DEVICE_SECRET_DENIED", Decision: toolcall.Deny,
		When: "a device credential that does not go to a git-ignored `.env.device*`",
		Hit:  "lua devices credential --device-name door", Miss: "lua devices list --ci",
	}
	SandboxChat = policy.Rule{
		Code: "SANDBOX_CHAT_DENIED", Decision: toolcall.Deny,
		When: "a direct sandbox chat, which uploads the environment and `.env`",
		Hit:  "lua chat -m hi", Miss: "lua chat -e production -m hi",
	}
	DeployConfirm = policy.Rule{
		Code: "DEPLOY_CONFIRM", Decision: toolcall.Ask,
		When: "a production verb, with the prefix on the top-level command that reaches it; or the prefix, and no verb",
		Hit:  "LUA_DEPLOY_CONFIRMED=1 lua deploy all", Miss: "LUA_DEPLOY_CONFIRMED=1; lua deploy all",
	}
	ChangeConfirm = policy.Rule{
		Code: "CHANGE_CONFIRM", Decision: toolcall.Ask,
		When: "any other verb that changes live state, destroys or controls a run",
		Hit:  "lua push all --force", Miss: "lua push skill --name refunds --force",
	}
	LocalRunConfirm = policy.Rule{
		Code: "LOCAL_RUN_CONFIRM", Decision: toolcall.Ask,
		When: "a local run or the helper's QA tests, with the prefix",
		Hit:  "LUA_DEPLOY_CONFIRMED=1 lua test skill --name refund", Miss: "lua test skill --name refund",
	}
	DeviceConfirm = policy.Rule{
		Code: "DEVICE_SECRET_CONFIRM", Decision: toolcall.Ask,
		When: "a device credential that goes to a git-ignored `.env.device*`",
		Hit:  "lua devices credential --device-name door --out .env.device",
		Miss: "lua devices credential --device-name door --out key.txt",
	}
	MenuConfirm = policy.Rule{
		Code: "MENU_CONFIRM", Decision: toolcall.Ask,
		When: "a menu whose answers come from standard input",
		Hit:  "yes | lua skills production", Miss: "lua skills production",
	}
	RequestConfirm = policy.Rule{
		Code: "PLATFORM_REQUEST_CONFIRM", Decision: toolcall.Ask,
		When: "a request that writes to the platform's API without lua-cli",
		Hit:  `curl -X DELETE "$LUA_API_URL/developer/skills/a1/s1"`, Miss: `curl "$LUA_API_URL/developer/skills/a1"`,
	}
	VerbUnknown = policy.Rule{
		Code: "VERB_UNKNOWN", Decision: toolcall.Ask,
		When: "a verb that the effect table lacks",
		Hit:  "heylua release now", Miss: "lua release.lua now",
	}
	WebAppAllowed = policy.Rule{
		Code: "WEB_APP_ALLOWED", Decision: toolcall.Allow,
		When: "one of the five web-app commands, and nothing else",
		Hit:  "lua apps new shop", Miss: "lua apps new shop --force",
	}
)

// Rules lists them.
func Rules() []policy.Rule {
	return []policy.Rule{
		DeployBare, DeployAuto, AuthInput, DeviceSecret, SandboxChat,
		DeployConfirm, ChangeConfirm, LocalRunConfirm, DeviceConfirm, MenuConfirm, RequestConfirm, VerbUnknown,
		WebAppAllowed,
	}
}
