package policy

import "lua-agent-builder/lib/hook"

// A Code names a rule. Codes are stable, and lead every message.
type Code string

// The codes.
const (
	DeployBare       Code = "DEPLOY_DENIED_BARE"
	DeployAuto       Code = "DEPLOY_DENIED_AUTO"
	AuthInput        Code = "AUTH_INPUT_DENIED"
	DeviceSecret     Code = "DEVICE_SECRET_DENIED"
	SecretFile       Code = "SECRET_FILE_DENIED"
	SandboxChat      Code = "SANDBOX_CHAT_DENIED"
	StateWrite       Code = "STATE_WRITE_DENIED"
	QAHelper         Code = "QA_HELPER_DENIED"
	GateFailed       Code = "GATE_FAILED"
	DeployConfirm    Code = "DEPLOY_CONFIRM"
	ChangeConfirm    Code = "CHANGE_CONFIRM"
	DeviceConfirm    Code = "DEVICE_SECRET_CONFIRM"
	HelperConfirm    Code = "HELPER_CONFIRM"
	MenuConfirm      Code = "MENU_CONFIRM"
	VerbUnknown      Code = "VERB_UNKNOWN"
	CommandUndecided Code = "COMMAND_UNDECIDED"
	CommandSuspected Code = "COMMAND_SUSPECTED"
	CommandUnchecked Code = "COMMAND_UNCHECKED"
	WebAppAllowed    Code = "WEB_APP_ALLOWED"
	HelperAllowed    Code = "HELPER_ALLOWED"
)

// A Rule is one row of the policy.
type Rule struct {
	Code     Code
	Decision hook.Decision
	// When completes "the command may reach ...".
	When string
	// Hit is a command that the rule fires on, and Miss a near one that it does
	// not. Tests run both in a project, with HELPER as the helper's real path.
	Hit, Miss string
}

// Rules is the policy, strictest first.
var Rules = [...]Rule{
	{DeployBare, hook.Deny, "a production verb, without the prefix", "lua deploy all", "lua deploy --help"},
	{DeployAuto, hook.Deny, "`--auto-deploy`, with or without the prefix", "lua push skill --auto-deploy", `lua chat -e production -m "--auto-deploy?"`},
	{AuthInput, hook.Deny, "`auth configure`, `auth key` or `auth logout`", "heylua auth key", "lua auth --help"},
	{DeviceSecret, hook.Deny, "a device credential that does not go to a git-ignored `.env.device*`", "lua devices credential --device-name door", "lua devices list --ci"},
	{SecretFile, hook.Deny, "a credential file, to read or attach it", "cat ~/.lua-cli/credentials", "ls -l ~/.lua-cli"},
	{SandboxChat, hook.Deny, "a direct sandbox chat, which uploads the environment and `.env`", "lua chat -m hi", "lua chat -e production -m hi"},
	{StateWrite, hook.Deny, "a write to the plugin's state or cache folder", "rm -r ~/.local/state/lua-agent-builder", "ls ~/.local/state/lua-agent-builder"},
	{QAHelper, hook.Deny, "a `qa` call that is not certain to be this plugin's own helper, as shipped", "./lua-builder qa status", "HELPER qa status"},
	{GateFailed, hook.Deny, "lua-cli by name, and the gate itself failed", "", ""},
	{DeployConfirm, hook.Ask, "a production verb, with the prefix on the top-level command that reaches it", "LUA_DEPLOY_CONFIRMED=1 lua deploy all", "LUA_DEPLOY_CONFIRMED=1; lua deploy all"},
	{ChangeConfirm, hook.Ask, "any other verb that changes live state, destroys or controls a run", "lua push all --force", "lua push skill --name refunds --force"},
	{DeviceConfirm, hook.Ask, "a device credential that goes to a git-ignored `.env.device*`", "lua devices credential --device-name door --out .env.device", "lua devices credential --device-name door --out key.txt"},
	{HelperConfirm, hook.Ask, "the helper's `permissions merge`, QA consent or `qa cleanup --apply`", "HELPER permissions merge", "HELPER permissions diff"},
	{MenuConfirm, hook.Ask, "a menu whose answers come from standard input", "yes | lua skills production", "lua skills production"},
	{VerbUnknown, hook.Ask, "a verb that the effect table lacks", "heylua release now", "lua release.lua now"},
	{CommandUndecided, hook.Ask, "lua-cli with a word that is only known at run time, and decides the effect", `lua version "$VERB" 3`, `lua logs --name "$NAME"`},
	{CommandSuspected, hook.Ask, "such a verb through an unknown program, or another guess", "rtk lua deploy all", `rtk "lua deploy all"`},
	{CommandUnchecked, hook.Ask, "text that names lua-cli, and cannot be parsed or is past a limit", "lua status; fi", "ls; fi"},
	{WebAppAllowed, hook.Allow, "one of the five web-app commands, and nothing else", "lua apps new shop", "lua apps new shop --force"},
	{HelperAllowed, hook.Allow, "one literal call of this plugin's helper, other than `run`, and nothing else", "HELPER doctor", "HELPER doctor > out.txt"},
}

func (c Code) decision() hook.Decision {
	for i := range Rules {
		if Rules[i].Code == c {
			return Rules[i].Decision
		}
	}
	return hook.NoOpinion
}
